"""Measuring how text that a model did not learn from fits it, without holding any text out."""
