"""Broad themes above the topics."""
