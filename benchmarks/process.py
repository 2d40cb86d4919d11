"""Run a command, and measure its wall time and its own peak memory."""

import os
import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

# A child's ru_maxrss starts at the size of its parent, so this tiny process stands between.
LAUNCHER = """
import os, sys, time
start = time.perf_counter()
silence = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=silence)
_, status, usage = os.wait4(child, 0)
print(time.perf_counter() - start, usage.ru_maxrss, usage.ru_utime + usage.ru_stime)
sys.exit(status != 0)
"""
RSS_UNIT = 1 if sys.platform == "darwin" else 1024
AS_INSTALLED = {"PYTHONDONTWRITEBYTECODE": ""}
"""pip compiles what it installs. A checkout that may keep no bytecode compiles at every start."""
THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS")
AVX2 = {
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "+avx2,+bmi,+bmi2,+fma,+popcnt",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
    "TOMOTOPY_ISA": "avx2",
    "JAVA_TOOL_OPTIONS": "-XX:UseAVX=2",
}
"""Holds topiccli, tomotopy and MALLET to AVX2. topica has no such switch."""


class CommandFailed(Exception):
    def __init__(self, command: Sequence[str], errors: str) -> None:
        super().__init__(f"{shlex.join(command)} failed:\n{errors[-2000:]}")


class Usage(NamedTuple):
    seconds: float
    peak_bytes: int
    cpu_seconds: float = 0.0


def measure(command: Sequence[object], variables: Mapping[str, str | Path] | None = None) -> Usage:
    words = [str(word) for word in command]
    done = subprocess.run(
        [sys.executable, "-IS", "-c", LAUNCHER, *words],
        env={**os.environ, **AS_INSTALLED, **(variables or {})},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="replace",
    )
    if done.returncode:
        raise CommandFailed(words, done.stderr)
    seconds, peak, cpu = done.stdout.split()
    return Usage(float(seconds), int(peak) * RSS_UNIT, float(cpu))


def thread_limits(threads: int) -> dict[str, str]:
    return dict.fromkeys(THREAD_LIMITS, str(threads))
