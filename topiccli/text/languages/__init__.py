"""Spelling, segmenting and grammar, by language."""
