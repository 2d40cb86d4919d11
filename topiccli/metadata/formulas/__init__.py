"""Formulas over the metadata: their syntax, and the numbers that they stand for."""
