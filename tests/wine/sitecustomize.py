"""Makes Wine more like Windows. This folder is on PYTHONPATH there, for child processes too."""

import math
import os
import time
from pathlib import Path
from runpy import run_path

strict = run_path(str(Path(__file__).with_name("strict_renaming.py")))["strict"]
os.rename, os.replace = strict(os.rename), strict(os.replace)

# Windows' clock ticks 64 times a second and Wine's does not. Dask waits for a tick without end.
exact_time = time.time
time.time = lambda: math.floor(exact_time() * 64) / 64
