"""Measure topics by meaning on 100,000 and 1,000,000 rows whose vectors are given.

The rows repeat those of a labelled table, each time with other noise on the vector.
"""

import argparse
import tempfile
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from benchmarks import report
from benchmarks.bench import THREADS
from benchmarks.contenders import ROOT, TOPICCLI
from benchmarks.labelled.corpus import Labelled, read_table
from benchmarks.labelled.scores import matched_share
from benchmarks.labelled.vectors import vectors_of, write_texts
from benchmarks.process import measure
from benchmarks.scale.running import cell

NOISE = 0.5
"""Its length against the vector's. Two copies of a row then have a cosine of 0.8."""


def write_vectors(path: Path, vectors: np.ndarray, rows: int) -> Path:
    random = np.random.default_rng(0)
    grown = np.lib.format.open_memmap(path, "w+", np.float16, (rows, vectors.shape[1]))
    spread = NOISE * np.sqrt(np.square(vectors, dtype=np.float32).mean(axis=1, keepdims=True))
    for start in range(0, rows, len(vectors)):
        noisy = vectors + spread * random.standard_normal(vectors.shape, np.float32)
        grown[start : start + len(vectors)] = noisy[: rows - start]
    grown.flush()
    return path


def table_line(corpus: Labelled, vectors: np.ndarray, rows: int, threads: int, work: Path) -> str:
    text = write_texts(work / "texts.txt", islice(cycle(corpus.texts), rows))
    given = [text, "--lines", "--embeddings", write_vectors(work / "vectors.npy", vectors, rows)]
    store, model = work / "store", work / "model"
    commands: list[list[object]] = [
        ["prepare", *given, "-o", store],
        ["train", store, "-k", corpus.topics, "-o", model],
        ["infer", model, store],
    ]
    usages = [measure([*TOPICCLI, *command, "--threads", threads]) for command in commands]
    topics = np.load(model / "theta.npy").argmax(axis=1)
    accuracy = matched_share(np.resize(corpus.labels, rows), topics)
    return report.table_line(f"{rows:,}", *map(cell, usages), f"{accuracy:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.scale.embeddings", description=__doc__)
    add = parser.add_argument
    add("table", type=Path, help="label and text, as `benchmarks.labelled` takes them")
    add("--embeddings", default="auto", metavar="ENCODER")
    add("--rows", nargs="+", type=int, default=[100_000, 1_000_000], metavar="N")
    add("--threads", type=int, default=THREADS, metavar="N")
    add("--results", type=Path, default=ROOT / "benchmarks" / ".results", help="keeps the vectors")
    options = parser.parse_args()
    corpus = read_table(options.table)
    vectors = vectors_of(corpus, options.embeddings, options.results)
    print(f"Hardware: {report.hardware()}.\n")
    print(report.table_head("Rows", "`prepare`", "`train`", "`infer`", "Accuracy"), flush=True)
    for rows in options.rows:
        with tempfile.TemporaryDirectory() as work:
            print(table_line(corpus, vectors, rows, options.threads, Path(work)), flush=True)


if __name__ == "__main__":
    main()
