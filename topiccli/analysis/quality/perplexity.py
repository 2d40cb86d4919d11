"""Held-out perplexity by document completion: fit theta on half a document, score the rest.

Wallach, Murray, Salakhutdinov and Mimno (2009), Evaluation methods for topic models, section 5.
"""

import zlib
from collections.abc import Iterable, Iterator

import numpy as np

from topiccli.corpus.corpus import Corpus
from topiccli.corpus.counts import Counts
from topiccli.engines.inference import Inference
from topiccli.kernels import portable
from topiccli.model.model import Model
from topiccli.model.topics import Topics
from topiccli.runtime.hashing import scrambled
from topiccli.runtime.ragged import offsets_of

_MOST_DRAWN = 256  # a word's repeats in one document beyond so many are shared evenly, not drawn
_WORKING_VALUES = 2**22


class Completion:
    """The score of the documents added so far. Every algorithm's topics are scored this way."""

    def __init__(self, topics: Topics, threads: int = 1) -> None:
        self._inference, self._threads = Inference(topics.phi, topics.alpha), threads
        self._by_word = np.ascontiguousarray(topics.phi.T)
        self._word_hashes = hash_words(topics.vocabulary)
        self._log_likelihood = 0.0
        self.scored_tokens = 0

    @property
    def perplexity(self) -> float | None:
        """None until a document has had two known tokens."""
        if not self.scored_tokens:
            return None
        return float(portable.exp(np.array([-self._log_likelihood / self.scored_tokens]))[0])

    def add(self, counts: Counts, priors: np.ndarray | None = None) -> None:
        most = max(1, _WORKING_VALUES // self._by_word.shape[1])
        for start, batch in counts.batches(cells=2**17, documents=most):
            observed, scored = halves(batch, self._word_hashes)
            if len(scored.words):
                own = None if priors is None else priors[start : start + batch.documents]
                self._score(self._inference.theta(observed, self._threads, own), scored)

    def _score(self, theta: np.ndarray, scored: Counts) -> None:
        documents, step = scored.cell_documents(), max(1, 2**17 // theta.shape[1])
        probabilities = np.empty(len(documents))
        for start in range(0, len(documents), step):
            span = slice(start, start + step)
            terms = theta[documents[span]] * self._by_word[scored.words[span]]
            probabilities[span] = terms.sum(axis=1, dtype=np.float64)
        self._log_likelihood += float((scored.counts * portable.log(probabilities)).sum())
        self.scored_tokens += int(scored.counts.sum())


def perplexity(topics: Topics, batches: Iterable[Counts], threads: int = 1) -> float | None:
    """exp(-mean log p(w|d)) over the scored halves; None if nothing can be scored."""
    completion = Completion(topics, threads)
    for counts in batches:
        completion.add(counts)
    return completion.perplexity


def held_out_perplexity(model: Model, corpus: Corpus, threads: int = 1) -> float | None:
    """On the documents that its corpus kept from a model."""
    completion, start = Completion(model.topics, threads), 0
    priors, prevalence, alpha = None, model.prevalence, model.topics.alpha
    covariates = prevalence and prevalence.of_table(corpus.documents)
    held = np.flatnonzero(_is_scored(corpus))
    for counts in held_out_batches(corpus, model.vectorizer.frequencies[:, 0]):
        rows, start = held[start : start + counts.documents], start + counts.documents
        if prevalence and covariates and alpha is not None:
            priors = covariates.priors(alpha, prevalence.coefficients, rows)
        completion.add(counts, priors)
    return completion.perplexity


def held_out_batches(corpus: Corpus, word_totals: np.ndarray) -> Iterator[Counts]:
    """Words that have all of their `word_totals` there are unknown to a model, and left out."""
    held = _is_scored(corpus)
    is_known = word_totals > sum(batch.word_totals() for batch in corpus.batches_of(held))
    return (each.recounted(each.counts * is_known[each.words]) for each in corpus.batches_of(held))


def _is_scored(corpus: Corpus) -> np.ndarray:
    return corpus.documents.held_out & ~corpus.documents.is_copy


def hash_words(vocabulary: list[str]) -> np.ndarray:
    return scrambled(np.array([zlib.crc32(word.encode()) for word in vocabulary], np.uint64))


def halves(counts: Counts, word_hashes: np.ndarray) -> tuple[Counts, Counts]:
    """(observed, scored): a random half of each document's tokens, rounded down, and the rest.

    The draw is a hash of the document's own words, so neither its neighbours nor the order of a
    model's columns changes it. A document of one token has nothing to complete and is left out.
    """
    totals, hashes = counts.counts.astype(np.int64), word_hashes[counts.words]
    cell_documents = counts.cell_documents()
    seeds = np.zeros(counts.documents, np.uint64)
    np.add.at(seeds, cell_documents, scrambled(hashes + counts.counts))

    shared = np.maximum(totals - _MOST_DRAWN, 0) // 2
    drawn = totals - 2 * shared
    first_token = offsets_of(drawn)
    cells = np.repeat(np.arange(len(drawn)), drawn)
    documents, positions = cell_documents[cells], np.arange(len(cells))
    repeats = (positions - first_token[cells]).astype(np.uint64)
    lots = scrambled(seeds[documents] + hashes[cells] + repeats)
    shuffled = np.argsort(documents.astype(np.uint64) << 40 | lots >> 24, kind="stable")

    starts = first_token[counts.offsets]
    lengths = np.diff(starts)
    is_observed = positions - starts[documents] < lengths[documents] // 2
    observed = shared + np.bincount(cells[shuffled[is_observed]], minlength=len(totals))
    scored = (totals - observed) * (lengths[cell_documents] > 1)
    return counts.recounted(observed), counts.recounted(scored)
