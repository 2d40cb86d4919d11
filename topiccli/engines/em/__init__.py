"""The estimators that share one E step: PLSA, and batch and online variational LDA."""
