"""From files to documents: finding them, telling their kind, and reading each kind."""
