"""Searching for documents that share words which the model's topics cannot account for.

The model says how many of the night's documents should hold each word, given their topics. So a
known topic that has a busy night explains its own words. What is left over describes a group, and
a document joins if that description, made without it, predicts its words better than the model.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from topiccli.analysis.nights.groups import STEPS, SubjectCandidate, excess_evidence
from topiccli.analysis.nights.night import NO_TOPIC, Night
from topiccli.corpus.counts import Counts
from topiccli.kernels import portable
from topiccli.model.fit.words import BACKGROUND

TOLERATED = 2.0
"""A word is in excess only as far as it has over this many times its expected documents."""
DISCOUNT = 1.5
"""Taken from each word's documents: the one being judged, and half of a near copy of it."""
LEAST_EVIDENCE = 14.0
"""As a log likelihood ratio of the night with the group against the night without."""
FEWEST_SHARING = 6
"""So many of a group must share one word in excess. Else it is a chain of sets of near copies."""
FEWEST_SHARING_IF_UNFIT = 4
"""A broad subject has no one word. So this will do, without near copies, if most fit no topic."""
MOST_LIKENESS = 0.7
"""A topic covers a group if their words, beyond the common ones, have a higher cosine."""
_MOST_EVIDENCE_EACH = 6.0
"""No few documents can make a subject, however alike they are."""
_INDEPENDENT_WORDS = 10
"""Beyond so many words, a document's evidence grows with the root of its length."""
_LEAST_START = 1.5
_LARGEST_EXCESS = 0.9


class WordSearch:
    """A word counts once in a document. Only the cells of words in excess are kept."""

    def __init__(self, night: Night) -> None:
        self._night = night
        counts = night.counts
        self._lengths = np.diff(counts.offsets)
        holders = np.bincount(counts.words, minlength=counts.vocabulary_size)
        expected = _expected_holders(night, self._lengths)
        excess = holders - TOLERATED * expected
        candidates = np.flatnonzero(excess > DISCOUNT)

        is_kept = excess[counts.words] > DISCOUNT
        self._documents = counts.cell_documents()[is_kept]
        self._words = candidates.searchsorted(counts.words[is_kept])
        self._excess = excess[candidates]
        self._usual_rates = expected[candidates] / max(self._lengths.sum(), 1)
        earlier = night.earlier_documents[candidates]
        exposure = TOLERATED * expected[candidates] / (earlier + 1)
        surprises = excess_evidence(holders[candidates], earlier, exposure)
        self._surprises = np.where(holders[candidates] >= 3, surprises, 0)

    def starts(self) -> Iterator[np.ndarray]:
        for word in np.argsort(-self._surprises, kind="stable").tolist():
            if self._surprises[word] < _LEAST_START:
                return
            is_holder = np.zeros(len(self._lengths), bool)
            is_holder[self._documents[self._words == word]] = True
            yield is_holder

    def grown(self, is_member: np.ndarray) -> SubjectCandidate:
        for _ in range(STEPS):
            scores = self._scores(is_member)
            before, is_member = is_member, scores > -portable.log(is_member.mean())
            if not is_member.any() or (is_member == before).all():
                break
        share = is_member.mean()
        ratios = portable.exp(np.clip(scores, -30, _MOST_EVIDENCE_EACH))
        evidence = portable.log(1 - share + share * ratios).sum()
        holders = np.bincount(self._words[is_member[self._documents]], minlength=len(self._excess))
        sharing = np.minimum(holders, self._excess)
        if not self._is_coherent(is_member, sharing) or self._likeness(is_member) > MOST_LIKENESS:
            evidence = 0
        typicality = self._typicality(sharing)
        return SubjectCandidate(is_member, typicality, float(evidence / LEAST_EVIDENCE))

    def _is_coherent(self, is_member: np.ndarray, sharing: np.ndarray) -> bool:
        """Return whether enough of the group share one word in excess."""
        word = sharing.argmax()
        if sharing[word] >= FEWEST_SHARING:
            return True
        unfit = np.count_nonzero(self._night.top_topics[is_member] == NO_TOPIC)
        if 2 * unfit <= is_member.sum() or round(sharing[word]) < FEWEST_SHARING_IF_UNFIT:
            return False
        holders = self._documents[(self._words == word) & is_member[self._documents]]
        return _has_unlike_texts(self._night.counts.take(holders), FEWEST_SHARING_IF_UNFIT)

    def _typicality(self, sharing: np.ndarray) -> np.ndarray:
        """Return how far each document has the words that most of the group share.

        The likelihood ratio would not tell that: it is highest for near copies with rare words.
        """
        weights = np.square(np.maximum(sharing - DISCOUNT, 0))
        sums = np.bincount(self._documents, weights[self._words], len(self._lengths))
        typicality: np.ndarray = sums / np.sqrt(np.maximum(self._lengths, 1))
        return typicality

    def _likeness(self, is_member: np.ndarray) -> float:
        """Return the cosine of the group to its nearest topic.

        A small topic knows its rarer words badly, so a busy night can put many of them in excess.
        """
        topics, columns = self._night.model.topics, self._night.columns
        frequencies = self._night.model.vectorizer.term_frequencies
        common = frequencies / frequencies.sum()
        tokens = self._night.counts.take(np.flatnonzero(is_member)).word_totals()
        own = np.maximum(tokens / tokens.sum() - np.where(columns >= 0, common[columns], 0), 0)
        shared = np.bincount(columns[columns >= 0], own[columns >= 0], len(common))
        # Chance lengthens the vector of a small group, which would then seem unlike every topic.
        noise = tokens[own > 0].sum() / float(tokens.sum()) ** 2
        own_square = max(np.square(own).sum() - noise, np.square(own).sum() / 4, 1e-30)
        cosines = []
        for phi in topics.phi:
            excess = np.maximum(phi - common, 1e-30)
            squares = np.square(excess).sum() * own_square
            cosines.append((excess * shared).sum() / np.sqrt(squares))
        return float(max(cosines))

    def _scores(self, is_member: np.ndarray) -> np.ndarray:
        """Return each document's log likelihood ratio for the group against the model."""
        documents, words, lengths = self._documents, self._words, self._lengths
        is_own = is_member[documents]
        holders = np.bincount(words[is_own], minlength=len(self._excess))
        size = lengths[is_member].sum()
        in_excess = np.maximum(np.minimum(holders, self._excess) - DISCOUNT, 0)
        usual_part = 1 - min(in_excess.sum() / size, _LARGEST_EXCESS)

        others = np.minimum(holders[words] + ~is_own, self._excess[words])
        rates = np.maximum(others - DISCOUNT, 0) / np.maximum(size - lengths[documents] * is_own, 1)
        gains = portable.log(1 + rates / self._usual_rates[words] / usual_part)
        scores = np.bincount(documents, gains, len(lengths)) + lengths * portable.log(usual_part)
        return scores / np.sqrt(np.maximum(lengths / _INDEPENDENT_WORDS, 1))


def _has_unlike_texts(counts: Counts, number: int) -> bool:
    """Return whether so many documents are no near copies: no two share half of their words."""
    unlike: list[set[int]] = []
    for start, stop in pairwise(counts.offsets.tolist()):
        words = set(counts.words[start:stop].tolist())
        if all(2 * len(words & other) < len(words | other) for other in unlike):
            unlike.append(words)
        if len(unlike) == number:
            return True
    return False


def _expected_holders(night: Night, lengths: np.ndarray) -> np.ndarray:
    """Return how many of the night's documents should hold each word, given their topics."""
    topics, vectorizer = night.model.topics, night.model.vectorizer
    documents_a_token = vectorizer.document_frequencies / np.maximum(vectorizer.term_frequencies, 1)
    topic_words = (night.theta * lengths[:, None]).sum(axis=0)
    by_topics = np.zeros(len(documents_a_token))
    for phi, words in zip(topics.phi, topic_words, strict=True):
        rates = phi * documents_a_token
        by_topics += rates * (words / rates.sum())

    exposure = lengths.sum() / vectorizer.document_frequencies.sum()
    overall = (night.earlier_documents + 1) * exposure
    # A word that the model lacks belongs to no topic. A rare one may belong to others as well.
    by_topics = np.where(night.columns >= 0, by_topics[night.columns], 0)
    mixed = (1 - BACKGROUND) * by_topics + BACKGROUND * overall
    return np.maximum(mixed, (1 - BACKGROUND) * overall)
