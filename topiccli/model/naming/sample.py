"""The text that names are sought in. Its size depends on the topics, and not on the corpus."""

from typing import NamedTuple

import numpy as np

from topiccli.corpus.documents import DocumentTable
from topiccli.corpus.vectors.compact import nearness_to_centre
from topiccli.runtime.threads import row_slices
from topiccli.storage.blobs import release

_POOL = 30_000  # documents, spread over the corpus, of which each topic gets some
_BYTES = 300_000  # of text, for all topics together
_FEWEST_BYTES, _MOST_BYTES = 3_000, 30_000  # for one topic
_OPENING = 250  # bytes of a document that are read even if its topic has many
_BYTES_A_TOKEN = 10  # with the stop words around it
_MOST_DOCUMENTS = 300
_FEW_LED = 10
_LEAST_SHARE = 0.15  # that a topic needs in a document that it does not lead


class SampledText(NamedTuple):
    text: str
    source: str  # equal for the passages of one document, and for equal texts
    weight: float  # 1 on average, and more for a text whose vector is typical of the topic


def sampled_texts(documents: DocumentTable, theta: np.ndarray) -> list[list[SampledText]]:
    """Return for each topic the openings of some documents that are mainly about it."""
    budget = min(max(_BYTES // theta.shape[1], _FEWEST_BYTES), _MOST_BYTES)
    chosen = []
    for rows in _rows_by_topic(documents, theta):
        mean_size = _BYTES_A_TOKEN * int(documents.tokens[rows].sum()) // max(len(rows), 1)
        wanted = min(budget // min(mean_size + 1, _OPENING), _MOST_DOCUMENTS)
        stronger_half = rows[: max(wanted, len(rows) // 2)]
        chosen.append(spread(stronger_half, wanted).tolist())

    limits = {row: max(budget // len(rows), _OPENING) for rows in chosen for row in rows}
    texts = {row: _opening(text, limits[row]) for row, text in documents.texts_at(limits)}
    sources = documents.sources_at(limits)
    return [
        [
            SampledText(text=texts[row], source=sources.get(row) or texts[row], weight=weight)
            for row, weight in zip(rows, _weights(documents, rows), strict=True)
        ]
        for rows in chosen
    ]


def spread(rows: np.ndarray, most: int) -> np.ndarray:
    """Return at most so many of the rows, at even steps."""
    return rows if len(rows) <= most else rows[np.arange(most) * len(rows) // most]


def _rows_by_topic(documents: DocumentTable, theta: np.ndarray) -> list[np.ndarray]:
    """Return the rows that each topic leads, by falling share. If they are few, others follow."""
    topic_count = theta.shape[1]
    pool = spread(np.flatnonzero((documents.tokens > 0) & ~documents.is_copy), _POOL)
    if not len(pool):
        return [pool] * topic_count
    found = []
    for span in row_slices(len(pool), topic_count):
        block = theta[pool[span]]
        release(theta)
        is_top = block.argmax(axis=1)[:, None] == np.arange(topic_count)
        cells = np.nonzero(is_top | (block >= _LEAST_SHARE))
        places, topics = cells
        found.append((pool[span][places], topics, block[cells], is_top[cells]))
    rows, topics, shares, leads = map(np.concatenate, zip(*found, strict=True))
    order = np.lexsort((-shares, ~leads, topics))
    ends = np.cumsum(np.bincount(topics, minlength=topic_count))
    by_topic = np.split(order, ends[:-1])
    return [rows[own[: max(np.count_nonzero(leads[own]), _FEW_LED)]] for own in by_topic]


def _opening(text: str, size: int) -> str:
    """Return about so many bytes of a text, which hold about as many words in any script."""
    start = text[:size].encode()[:size].decode(errors="ignore")
    return text if start == text else start + "…"


def _weights(documents: DocumentTable, rows: list[int]) -> list[float]:
    """Return weights from 0 to 2, by the rank of each row's nearness to the centre of them all."""
    if documents.vectors is None or not rows:
        return [1.0] * len(rows)
    order = np.argsort(nearness_to_centre(documents.vectors[rows]), kind="stable")
    return ((2 * np.argsort(order) + 1) / len(rows)).tolist()
