"""Topics and model folders with chosen numbers, so that tests know every right answer."""

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.model.model import load
from topiccli.model.topics import Topics
from topiccli.runtime.ragged import offsets_of
from topiccli.storage import layout
from topiccli.storage.blobs import Draft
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
    draft = Draft(folder)
    draft.write_array(layout.COHERENCE, np.zeros((len(topics), 2)))
    draft.write_lines(layout.VOCABULARY, topics.vocabulary)
    draft.write_array(layout.FREQUENCIES, np.zeros((len(topics.vocabulary), 2), np.int64))
    if stems is not None:
        draft.write_lines(layout.STEMS, stems)
    draft.write_lines(layout.EXCERPTS, [f"text of {row[0]}" for row in documents])
    draft.write_records(layout.COLUMNS, metadata)
    rows = [(name, [str(value) for value in values]) for name, _, _, *values in documents]
    draft.write_records(layout.DOCUMENTS, rows)
    draft.write_array(layout.LENGTHS, np.array([row[1] for row in documents], np.int64))
    draft.write_records(layout.REMOVED, [])
    draft.write_records(layout.SETTINGS_FILE, [{"tokens": {"stem": "en" if stems else None}}])
    sizes = {"documents": len(theta), "words": len(topics.vocabulary), "topics": len(topics)}
    details = {"labels": topics.labels, "algorithm": "lda", "iterations": 1, "beta_scale": 1}
    seal(folder, "model", sizes, {"input": "", "request": ""}, details)
    return load(folder)
