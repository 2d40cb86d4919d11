"""What an update adds to a model: telling new documents from known ones, and joining the rows."""
