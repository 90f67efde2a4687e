"""Each function draws one figure from the rows that it is given, and from nothing else."""
