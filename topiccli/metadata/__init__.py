"""What is known about documents besides their text: typed columns, groups, dates and formulas."""
