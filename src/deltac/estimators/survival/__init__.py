"""C indices of censored survival times, and tests of their difference."""
