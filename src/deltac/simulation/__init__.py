"""Simulated datasets, their population values, and the estimators run over them."""
