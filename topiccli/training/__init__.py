"""The one training loop, its stopping rule and its checkpoints."""
