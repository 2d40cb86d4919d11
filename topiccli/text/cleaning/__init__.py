"""What is taken out of a text before its words are counted."""
