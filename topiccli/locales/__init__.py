"""The languages of the report and the figures: one file of strings each."""
