"""What a kill would leave at each step of some writing, without a process for each step."""

import shutil
import subprocess
import sys
from pathlib import Path

_CHANGES = ("os.rename", "os.remove", "os.rmdir", "os.link", "os.mkdir", "os.chmod")


def states_left_by(script, folder, copies):
    """Run a script that calls `watch`. Return the folder before each change, and after."""
    subprocess.run([sys.executable, "-c", script, folder, copies], check=True)
    return [*sorted(copies.iterdir()), folder]


def watch():
    """From here on, copy the script's folder before each change. Return that folder."""
    folder, copies = map(Path, sys.argv[1:])
    copies.mkdir()
    is_copying = False

    def copy(event, _):
        nonlocal is_copying
        if event in _CHANGES and not is_copying:
            is_copying = True
            step = len(list(copies.iterdir()))
            shutil.copytree(folder, copies / f"{step:03}", copy_function=_copy_file)
            is_copying = False

    sys.addaudithook(copy)
    return folder


def _copy_file(source, target):
    is_empty = not Path(source).stat().st_size  # as a lock is, which Windows lets nobody read
    Path(target).write_bytes(b"" if is_empty else Path(source).read_bytes())
