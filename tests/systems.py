"""What tests need to run on every system, and the reasons why some cannot."""

import ctypes
import os
import runpy
import sys
from pathlib import Path

import pytest

PROJECT = Path(__file__).parent.parent
WINDOWS = sys.platform == "win32"
WINE = WINDOWS and hasattr(ctypes.CDLL("ntdll"), "wine_get_version")


def not_on_windows(reason):
    return pytest.mark.skipif(WINDOWS, reason=f"Windows {reason}")


needs_links = not_on_windows("lets few users make symbolic links")
needs_modes = not_on_windows("has access lists, and no permission bits")
needs_fifos = not_on_windows("has no named pipes among its files")
needs_sh = not_on_windows("has no POSIX shell")
needs_limits = not_on_windows("has no limits on a process's files")


def set_up_processes():
    """Have child processes import this checkout. Under Wine, make all as strict as Windows."""
    folders = [PROJECT]
    if WINE:
        folders.append(PROJECT / "tests" / "wine")
        runpy.run_path(str(folders[-1] / "sitecustomize.py"))
    inherited = filter(None, [os.environ.get("PYTHONPATH")])
    os.environ["PYTHONPATH"] = os.pathsep.join([*map(str, folders), *inherited])
