"""Readers (source to documents) and the tokenizer (document to words)."""
