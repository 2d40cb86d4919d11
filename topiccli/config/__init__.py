"""Settings: their one typed definition, and how files and overrides become them."""
