"""The paragraph that a paper needs: how a model was made, from its own records."""
