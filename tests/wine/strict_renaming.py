"""Windows' refusal to rename what is open, for Wine, which lets folders through, and for POSIX."""

import ctypes
import errno
import os
import sys
from pathlib import Path

ACCESS_DENIED, SHARING_VIOLATION = 5, 32


def strict(rename):
    """Return `os.rename` or `os.replace` as it is on Windows."""

    def strictly(source, target, **options):
        if os.path.isdir(source):  # noqa: PTH112
            if os.path.lexists(target) or any_open(Path(source).rglob("*")):
                raise refusal(source, ACCESS_DENIED)
        elif sys.platform != "win32":
            if any_open([Path(source)]):
                raise refusal(source, SHARING_VIOLATION)
            if any_open([Path(target)]):
                raise refusal(source, ACCESS_DENIED)
        return rename(source, target, **options)

    return strictly


def refusal(path, number):
    error = PermissionError(errno.EACCES, "Access is denied", os.fspath(path))
    error.winerror = number
    return error


def any_open(paths):
    """Return whether a file is open or mapped: by anyone on Windows, else by this process."""
    files = [path for path in paths if path.is_file()]
    if sys.platform == "win32":
        return any(not can_have_alone(file) for file in files)
    import psutil

    # A map keeps a descriptor, so it is among these.
    held = {each.path for each in psutil.Process().open_files()}
    return any(str(file.resolve()) in held for file in files)


def can_have_alone(file):
    kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    kernel.CreateFileW.restype = ctypes.c_ssize_t
    read_data, no_sharing, existing = 1, 0, 3
    handle = kernel.CreateFileW(str(file), read_data, no_sharing, None, existing, 0, None)
    if handle == -1:
        return ctypes.get_last_error() != SHARING_VIOLATION
    kernel.CloseHandle(ctypes.c_ssize_t(handle))
    return True
