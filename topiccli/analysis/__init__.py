"""Statistics of a model and its text."""
