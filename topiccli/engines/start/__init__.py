"""Where an engine starts: a vote of short chains for `lda`, and one short chain for the others."""
