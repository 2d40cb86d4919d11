"""Training with codes: a topic for each, and free topics for what they miss."""
