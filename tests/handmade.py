"""Topics and model folders with chosen numbers, so that tests know every right answer."""

import csv

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.model.model import load
from topiccli.model.topics import Topics
from topiccli.runtime.ragged import offsets_of
from topiccli.storage.csv_text import guard
from topiccli.storage.publish import seal


def topics_of(*counts, labels=None, beta=0.01):
    """LDA topics from each topic's {word: tokens}. Columns are in order of first mention."""
    words = list(dict.fromkeys(word for topic in counts for word in topic))
    table = np.array([[topic.get(word, 0) for word in words] for topic in counts], float)
    mass = table.sum(axis=1)
    phi = ((table + beta) / (mass + beta * len(words))[:, None]).astype(np.float32)
    alpha, betas = np.full(len(counts), 0.1), np.full(len(words), beta)
    return Topics(words, phi, alpha, betas, mass, mass / mass.sum(), labels or [""] * len(counts))


def counts_of(table):
    documents, words = np.nonzero(table)
    offsets = offsets_of(np.count_nonzero(table, axis=1))
    cells = table[documents, words].astype(np.uint32)
    return Counts(offsets, words.astype(np.uint32), cells, table.shape[1])


def write_model(folder, topics, documents=(), metadata=(), stems=None):
    """A model for reading only. A document is (id, tokens, theta, *metadata values)."""
    folder.mkdir()
    theta = np.array([row[2] for row in documents], np.float32).reshape(-1, len(topics))
    for name in ("phi", "alpha", "beta", "mass", "shares"):
        np.save(folder / f"{name}.npy", getattr(topics, name))
    np.save(folder / "theta.npy", theta)
    excerpts = [f"text of {row[0]}" for row in documents]
    for name, lines in (
        ("vocabulary", topics.vocabulary),
        ("excerpts", excerpts),
        ("stems", stems),
    ):
        if lines is not None:
            (folder / f"{name}.txt").write_text("".join(f"{line}\n" for line in lines), "utf-8")
    config = "tokens: {stem: en}\n" * bool(stems) + "gate:\n  max_perplexity: null\n"
    (folder / "config.yaml").write_text(config)
    (folder / "removed.csv").write_text("word,reason,documents\n")
    with (folder / "documents.csv").open("w", encoding="utf-8", newline="") as file:
        rows = [[guard(name), tokens, *values] for name, tokens, _, *values in documents]
        csv.writer(file, lineterminator="\n").writerows([["id", "tokens", *metadata], *rows])
    sizes = {
        "documents": len(theta),
        "words": len(topics.vocabulary),
        "topics": len(topics),
        "tokens": 0,
    }
    seal(folder, "model", sizes, {}, {"labels": topics.labels})
    return load(folder)
