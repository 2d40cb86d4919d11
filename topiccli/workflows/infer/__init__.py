"""θ for new text, a batch at a time. Both fronts call these functions."""
