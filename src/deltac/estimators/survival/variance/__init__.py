"""The variances, one to a file. Each makes `Errors` from `Pairs` and its own options."""
