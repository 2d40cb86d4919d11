"""Top words, scores, topic matching, tables and the report."""
