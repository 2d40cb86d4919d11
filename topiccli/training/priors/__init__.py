"""What a fit knows before it sees the counts: priors, seed words, metadata and an earlier model."""
