"""Every document's chances of each code, where no earlier model knows the codes."""

import logging
from typing import NamedTuple

import numpy as np

from topiccli.corpus.corpus import Corpus
from topiccli.corpus.counts import joined
from topiccli.engines.coding.free_topics import free_topics, with_small_topics
from topiccli.engines.coding.self_training import Meanings, Sample, self_trained
from topiccli.engines.coding.words import Features, WordCoder
from topiccli.engines.start.sample import rows_for_layouts
from topiccli.kernels import portable
from topiccli.kernels.randomness import key_of, random_bits
from topiccli.messages import counted, some_of
from topiccli.model.provenance import HeldOutCoding
from topiccli.progress import Progress
from topiccli.training.coding.examples import Examples
from topiccli.training.request import Request
from topiccli.training.resources import Resources
from topiccli.training.themes.division import flat_model

log = logging.getLogger(__name__)

MOST_CODED = 2**14
"""The coded rows that join the sample. The topics learn from all of them."""
FOLDS = 5
FEWEST_TESTED, ENOUGH_TESTED = 50, 150
SIZE_WEIGHT = 1.5
"""Of the log of a code's size. It is over 1, as the scores of words are too sure."""
SUBJECT_BIAS = -1.0
"""Of a new subject found by words alone, whose cluster is often partly a code's."""
SMALL_BIAS = -6.0
"""Of a free topic that is no new subject, so that it takes only what fits nothing else."""
_NEVER = -1000.0


class Chances(NamedTuple):
    table: np.ndarray  # documents x topics
    bias: np.ndarray
    held_out: HeldOutCoding | None = None


def fresh_chances(
    request: Request, corpus: Corpus, examples: Examples, resources: Resources
) -> Chances:
    """Return the chances of the codes and of any free topics. A sample bounds the learning."""
    model, codes = request.config.model, len(examples.names)
    resources.progress(Progress("Coding", 0))
    rows = _sampled_rows(corpus, examples, model.topics, model.seed)
    sample = _sample(corpus, rows, examples, resources.threads)
    known = np.append(examples.document_codes[rows], examples.text_codes)
    is_usable = np.bincount(sample.text.documents, minlength=len(known)) > 0
    if sample.meanings:
        is_usable[sample.meanings.rows] = True
    bias = _bias(examples.document_codes, codes)
    if lost := sorted(set(range(codes)) - set(known[is_usable].tolist())):
        bias[lost] = _NEVER
        names = some_of([examples.names[code] for code in lost])
        log.warning(
            "No text is given these codes, as their examples have no known word: %s.", names
        )
    coded = self_trained(sample, known, bias)
    chances = coded.chances

    if model.topics > codes:
        flat = flat_model(request, model.topics, corpus, resources.within("free topics"))
        clusters = np.full(len(known), -1)
        clusters[: len(rows)] = np.where(flat.has_shares[rows], flat.theta[rows].argmax(axis=1), -1)
        free = free_topics(sample, known, chances, clusters, model.topics - codes)
        for topic, members in enumerate(free.subjects, codes):
            known[members] = topic
        bias = np.append(bias, [0.0 if sample.meanings else SUBJECT_BIAS] * len(free.subjects))
        if free.subjects:
            coded = self_trained(sample, known, bias)
        chances = with_small_topics(coded.chances, free.others)
        _report_free(chances[: len(rows)], codes, len(free.subjects))

    table = np.zeros((len(corpus.documents), model.topics), np.float32)
    if len(rows) < len(table):
        start = 0
        for block in WordCoder(sample.features, coded.table, bias).probabilities(corpus.counts):
            table[start : start + len(block), : len(bias)] = block
            start += len(block)
    table[rows] = (chances * is_usable[:, None])[: len(rows)]
    documents = _coded_documents(corpus, rows, examples)
    held_out = _held_out(sample, known, documents, is_usable, bias, model.seed)
    return Chances(table, np.append(bias, [SMALL_BIAS] * (model.topics - len(bias))), held_out)


def _bias(document_codes: np.ndarray, codes: int) -> np.ndarray:
    """Return how much likelier each code is by its number of coded rows."""
    sizes = np.bincount(document_codes[document_codes >= 0], minlength=codes) + 5
    return SIZE_WEIGHT * portable.log(sizes / sizes.mean())


def _sampled_rows(corpus: Corpus, examples: Examples, topics: int, seed: int) -> np.ndarray:
    table, codes = corpus.documents, examples.document_codes
    coded = np.flatnonzero((codes >= 0) & ~table.held_out)
    some = coded[:: 1 + len(coded) // MOST_CODED]
    return np.union1d(rows_for_layouts(table.is_learned, codes, topics, seed), some)


def _sample(corpus: Corpus, rows: np.ndarray, examples: Examples, threads: int) -> Sample:
    """Return these rows, followed by the codebook's texts."""
    vectorizer, vectors = corpus.vectorizer, corpus.documents.vectors
    features = Features(vectorizer.words, vectorizer.document_frequencies, len(corpus.documents))
    text = features.of(joined([corpus.counts.gather(rows), examples.counts]))
    meanings = None
    if vectors is not None and examples.vectors is not None and vectors[rows].any():
        meanings = Meanings.of(np.concatenate([vectors[rows], examples.vectors]), threads)
    return Sample(features, text, meanings)


def _coded_documents(corpus: Corpus, rows: np.ndarray, examples: Examples) -> list[list[int]]:
    """Return the places among `rows` of each coded document: its own, or its passages'."""
    places = np.flatnonzero(examples.document_codes[rows] >= 0)
    coded = rows[places].tolist()
    sources = corpus.documents.sources_at(coded)
    documents: dict[str | int, list[int]] = {}
    for place, row in zip(places.tolist(), coded, strict=True):
        documents.setdefault(sources.get(row, row), []).append(place)
    return list(documents.values())


def _held_out(
    sample: Sample,
    known: np.ndarray,
    documents: list[list[int]],
    is_usable: np.ndarray,
    bias: np.ndarray,
    seed: int,
) -> HeldOutCoding | None:
    """Return how many coded `documents` get their code back when a fifth of them is hidden.

    Further fifths are tried until there are enough rows. Each takes evenly from every code.
    A document's passages would give each other away, so all are hidden, and one is tested.
    """
    if len(documents) < FEWEST_TESTED:
        return None
    coded = np.array([places[number % len(places)] for number, places in enumerate(documents)])
    order = np.lexsort((random_bits(key_of(seed, "folds"), coded), known[coded]))
    tested = right = 0
    for fold in range(FOLDS):
        numbers = order[fold::FOLDS]
        hidden = coded[numbers]
        rest = known.copy()
        rest[[place for number in numbers for place in documents[number]]] = -1
        guesses = self_trained(sample, rest, bias).chances[hidden].argmax(axis=1)
        right += int(np.count_nonzero((guesses == known[hidden]) & is_usable[hidden]))
        tested += len(hidden)
        if tested >= ENOUGH_TESTED:
            break
    return HeldOutCoding(rows=tested, right=right)


def _report_free(chances: np.ndarray, codes: int, subjects: int) -> None:
    free = chances.shape[1] - codes
    log.info(
        "About %.0f%% of the rows went to the %s. Of those topics, %d began from a subject that is"
        " unlike every code, and %d from rows that the codes were unsure of.",
        100 * np.mean(chances.argmax(axis=1) >= codes),
        counted(free, "free topic"),
        subjects,
        free - subjects,
    )
