"""How good a model is: perplexity, coherence, diagnostics and the choice of K."""
