"""Run topiccli, and measure it together with the processes that it starts."""

import json
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from filecmp import cmp
from pathlib import Path
from typing import Any

import psutil

from benchmarks.contenders import TOPICCLI
from benchmarks.process import Usage, measure


def run(*arguments: object, cap: int = 0) -> Usage:
    """`cap` limits each process's data, in bytes. The peak is that of all of them at once."""
    limit = ["prlimit", f"--data={cap}"] if cap else []
    own, together = psutil.Process(), 0
    others = set(own.children(recursive=True))
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(measure, [*limit, *TOPICCLI, *arguments])
        while not wait([running], timeout=0.25).done:
            with suppress(psutil.Error):
                family = set(own.children(recursive=True)) - others
                together = max(together, sum(child.memory_info().rss for child in family))
    usage = running.result()
    return usage._replace(peak_bytes=max(usage.peak_bytes, together))


def record(folder: Path, name: str) -> Any:
    return json.loads((folder / name).read_text("utf-8"))


def sizes(folder: Path) -> str:
    found = record(folder, "manifest.json")["sizes"]
    return ", ".join(f"{found[name]:,} {name}" for name in ("documents", "words", "tokens"))


def same_bytes(first: Path, second: Path) -> str:
    """A folder's manifest holds the hash of each file."""
    pair = [path / "manifest.json" if path.is_dir() else path for path in (first, second)]
    return "yes" if cmp(pair[0], pair[1], shallow=False) else "**no**"


def cell(usage: Usage) -> str:
    return f"{usage.seconds:.1f} s, {usage.peak_bytes / 1e6:,.0f} MB"
