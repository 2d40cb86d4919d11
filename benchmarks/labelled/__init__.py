"""Do the topics match people's categories, and do they hold still? See `__main__`."""
