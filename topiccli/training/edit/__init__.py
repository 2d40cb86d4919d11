"""Repairing a model: merging, splitting, dropping and naming topics."""
