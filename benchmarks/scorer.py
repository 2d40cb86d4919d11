"""Held-out perplexity, NPMI and diversity of any tool's phi, with NumPy and SciPy alone.

    split = read_split("corpus.tokens.txt")      # train every tool on split.train
    perplexity, npmi, diversity = score(phi, vocabulary, alpha, split)

The first 90% of the lines train. For each other line, theta is fitted on a random half of its
known tokens by 50 EM steps with the model's own alpha added, and the other half is scored.
"""

import lzma
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse

EM_STEPS = 50
TOP_WORDS = 10
BATCH = 16  # documents fitted together: few enough that their columns of phi stay in cache

Document = list[str]


class Score(NamedTuple):
    perplexity: float
    npmi: float
    diversity: float


@dataclass(frozen=True)
class Split:
    """Training documents, and held-out ones cut in halves. Matrices are documents x `words`."""

    train: list[Document]
    words: list[str]
    presence: sparse.csc_array  # 1 where a training document has the word
    observed: sparse.csr_array  # counts that theta is fitted on
    scored: sparse.csr_array  # counts that are then predicted


def read_documents(path: str | Path) -> list[Document]:
    """Read a document a line, split on white space, from a plain or `.xz` file."""
    opener = lzma.open if str(path).endswith(".xz") else open
    with opener(path, "rt", encoding="utf-8-sig") as lines:
        return [tokens for line in lines if (tokens := line.split())]


def read_split(path: str | Path) -> Split:
    return split_documents(read_documents(path))


def split_documents(documents: list[Document]) -> Split:
    cut = len(documents) * 9 // 10
    return make_split(documents[:cut], documents[cut:])


def make_split(train: list[Document], test: list[Document]) -> Split:
    """Halve each test document, seeded by its own text so that its neighbours do not matter."""
    words = sorted(set(chain.from_iterable(train)))
    column = {word: index for index, word in enumerate(words)}
    observed, scored = [], []
    for document in test:
        known = [column[word] for word in document if word in column]
        if len(known) >= 2:
            np.random.default_rng(zlib.crc32(" ".join(document).encode())).shuffle(known)
            observed.append(known[: len(known) // 2])
            scored.append(known[len(known) // 2 :])
    if not scored:
        raise ValueError("no held-out document has two words that the training documents have")
    presence = _counts([[column[word] for word in set(tokens)] for tokens in train], len(words))
    return Split(
        train, words, presence.tocsc(), _counts(observed, len(words)), _counts(scored, len(words))
    )


def score(phi: np.ndarray, vocabulary: Sequence[str], alpha: np.ndarray, split: Split) -> Score:
    """Judge `phi` (topics x `vocabulary`), given one `alpha`, one a topic, or a row a document."""
    aligned = align(phi, vocabulary, split)
    theta = fit_theta(aligned, alpha, split.observed)
    fit = perplexity(aligned, theta, split.scored)
    return Score(fit, npmi(aligned, split.presence), diversity(aligned))


def align(phi: np.ndarray, vocabulary: Sequence[str], split: Split) -> np.ndarray:
    """Put the columns of `phi` in the order of `split.words`, and make its rows sum to 1."""
    if sorted(vocabulary) != split.words:
        raise ValueError("the model's vocabulary is not that of the training documents")
    order = sorted(range(len(vocabulary)), key=vocabulary.__getitem__)
    aligned = np.asarray(phi, np.float64)[:, order]
    return aligned / aligned.sum(axis=1, keepdims=True)


def fit_theta(phi: np.ndarray, alpha: np.ndarray, counts: sparse.csr_array) -> np.ndarray:
    """Iterate theta[k] ∝ alpha[k] + Σ_w n(w) p(k|w) from a uniform start, for each document."""
    topics = len(phi)
    by_word = np.ascontiguousarray(phi.T)
    lengths = np.diff(counts.indptr)
    order, priors = np.argsort(lengths), np.broadcast_to(alpha, (len(lengths), topics))
    theta = np.empty((len(order), topics))
    for start in range(0, len(order), BATCH):
        batch = order[start : start + BATCH]
        # Shorter documents repeat their last word, with a count of 0, to fill the rectangle.
        slots, last = np.arange(lengths[batch].max()), lengths[batch, None] - 1
        entries = counts.indptr[batch, None] + np.minimum(slots, last)
        weights = (counts.data[entries] * (slots <= last))[:, None, :]
        columns = by_word[counts.indices[entries]]
        fitted = np.full((len(batch), 1, topics), 1 / topics)
        for _ in range(EM_STEPS):
            fitted = fitted * (weights / (fitted @ columns.swapaxes(1, 2)) @ columns)
            fitted += priors[batch, None]
            fitted /= fitted.sum(axis=2, keepdims=True)
        theta[batch] = fitted[:, 0]
    return theta


def perplexity(phi: np.ndarray, theta: np.ndarray, counts: sparse.csr_array) -> float:
    """exp of minus the mean log probability of a token."""
    by_word = np.ascontiguousarray(phi.T)
    total = 0.0
    for row, start, end in zip(theta, counts.indptr[:-1], counts.indptr[1:], strict=True):
        total += counts.data[start:end] @ np.log(by_word[counts.indices[start:end]] @ row)
    return float(np.exp(-total / counts.sum()))


def npmi(phi: np.ndarray, presence: sparse.csc_array, top: int = TOP_WORDS) -> float:
    """Mean NPMI of the pairs of each topic's top words: -1 if never together, 1 if always."""
    pairs = []
    for words in _top_words(phi, top):
        columns = presence[:, words]
        together = (columns.T @ columns).toarray() / presence.shape[0]
        first, second = np.triu_indices(len(together), 1)
        joint, alone = together[first, second], together.diagonal()
        with np.errstate(divide="ignore", invalid="ignore"):
            values = np.log(joint / (alone[first] * alone[second])) / -np.log(joint)
        pairs.append(np.select([joint == 0, joint == 1], [-1.0, 1.0], values))
    return float(np.mean(pairs))


def diversity(phi: np.ndarray, top: int = TOP_WORDS) -> float:
    """The share of distinct words among all the topics' top words. Repeated topics lower it."""
    words = _top_words(phi, top)
    return len(np.unique(words)) / words.size


def _top_words(phi: np.ndarray, top: int) -> np.ndarray:
    return np.argsort(-phi, axis=1, kind="stable")[:, :top]


def _counts(documents: list[list[int]], words: int) -> sparse.csr_array:
    offsets = np.cumsum([0, *map(len, documents)])
    columns = np.fromiter(chain.from_iterable(documents), np.int64)
    counts = sparse.csr_array((np.ones(len(columns)), columns, offsets), (len(documents), words))
    counts.sum_duplicates()
    return counts
