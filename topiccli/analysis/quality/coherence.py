"""How often a topic's top words share a document.

NPMI: Lau, Newman and Baldwin (2014), Machine reading tea leaves.
UMass: Mimno et al. (2011), Optimizing semantic coherence in topic models.
"""

from collections.abc import Iterable
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from topiccli.analysis.topics.top_words import TOP_WORDS, top_words
from topiccli.corpus.counts import Counts
from topiccli.engines.engine import Workers
from topiccli.engines.spans import map_spans
from topiccli.kernels.portable import log
from topiccli.model.topics import Topics

MIXED_BETWEEN = 0.04  # the most NPMI between the two groups of a mixed topic
MIXED_GAP = 0.17  # how much higher it is within each group
_SMALLEST_GROUP = 3
_LEAST_EXPECTED = 20  # meetings between the groups, below which the text is too short to tell
_BATCH_DOCUMENTS = 2**12
_MOST_SPANS, _FEWEST_SPAN_CELLS = 256, 2**18


class Cooccurrence:
    """In how many of the documents added so far each pair of a topic's top words meets."""

    def __init__(self, topics: Topics) -> None:
        absent = len(topics.vocabulary)  # stands in where a topic has too few words
        words = np.full((len(topics), TOP_WORDS), absent)
        for topic in range(len(topics)):
            found = top_words(topics, topic, TOP_WORDS)
            words[topic, : len(found)] = found
        self._words, slots = np.unique(words, return_inverse=True)
        self._slots = slots.reshape(words.shape)  # each top word's place in `_words`
        self.documents = 0  # N: those that have words
        self.together = np.zeros((len(topics), TOP_WORDS, TOP_WORDS))
        """D(a,b) at [topic, a, b], for the ranks a <= b of the topic's top words."""

    def add(self, counts: Counts) -> None:
        self.include(*self.found_in(counts))

    def include(self, documents: int, together: np.ndarray) -> None:
        self.documents += documents
        self.together += together

    def found_in(self, counts: Counts) -> tuple[int, np.ndarray]:
        """Return what these documents would add to `documents` and to `together`."""
        slot_of = np.full(counts.vocabulary_size + 1, -1, np.int32)
        slot_of[self._words] = np.arange(len(self._words))
        together = np.zeros(self.together.shape)
        for _, batch in counts.batches(documents=_BATCH_DOCUMENTS):
            bits = self._document_bits(batch, slot_of)[self._slots]
            for a in range(TOP_WORDS):
                both = bits[:, a : a + 1] & bits[:, a:]
                together[:, a, a:] += np.bitwise_count(both).sum(axis=2)
        return int(np.count_nonzero(np.diff(counts.offsets))), together

    def _document_bits(self, batch: Counts, slot_of: np.ndarray) -> np.ndarray:
        """Return a row of bits for each top word, with one set for each document that has it."""
        slots = slot_of[batch.words]
        is_top_word = slots >= 0
        documents = batch.cell_documents()[is_top_word].astype(np.int64)
        width = batch.documents // 64 + 1
        bits = np.zeros(len(self._words) * width, np.uint64)
        places = slots[is_top_word] * width + (documents >> 6)
        np.add.at(bits, places, np.uint64(1) << (documents & 63).astype(np.uint64))
        return bits.reshape(-1, width)


def coherence(topics: Topics, batches: Iterable[Counts]) -> np.ndarray:
    """Return topics x 2: each topic's NPMI and UMass in these documents."""
    found = Cooccurrence(topics)
    for counts in batches:
        found.add(counts)
    return pair_scores(found)


class _Span(NamedTuple):
    rows: slice


def coherence_by_spans(topics: Topics, counts: Counts, workers: Workers) -> np.ndarray:
    """Return the `coherence` of one corpus, whose documents are shared out among the workers."""
    found = Cooccurrence(topics)
    cells = max(len(counts.words) // _MOST_SPANS, _FEWEST_SPAN_CELLS)
    spans = [_Span(slice(*rows)) for rows in pairwise(counts.bounds(cells, counts.documents))]
    for documents, together in map_spans(partial(_found_in, found), counts, spans, workers):
        found.include(documents, together)
    return pair_scores(found)


def _found_in(found: Cooccurrence, counts: Counts, span: _Span) -> tuple[int, np.ndarray]:
    return found.found_in(counts)


def pair_scores(found: Cooccurrence) -> np.ndarray:
    """Return topics x 2: NPMI and UMass, each a mean over the pairs of a topic's top ten words.

    Of the N documents that have words, D(a) hold word a, and D(a,b) also the lower-ranked b.

        NPMI  = log(N D(a,b) / (D(a) D(b))) / log(N / D(a,b))
        UMass = log((D(a,b) + 1) / D(a))

    NPMI is -1 for words that never meet and 1 for words in every document. A pair with a word
    that the text lacks is left out; a topic left with no pair scores 0 and log(1 / N).
    """
    together = found.together
    total = float(max(found.documents, 1))
    npmi_sums = np.zeros(len(together))
    umass_sums = np.zeros(len(together))
    pairs = np.zeros(len(together))
    for a, b in zip(*np.triu_indices(TOP_WORDS, 1), strict=True):
        has_pair = (together[:, a, a] > 0) & (together[:, b, b] > 0)
        first = together[has_pair, a, a]
        second = together[has_pair, b, b]
        both = together[has_pair, a, b]
        npmi = np.where(both > 0, 1.0, -1.0)
        is_inside = (both > 0) & (both < total)
        lift = total * both / (first * second)
        npmi[is_inside] = log(lift[is_inside]) / log(total / both[is_inside])
        npmi_sums[has_pair] += npmi
        umass_sums[has_pair] += log((both + 1) / first)
        pairs += has_pair
    umass_sums[pairs == 0] = log(np.array([1 / total]))[0]
    return np.column_stack([npmi_sums, umass_sums]) / np.maximum(pairs, 1)[:, None]


def are_mixed(found: Cooccurrence) -> np.ndarray:
    """Return whether each topic's top words fall into two groups that meet only as by chance.

    Every split into groups of three words or more is tried. NPMI is smoothed by one meeting, both
    seen and expected.
    """
    a, b = np.triu_indices(TOP_WORDS, 1)
    alone = found.together.diagonal(axis1=1, axis2=2)
    expected = alone[:, a] * alone[:, b] / max(found.documents, 1)
    seen = found.together[:, a, b] + 1
    npmi = np.log(seen / (expected + 1)) / np.log((found.documents + 2) / seen)

    groups = np.arange(2 ** (TOP_WORDS - 1))[:, None] >> np.arange(TOP_WORDS) & 1  # splits x words
    sizes = groups.sum(axis=1)
    groups = groups[np.minimum(sizes, TOP_WORDS - sizes) >= _SMALLEST_GROUP]
    in_second = (groups[:, a] + groups[:, b]).T  # pairs x splits: 0, 1 or 2 of the pair's words

    def mean_npmi(is_counted: np.ndarray) -> np.ndarray:
        return npmi @ (is_counted / is_counted.sum(axis=0))

    is_across = in_second == 1
    between = mean_npmi(is_across)
    within = np.minimum(mean_npmi(in_second == 0), mean_npmi(in_second == 2))
    is_apart = (between <= MIXED_BETWEEN) & (expected @ is_across >= _LEAST_EXPECTED)
    return (is_apart & (within >= between + MIXED_GAP)).any(axis=1)
