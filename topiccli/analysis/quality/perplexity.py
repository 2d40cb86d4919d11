"""Held-out perplexity by document completion: fit theta on half a document, score the rest.

Wallach, Murray, Salakhutdinov and Mimno (2009), Evaluation methods for topic models, section 5.
"""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import compress, islice, pairwise
from typing import NamedTuple

import numpy as np

from topiccli.corpus.batches import Batch
from topiccli.corpus.corpus import Corpus
from topiccli.corpus.counts import Counts
from topiccli.kernels import portable
from topiccli.model.model import Model
from topiccli.runtime.hashing import scrambled
from topiccli.runtime.ragged import offsets_of

_MOST_DRAWN = 256  # a word's repeats in one document beyond so many are shared evenly, not drawn
_WORKING_VALUES = 2**22
_WORKING_CELLS = 2**17


class Completed(NamedTuple):
    """The scored halves of a batch. The arrays have an entry for each document."""

    log_likelihoods: np.ndarray
    tokens: np.ndarray
    lacking_metadata: int


@dataclass
class Likelihood:
    """Totals over the scored halves of the documents added so far."""

    log_likelihood: float = 0.0
    tokens: int = 0

    def add(self, completed: Completed, is_counted: np.ndarray | bool = True) -> None:
        self.log_likelihood += float(completed.log_likelihoods.sum(where=is_counted))
        self.tokens += int(completed.tokens.sum(where=is_counted))

    @property
    def perplexity(self) -> float | None:
        """Return exp(-mean log p(w|d)), or None until a document has had two known tokens."""
        if not self.tokens:
            return None
        return float(portable.exp(np.array([-self.log_likelihood / self.tokens]))[0])


class Completion:
    """A model's scorer of documents. Every algorithm's topics are scored this way."""

    def __init__(self, model: Model, threads: int = 1) -> None:
        self._model = model
        self._threads = threads
        self._phi_by_word = np.ascontiguousarray(model.topics.phi.T)
        self._word_hashes = hash_words(model.topics.vocabulary)

    def score(self, batch: Batch) -> Completed:
        log_likelihoods = np.zeros(batch.documents)
        tokens = np.zeros(batch.documents, np.int64)
        lacking = 0
        most = max(1, _WORKING_VALUES // len(self._model.topics))
        for start, stop in pairwise(batch.counts.bounds(_WORKING_CELLS, most)):
            piece = batch.rows(start, stop)
            observed, scored = halves(piece.counts, self._word_hashes)
            # A vector has read the scored half too, so it is left out.
            half = piece._replace(counts=observed, vectors=None)
            inferred = self._model.infer(half, self._threads)
            log_likelihoods[start:stop] = self._log_likelihoods(inferred.theta, scored)
            tokens[start:stop] = scored.lengths()
            lacking += inferred.lacking_metadata
        return Completed(log_likelihoods, tokens, lacking)

    def _log_likelihoods(self, theta: np.ndarray, scored: Counts) -> np.ndarray:
        documents = scored.cell_documents()
        step = max(1, _WORKING_CELLS // theta.shape[1])
        probabilities = np.empty(len(documents))
        for start in range(0, len(documents), step):
            span = slice(start, start + step)
            terms = theta[documents[span]] * self._phi_by_word[scored.words[span]]
            probabilities[span] = terms.sum(axis=1, dtype=np.float64)
        return np.bincount(documents, scored.counts * portable.log(probabilities), scored.documents)


def perplexity(model: Model, batches: Iterable[Batch], threads: int = 1) -> float | None:
    """Return the model's perplexity on the batches, or None if nothing can be scored."""
    completion = Completion(model, threads)
    total = Likelihood()
    for batch in batches:
        total.add(completion.score(batch))
    return total.perplexity


def held_out_perplexity(model: Model, corpus: Corpus, threads: int = 1) -> float | None:
    """Return the perplexity on the documents that the corpus kept from the model."""
    word_totals = model.vectorizer.term_frequencies
    return perplexity(model, held_out_batches(corpus, word_totals), threads)


def held_out_batches(corpus: Corpus, word_totals: np.ndarray) -> Iterator[Batch]:
    """Return the held-out documents, less the words that no other document has."""
    is_held_out = corpus.documents.held_out & ~corpus.documents.is_copy
    held_totals = sum(counts.word_totals() for counts in corpus.batches_of(is_held_out))
    return corpus_batches(corpus, is_held_out, word_totals > held_totals)


def corpus_batches(corpus: Corpus, is_chosen: np.ndarray, is_known: np.ndarray) -> Iterator[Batch]:
    """Yield the chosen documents of a corpus, with the counts of the known words alone."""
    table = corpus.documents
    names = table.metadata_columns
    chosen_rows = compress(table.rows(), is_chosen)
    chosen = np.flatnonzero(is_chosen)
    start = 0
    for counts in corpus.batches_of(is_chosen):
        rows = list(islice(chosen_rows, counts.documents))
        places = chosen[start : start + counts.documents]
        yield Batch(
            ids=[row.id for row in rows],
            tokens=counts.lengths(),
            counts=counts.recounted(counts.counts * is_known[counts.words]),
            fingerprints=table.fingerprints[places],
            metadata=[dict(zip(names, row.metadata, strict=True)) for row in rows],
            vectors=None if table.vectors is None else table.vectors[places],
        )
        start += counts.documents


def hash_words(vocabulary: list[str]) -> np.ndarray:
    """Return a number for each word that depends on its spelling alone."""
    return scrambled(np.array([zlib.crc32(word.encode()) for word in vocabulary], np.uint64))


def halves(counts: Counts, word_hashes: np.ndarray) -> tuple[Counts, Counts]:
    """Return a random half of each document's tokens, rounded down, and the rest.

    The draw is a hash of the document's own words, so neither its neighbours nor the order of a
    model's columns changes it. A document of one token has nothing to complete and is left out.
    """
    totals = counts.counts.astype(np.int64)
    hashes = word_hashes[counts.words]
    cell_documents = counts.cell_documents()
    seeds = np.zeros(counts.documents, np.uint64)
    np.add.at(seeds, cell_documents, scrambled(hashes + counts.counts))

    # Each token to be drawn gets a lot, and a document's lowest lots are observed.
    shared = np.maximum(totals - _MOST_DRAWN, 0) // 2
    drawn = totals - 2 * shared
    first_token = offsets_of(drawn)
    cells = np.repeat(np.arange(len(drawn)), drawn)
    documents = cell_documents[cells]
    positions = np.arange(len(cells))
    repeats = (positions - first_token[cells]).astype(np.uint64)
    lots = scrambled(seeds[documents] + hashes[cells] + repeats)
    shuffled = np.argsort(documents.astype(np.uint64) << 40 | lots >> 24, kind="stable")

    starts = first_token[counts.offsets]
    lengths = np.diff(starts)
    is_observed = positions - starts[documents] < lengths[documents] // 2
    observed = shared + np.bincount(cells[shuffled[is_observed]], minlength=len(totals))
    scored = np.where(lengths[cell_documents] > 1, totals - observed, 0)
    return counts.recounted(observed), counts.recounted(scored)
