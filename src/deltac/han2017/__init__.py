"""What is particular to Han, Zhang and Shao (2017): its numbers, tables, propositions and figures.

It builds on `reporting`, and only `rendering.py` calls it.
"""
