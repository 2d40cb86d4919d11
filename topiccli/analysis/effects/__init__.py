"""How topic shares go with metadata, with their uncertainty."""
