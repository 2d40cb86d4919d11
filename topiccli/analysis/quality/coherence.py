"""How often a topic's top words share a document.

NPMI: Lau, Newman and Baldwin (2014), Machine reading tea leaves.
UMass: Mimno et al. (2011), Optimizing semantic coherence in topic models.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from topiccli.analysis.topics.top_words import TOP_WORDS, top_words
from topiccli.corpus.counts import Counts
from topiccli.kernels.portable import log
from topiccli.model.topics import Topics

MIXED_BETWEEN, MIXED_GAP = 0.04, 0.17  # the most NPMI between two groups; how much more within
_LEAST_EXPECTED = 20  # meetings between them, below which the text is too short to tell


class Cooccurrence(NamedTuple):
    together: np.ndarray  # D(a,b) at [topic, a, b], for the ranks a <= b of its top words
    documents: int  # N


def coherence(topics: Topics, batches: Iterable[Counts]) -> np.ndarray:
    return pair_scores(cooccurrence(topics, batches))


def pair_scores(found: Cooccurrence) -> np.ndarray:
    """Topics x 2: NPMI and UMass, each a mean over the pairs of a topic's top ten words.

    Of the N documents that have words, D(a) hold word a, and D(a,b) also the lower-ranked b.

        NPMI  = log(N D(a,b) / (D(a) D(b))) / log(N / D(a,b))
        UMass = log((D(a,b) + 1) / D(a))

    NPMI is -1 for words that never meet and 1 for words in every document. A pair with a word
    that the text lacks is left out; a topic left with no pair scores 0 and log(1 / N).
    """
    together, total = found.together, float(max(found.documents, 1))
    sums, pairs = np.zeros((len(together), 2)), np.zeros(len(together))
    for a, b in zip(*np.triu_indices(TOP_WORDS, 1), strict=True):
        seen = (together[:, a, a] > 0) & (together[:, b, b] > 0)
        first, second, both = (together[seen, i, j] for i, j in ((a, a), (b, b), (a, b)))
        npmi = np.where(both > 0, 1.0, -1.0)
        some = (both > 0) & (both < total)
        npmi[some] = log((total * both / (first * second))[some]) / log(total / both[some])
        sums[seen] += np.column_stack([npmi, log((both + 1) / first)])
        pairs += seen
    sums[pairs == 0, 1] = log(np.array([1 / total]))[0]
    return sums / np.maximum(pairs, 1)[:, None]


def are_mixed(found: Cooccurrence) -> np.ndarray:
    """Whether each topic's top words fall into two groups that meet no more often than by chance.

    A group has three words or more. NPMI is smoothed by one meeting, seen and expected.
    """
    sides = np.arange(2 ** (TOP_WORDS - 1))[:, None] >> np.arange(TOP_WORDS) & 1
    sides = sides[np.abs(2 * sides.sum(axis=1) - TOP_WORDS) <= TOP_WORDS - 6]
    a, b = np.triu_indices(TOP_WORDS, 1)
    alone = found.together.diagonal(0, 1, 2)
    expected = alone[:, a] * alone[:, b] / max(found.documents, 1)
    seen = found.together[:, a, b] + 1
    npmi = np.log(seen / (expected + 1)) / np.log((found.documents + 2) / seen)
    pairs = [(sides[:, a] + sides[:, b] == kind).T for kind in range(3)]
    first, between, second = (npmi @ (some / some.sum(axis=0)) for some in pairs)
    is_apart = (between <= MIXED_BETWEEN) & (expected @ pairs[1] >= _LEAST_EXPECTED)
    return (is_apart & (np.minimum(first, second) >= between + MIXED_GAP)).any(axis=1)


def cooccurrence(topics: Topics, batches: Iterable[Counts]) -> Cooccurrence:
    """Each word's documents are a row of bits."""
    words = np.full((len(topics), TOP_WORDS), len(topics.vocabulary))
    for topic, row in enumerate(words):
        found = top_words(topics, topic, TOP_WORDS)
        row[: len(found)] = found
    distinct, slots = np.unique(words, return_inverse=True)
    slots = slots.reshape(words.shape)
    together, documents = np.zeros((*words.shape, TOP_WORDS)), 0
    for whole in batches:
        slot_of = np.full(whole.vocabulary_size + 1, -1, np.int32)
        slot_of[distinct] = np.arange(len(distinct))
        for _, batch in whole.batches(documents=2**12):
            documents += int(np.count_nonzero(np.diff(batch.offsets)))
            rows = slot_of[batch.words]
            holders = batch.cell_documents()[rows >= 0].astype(np.int64)
            width = batch.documents // 64 + 1
            bits = np.zeros(len(distinct) * width, np.uint64)
            places = rows[rows >= 0] * width + (holders >> 6)
            np.add.at(bits, places, np.uint64(1) << (holders & 63).astype(np.uint64))
            held = bits.reshape(-1, width)[slots]
            for a in range(TOP_WORDS):
                together[:, a, a:] += np.bitwise_count(held[:, a : a + 1] & held[:, a:]).sum(2)
    return Cooccurrence(together, documents)
