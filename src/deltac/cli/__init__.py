"""The `deltac` command: a thin shell around the library."""
