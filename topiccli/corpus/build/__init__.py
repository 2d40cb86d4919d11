"""From documents to a corpus: the recipe, the vocabulary, and the passes that write counts."""
