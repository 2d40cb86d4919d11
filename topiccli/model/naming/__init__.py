"""Finding a name for each topic in its own text."""
