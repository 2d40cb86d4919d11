"""Train with topiccli or a Python peer, each as a whole process that starts from a text file."""

import csv
import json
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from benchmarks.job import FIXED_ALPHA, FIXED_BETA, Job
from benchmarks.process import Usage, measure, thread_limits

ROOT = Path(__file__).resolve().parent.parent
OURS = "topiccli"
RELEASE = "earlier release"
WARP = "topica's WarpLDA"
TOPICCLI = (sys.executable, "-m", "topiccli")
AS_GIVEN = ("--lines", "--pretokenized", "--stopwords=none", "--min-docs=1", "--max-share=1.0")


class Run(NamedTuple):
    folder: Path
    seconds: float  # the whole process
    loop_seconds: float  # the iterations alone
    iterations: int
    log_joint: float  # per token, after the last Gibbs sweep, by the tool's own account
    peak_bytes: int = 0


def train_ours(job: Job, program: Sequence[object] = TOPICCLI, *, votes: bool = False) -> Run:
    """Given its iterations, the job is one plain chain, unless it `votes`."""
    command: list[object] = [*program, "train", job.corpus, *AS_GIVEN, "-o", job.output]
    command += ["-a", job.algorithm, "-k", job.topics, "--seed", job.seed]
    command += ["--threads", job.threads, "-q", "--force"]
    if job.iterations:
        command += ["--iterations", job.iterations]
    if job.iterations and not votes:
        command += ["--tolerance", 0, "--runs", 1]
    if job.fixed_priors:
        command += ["--fixed-priors", "--alpha", FIXED_ALPHA, "--beta", FIXED_BETA]
    usage = measure(command, thread_limits(job.threads))
    folder = Path(job.output)
    record = json.loads((folder / "run.json").read_text(encoding="utf-8"))
    with (folder / "history.csv").open(encoding="utf-8-sig") as history:
        objective = float(list(csv.DictReader(history))[-1]["objective"])
    loop_seconds = record["seconds"]["iterations"]
    return Run(
        folder, usage.seconds, loop_seconds, record["iterations"], objective, usage.peak_bytes
    )


def train_peer(python: Path, peer: str, job: Job) -> Run:
    usage = run_driver(python, f"{peer}_train", job.threads, json.dumps(asdict(job)))
    folder = Path(job.output)
    figures = json.loads((folder / "figures.json").read_text())
    return Run(
        folder, usage.seconds, iterations=job.iterations, peak_bytes=usage.peak_bytes, **figures
    )


def run_driver(python: Path, driver: str, threads: int, *arguments: object) -> Usage:
    command = [python, "-m", f"benchmarks.drivers.{driver}", *arguments]
    return measure(command, {**thread_limits(threads), "PYTHONPATH": str(ROOT)})
