"""What is known about documents besides their text: typed columns, dates and joins."""
