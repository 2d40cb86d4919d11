"""The views of a model, as tables."""
