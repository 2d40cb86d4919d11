"""Drive MALLET's command line. Only its own processes are timed, not the reading of its output."""

import os
import re
import subprocess
from pathlib import Path
from time import perf_counter

import numpy as np

from benchmarks.contenders import Run
from benchmarks.job import FIXED_ALPHA, FIXED_BETA, Job
from benchmarks.process import CommandFailed, Usage, measure

# Each line is a document, and its tokens stay as they are.
AS_GIVEN = "--line-regex (.*) --name 0 --label 0 --data 1 --token-regex \\S+ --preserve-case"


def variables(mallet: Path) -> dict[str, str]:
    """A conda prefix keeps its Java beside the script. The locale fixes the decimal point."""
    path = f"{mallet.parent}{os.pathsep}{os.environ['PATH']}"
    return {"PATH": path, "LC_ALL": "C.UTF-8"}


def import_folder(mallet: Path, folder: Path, output: Path) -> Usage:
    options = ["--input", folder, "--output", output, "--keep-sequence", "--remove-stopwords"]
    return measure([mallet, "import-dir", *options], variables(mallet))


def train(mallet: Path, job: Job) -> Run:
    """Import and train. MALLET logs every tenth sweep, so the job's number is a multiple of 10."""
    folder = Path(job.output)
    instances, counts, keys = folder / "corpus.mallet", folder / "counts.txt", folder / "keys.txt"
    options = ["--input", job.corpus, "--output", instances, "--keep-sequence", *AS_GIVEN.split()]
    imported = measure([mallet, "import-file", *options], variables(mallet))

    command: list[object] = [mallet, "train-topics", "--input", instances]
    command += ["--num-topics", job.topics, "--num-iterations", job.iterations]
    command += ["--num-threads", job.threads, "--random-seed", job.seed]
    command += ["--show-topics-interval", 0, "--beta", FIXED_BETA]
    if job.fixed_priors:
        command += ["--alpha", FIXED_ALPHA * job.topics]
    else:
        command += ["--optimize-interval", 10]
        command += ["--word-topic-counts-file", counts, "--output-topic-keys", keys]
    seconds, log = _timed_log([str(word) for word in command], variables(mallet))

    started = next(time for time, line in log if line.startswith("total tokens"))
    ended, last = next(entry for entry in reversed(log) if "LL/token" in entry[1])
    if not job.fixed_priors:
        betas = re.findall(r"\[beta: ([^]]+)]", "".join(line for _, line in log))
        _convert(job, counts, keys, float(betas[-1]) if betas else FIXED_BETA)
    log_joint = float(last.split()[-1])
    return Run(folder, imported.seconds + seconds, ended - started, job.iterations, log_joint)


def _timed_log(command: list[str], extra: dict[str, str]) -> tuple[float, list[tuple[float, str]]]:
    """The command's time, and each line that it logged with the time at which it came."""
    start = perf_counter()
    with subprocess.Popen(
        command,
        env={**os.environ, **extra},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    ) as child:
        log = [(perf_counter(), line) for line in child.stdout or ()]
    text = "".join(line for _, line in log)
    # MALLET prints a worker's exception and still exits 0.
    if child.returncode or "Exception" in text:
        raise CommandFailed(command, text)
    return perf_counter() - start, log


def _convert(job: Job, counts: Path, keys: Path, beta: float) -> None:
    """Read lines of `index word topic:count ...` and of `topic alpha words ...`."""
    rows = [line.split() for line in counts.read_text(encoding="utf-8").splitlines()]
    phi = np.full((job.topics, len(rows)), beta)
    for column, row in enumerate(rows):
        for pair in row[2:]:
            topic, count = map(int, pair.split(":"))
            phi[topic, column] += count
    alpha = [float(line.split()[1]) for line in keys.read_text(encoding="utf-8").splitlines()]
    job.save_model(phi, (row[1] for row in rows), np.array(alpha))
