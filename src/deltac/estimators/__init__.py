"""The estimators. They know arrays and nothing else."""
