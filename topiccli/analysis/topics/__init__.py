"""What topics are about, and how they relate: top words, matching and explanations."""
