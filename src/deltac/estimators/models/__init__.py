"""Models that are fitted to a cohort, and their cross-validation."""
