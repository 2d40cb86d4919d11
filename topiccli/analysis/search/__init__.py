"""Ranking a model's own documents against a query."""
