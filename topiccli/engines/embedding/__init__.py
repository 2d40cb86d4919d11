"""Topics by meaning: documents' vectors find the start, and give each document a prior."""
