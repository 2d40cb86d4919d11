"""The Python front: the same functions that the commands call."""
