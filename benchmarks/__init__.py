"""Side-by-side measurements of topiccli and its peers. Start at `run.py`."""
