"""Scores, rankings and matches: arrays or `Topics` in, numbers out."""
