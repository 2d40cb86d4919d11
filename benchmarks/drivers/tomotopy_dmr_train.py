"""Dirichlet-multinomial regression by tomotopy, which learns its coefficients every 10 sweeps."""

import csv
from pathlib import Path
from time import perf_counter

import numpy as np
import tomotopy

from benchmarks.job import FIXED_ALPHA, FIXED_BETA, Job


def _rows(path: Path) -> list[tuple[list[str], list[str]]]:
    """Each document's tokens, and its levels."""
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return [(row.pop("text").split(), [f"{k}={v}" for k, v in row.items()]) for row in rows]


def main(job: Job) -> None:
    model = tomotopy.DMRModel(k=job.topics, alpha=FIXED_ALPHA, eta=FIXED_BETA, seed=job.seed)
    for tokens, levels in _rows(Path(job.corpus)):
        model.add_doc(tokens, multi_metadata=levels)
    model.train(0, workers=job.threads)
    start = perf_counter()
    model.train(job.iterations, workers=job.threads, callback_interval=0)
    job.save_figures(perf_counter() - start, model.ll_per_word)
    phi = np.array([model.get_topic_word_dist(topic) for topic in range(job.topics)])
    held = _rows(Path(job.corpus).with_name("held-out.csv"))
    priors = np.array([model.get_topic_prior(multi_metadata=levels) for _, levels in held])
    job.save_model(phi, model.used_vocabs, priors)


if __name__ == "__main__":
    main(Job.from_argv())
