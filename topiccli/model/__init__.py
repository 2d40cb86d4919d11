"""A fitted model as a value, and its folder."""
