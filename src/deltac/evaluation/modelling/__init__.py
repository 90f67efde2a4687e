"""The models that `compare_models` fits, and what it says of them."""
