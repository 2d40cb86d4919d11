"""The estimators. `start/` finds where one begins, and an `Engine` goes on from there in steps."""
