"""The documents that a start is found on, where the whole corpus would take too long."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.engines.exchange import load_arrays, save_arrays
from topiccli.kernels.randomness import key_of, random_bits, shuffled
from topiccli.runtime.threads import row_slices

MOST_DOCUMENT_TOPIC_CELLS = 2**24
"""A sample has at most about so many documents x topics."""
VOTER_NONZEROS = 2**21
FEWEST_VOTER_DOCUMENTS_A_TOPIC = 30
SHORT_CHAIN_TOKENS = 2**21
LAYOUT_DOCUMENTS = 2**14
MOST_LAYOUT_DOCUMENTS = 2**16
"""Every pair of a layout's documents is compared. Only many topics take it past the first size."""
ANCHORS_A_TOPIC = 50
_DOCUMENTS_AT_A_TIME = 64


@dataclass(frozen=True)
class DocumentSample:
    counts: Counts
    rows: np.ndarray
    """The row of each document in the corpus, ascending. All else about it is found by this."""

    def save(self, path: Path) -> None:
        offsets, words, counts, vocabulary_size = self.counts
        save_arrays(path, offsets, words, counts, np.array(vocabulary_size), self.rows)

    @classmethod
    def load(cls, path: Path) -> "DocumentSample":
        offsets, words, counts, vocabulary_size, rows = load_arrays(path)
        return cls(Counts(offsets, words, counts, int(vocabulary_size)), rows)


def sample_for_voters(counts: Counts, topics: int, seed: int) -> DocumentSample:
    """Return a share of the documents that have words, with no count above 255."""
    most_documents = max(
        MOST_DOCUMENT_TOPIC_CELLS // topics, FEWEST_VOTER_DOCUMENTS_A_TOPIC * topics
    )
    rows = np.flatnonzero(np.diff(counts.offsets))
    share = min(VOTER_NONZEROS / len(counts.words), most_documents / len(rows))
    rows = rows[random_bits(key_of(seed, "voters"), rows) * 2.0**-64 <= share]
    return DocumentSample(counts.gather(rows).capped(255), rows)


def layout_documents(topics: int) -> int:
    """Return how many documents are laid out, of a corpus that has more."""
    wanted = max(LAYOUT_DOCUMENTS, FEWEST_VOTER_DOCUMENTS_A_TOPIC * topics)
    return min(wanted, MOST_LAYOUT_DOCUMENTS)


def rows_for_layouts(
    is_usable: np.ndarray, anchors: np.ndarray | None, topics: int, seed: int
) -> np.ndarray:
    """Return a sample of the usable rows, ascending, with some of each topic's anchors."""
    rows = np.flatnonzero(is_usable)
    rows = rows[np.argsort(random_bits(key_of(seed, "layouts"), rows), kind="stable")]
    chosen = [rows[: layout_documents(topics)]]
    if anchors is not None:
        rows = rows[anchors[rows] >= 0]
        own = anchors[rows]
        chosen += [rows[own == topic][:ANCHORS_A_TOPIC] for topic in np.unique(own)]
    return np.unique(np.concatenate(chosen))


def sample_for_short_chain(counts: Counts, tokens: int, topics: int, seed: int) -> DocumentSample:
    """Return about `SHORT_CHAIN_TOKENS` of a corpus's `tokens`, or all of a smaller corpus."""
    most_documents = MOST_DOCUMENT_TOPIC_CELLS // topics
    if tokens <= SHORT_CHAIN_TOKENS and counts.documents <= most_documents:
        return DocumentSample(counts, np.arange(counts.documents))
    rows = _rows_until_full(counts, most_documents, key_of(seed, "sample"))
    return DocumentSample(_thinned(counts.gather(rows)), rows)


def _rows_until_full(counts: Counts, most_documents: int, key: int) -> np.ndarray:
    """Return the rows of documents with words, taken in a seeded order until there are enough."""
    chosen = []
    tokens = documents = 0
    for places in row_slices(counts.documents, 1, cells=_DOCUMENTS_AT_A_TIME):
        rows = shuffled(key, counts.documents, np.arange(places.start, places.stop))
        lengths = counts.gather(rows).lengths()
        chosen.append(rows[lengths > 0])
        tokens += int(lengths.sum())
        documents += len(chosen[-1])
        if tokens >= SHORT_CHAIN_TOKENS or documents >= most_documents:
            break
    return np.sort(np.concatenate(chosen))


def _thinned(counts: Counts) -> Counts:
    """Scale huge counts down: a chain holds every token, and a count file may have billions."""
    excess = int(counts.counts.sum()) // SHORT_CHAIN_TOKENS
    if excess < 8:
        return counts
    return counts._replace(counts=np.maximum(counts.counts // np.uint32(excess), np.uint32(1)))
