"""One small program for each Python peer, run in the environment that holds the peers."""
