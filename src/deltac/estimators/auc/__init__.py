"""The AUC under two-phase cluster sampling."""
