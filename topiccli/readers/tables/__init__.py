"""Readers of files that hold a document a row."""
