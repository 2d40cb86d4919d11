"""The cores and memory that this process may use, a container's limits included.

Control groups are read here, as psutil does not know them, and loky sees only the outermost one.
"""

import math
import os
from collections.abc import Iterator
from pathlib import Path

CGROUPS = Path("/sys/fs/cgroup")
OWN_CGROUPS = Path("/proc/self/cgroup")


def usable_threads(asked: int | None = None) -> int:
    """Return the number that was asked for, or else the number of usable cores."""
    if asked is not None:
        return max(1, asked)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    limits = [cores or 1]
    for group in _groups("cpu"):
        version_1 = _numbers(group / "cpu.cfs_quota_us") + _numbers(group / "cpu.cfs_period_us")
        match _numbers(group / "cpu.max") or version_1:
            case [quota, period]:
                limits.append(math.ceil(quota / period))
    return min(limits)


def usable_memory() -> int:
    """Return the bytes of memory that the machine, its container and `ulimit` all allow."""
    import psutil

    limits: list[int] = [psutil.virtual_memory().total]
    for group in _groups("memory"):
        limits += _numbers(group / "memory.max") + _numbers(group / "memory.limit_in_bytes")
    if psutil.LINUX:
        for kind in (psutil.RLIMIT_AS, psutil.RLIMIT_DATA):
            soft, _ = psutil.Process().rlimit(kind)
            limits.append(soft)
    return min(limit for limit in limits if limit > 0)


def _groups(controller: str) -> Iterator[Path]:
    """Yield this process's control group and those above it, in versions 1 and 2."""
    for line in _read(OWN_CGROUPS).splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            own = Path(path.lstrip("/"))
            root = CGROUPS / controller if controllers else CGROUPS
            yield from (root / level for level in (own, *own.parents))


def _numbers(path: Path) -> list[int]:
    """Return the numbers in a file. `max` and -1 both mean no limit, and are left out."""
    return [int(word) for word in _read(path).split() if word.isdigit()]


def _read(path: Path) -> str:
    try:
        return path.read_text("utf-8", "replace")
    except OSError:
        return ""
