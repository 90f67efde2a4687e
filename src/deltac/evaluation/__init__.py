"""From a user's table to an `Evaluation`: sources of fits, and the tables, notes and figures."""
