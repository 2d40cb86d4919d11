"""The documents' sentence embeddings: where they come from, and how they are kept."""
