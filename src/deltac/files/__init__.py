"""Read the columns of a user's data file."""
