"""Under Wine this folder is on PYTHONPATH, so that the tests' child processes are strict too."""

import os
from pathlib import Path
from runpy import run_path

strict = run_path(str(Path(__file__).with_name("strict_renaming.py")))["strict"]
os.rename, os.replace = strict(os.rename), strict(os.replace)
