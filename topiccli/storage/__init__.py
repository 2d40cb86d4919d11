"""Stores, models and results on disk: their layout, whole reads, locks and publishing."""
