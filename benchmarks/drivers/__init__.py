"""Small programs that drive the Python peers, run in the environment that holds them."""
