"""Vocabulary, counts, the store folder and exchange formats."""
