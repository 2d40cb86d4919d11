"""A fit in which codes give every document a prior. The model is LDA, as without them."""

import logging
import math
from dataclasses import replace

import numpy as np
from msgspec import structs

from topiccli.corpus.corpus import Corpus
from topiccli.engines.coding.priors import prior_counts
from topiccli.engines.coding.self_training import Sample, feature_sums
from topiccli.engines.coding.words import Features, WordCoder
from topiccli.engines.embedding.discriminant import Discriminant
from topiccli.engines.start.pooling import count_words
from topiccli.engines.start.sample import rows_for_layouts
from topiccli.errors import InputError
from topiccli.messages import counted, option, some_of
from topiccli.model.codes import Codes, code_key, topics_by_key
from topiccli.model.model import Model
from topiccli.model.provenance import CodingRecord, HeldOutCoding
from topiccli.storage.blobs import Draft, InMemory
from topiccli.storage.layout import CODEBOOK, DOCUMENT_CODES, THETA
from topiccli.training.coding.examples import Examples, examples_of
from topiccli.training.coding.fresh import Chances, fresh_chances
from topiccli.training.fitting import Guidance, fit
from topiccli.training.priors.embeddings import parent_discriminant
from topiccli.training.priors.parent import added_counts, parent_counts
from topiccli.training.request import Request
from topiccli.training.resources import Resources

log = logging.getLogger(__name__)


def fit_with_codes(request: Request, corpus: Corpus, resources: Resources) -> Model:
    """Return a model with a topic for each code, or what `fit` gives if there are no codes."""
    if not request.is_coded:
        return fit(request, corpus, resources)
    parent, topics = request.parent, request.config.model.topics
    examples = examples_of(request, corpus)
    if parent:
        codes = codes_after(parent, examples.names)
        found = _inherited_chances(request, corpus, examples, codes)
    else:
        _check_room(request, len(examples.names))
        found = fresh_chances(request, corpus, examples, resources)
        codes = Codes(examples.names, np.eye(len(examples.names), topics, dtype=bool), found.bias)

    chances = found.table
    rows = np.flatnonzero(examples.document_codes >= 0)
    rows = rows[np.any(codes.topics[examples.document_codes[rows]], axis=1)]  # not if dropped
    chances[rows] = codes.chances(examples.document_codes[rows])
    model = fit(request, corpus, resources, _guidance(request, corpus, chances, codes))

    results = _results_with_codes(model, codes, examples)
    config = model.config.changed({"codebook": CODEBOOK if request.codebook else None})
    if request.codebook and config.input.excerpts:  # Its examples may be documents.
        results.files[CODEBOOK] = InMemory(request.codebook.as_csv())
    labels = model.topics.labels if parent else codes.names + [""] * (topics - len(codes.names))
    texts = sum(map(len, request.codebook.texts.values())) if request.codebook else 0
    _report(len(codes.names), len(rows), texts, found.held_out)
    record = CodingRecord(coded_rows=len(rows), codebook_texts=texts, held_out=found.held_out)
    return replace(
        model,
        topics=replace(model.topics, labels=labels),
        vectorizer=model.vectorizer.configured(config),
        results=results.files,
        provenance=structs.replace(model.provenance, coding=record),
    )


def with_coded_rows(model: Model, request: Request, corpus: Corpus) -> Model:
    """Return the model of an update that had no word to learn, with its rows' codes."""
    if model.codes is None or request.parent is None:
        return model
    examples = examples_of(request, corpus)
    codes = codes_after(request.parent, examples.names)
    theta = model.theta + codes.chances(examples.document_codes)
    results = _results_with_codes(model, codes, examples)
    results.write_array(THETA, (theta / theta.sum(axis=1, keepdims=True)).astype(np.float32))
    return replace(model, results=results.files)


def _results_with_codes(model: Model, codes: Codes, examples: Examples) -> Draft:
    """Return a draft of the model's results, with the codes and each document's code."""
    results = Draft(files=model.results)
    codes.write(results)
    results.write_array(DOCUMENT_CODES, examples.document_codes)
    return results


def codes_after(parent: Model, names: list[str]) -> Codes:
    """Return the codes on an earlier model's topics. A new one must be the name of a topic."""
    topics_of = topics_by_key(parent.codes, parent.given_names)
    if unknown := [name for name in names if code_key(name) not in topics_of]:
        raise InputError(
            f"{parent.name} has no topic for these codes: {some_of(unknown)}. Give a topic that"
            f" name with `edit`, or train without {option('start_from')} and {option('update')}."
        )
    topics = np.zeros((len(names), len(parent.topics)), bool)
    for row, name in zip(topics, names, strict=True):
        row[topics_of[code_key(name)]] = True
    bias = np.zeros(len(parent.topics))
    if parent.codes:
        was_free = topics.any(axis=0) & ~parent.codes.topics.any(axis=0)
        bias = np.where(was_free, 0.0, parent.codes.bias)
    return Codes(names, topics, bias)


def _check_room(request: Request, codes: int) -> None:
    topics = request.config.model.topics
    if topics < codes:
        raise InputError(
            f"There are {codes} codes, and only {counted(topics, 'topic')}. Raise"
            f" {option('topics')}, or leave it out."
        )
    if topics < 2:
        raise InputError(
            f"There is only one code, which every row would get. Add another, or give"
            f" {option('topics', 5)} to find topics beside it."
        )


def _inherited_chances(
    request: Request, corpus: Corpus, examples: Examples, codes: Codes
) -> Chances:
    """Return the chances by the earlier model's topics, with this run's examples added to them."""
    parent, vectorizer, size = request.parent, corpus.vectorizer, len(codes.bias)
    assert parent
    frequencies, documents = np.array(vectorizer.document_frequencies), len(corpus.documents)
    if request.is_update:
        frequencies[: len(parent.vectorizer.words)] += parent.vectorizer.document_frequencies
        documents += len(parent.documents)
    features = Features(vectorizer.words, frequencies, documents)
    by_word = parent_counts(parent, corpus) + added_counts(request, corpus)
    table = features.of_topics(by_word[:, :size].T)

    rows = np.flatnonzero((examples.document_codes >= 0) & corpus.documents.is_learned)
    for counts, own in (
        (corpus.counts.gather(rows), examples.document_codes[rows]),
        (examples.counts, examples.text_codes),
    ):
        has_one_topic = codes.topics.sum(axis=1)[own] == 1
        sample = Sample(features, features.of(counts), None)
        table += feature_sums(sample, codes.topics.argmax(axis=1)[own], has_one_topic, size)
    blocks = WordCoder(features, table, codes.bias).probabilities(corpus.counts)
    return Chances(np.concatenate([block.astype(np.float32) for block in blocks]), codes.bias)


def _guidance(request: Request, corpus: Corpus, chances: np.ndarray, codes: Codes) -> Guidance:
    """Return the priors, and what each document's likeliest topic says of words and vectors."""
    table, size = corpus.documents, chances.shape[1]
    is_placed = chances.any(axis=1) & table.is_learned
    likeliest = chances.argmax(axis=1)
    discriminant = parent_discriminant(request, corpus)
    is_usable = is_placed & table.has_vector
    if table.vectors is not None and not request.is_update and is_usable.any():
        rows = rows_for_layouts(is_usable, likeliest, size, request.config.model.seed)
        topics = likeliest[rows]
        if discriminant:  # The earlier model's vote counts as it does for new text.
            topics = (chances[rows] + discriminant.probabilities(table.vectors[rows], size)).argmax(
                1
            )
        discriminant = Discriminant.fit(table.vectors[rows], topics)
        discriminant.weights[:, -1] += codes.bias[discriminant.topics].astype(np.float32)

    counts = np.zeros((corpus.sizes["words"], size), np.int64)
    for start, batch in corpus.counts.batches():
        own = np.flatnonzero(is_placed[start : start + batch.documents])
        counts += count_words(batch.take(own), likeliest[start + own], size)
    return Guidance(prior_counts(chances, table.tokens), counts, discriminant)


def _report(codes: int, rows: int, texts: int, held_out: HeldOutCoding | None) -> None:
    sources = [counted(rows, "coded row")] if rows else []
    if texts:
        sources.append(f"{counted(texts, 'text')} of the codebook")
    if sources:
        log.info("Learned %s from %s.", counted(codes, "code"), " and ".join(sources))
    if held_out:
        margin = 1.96 * math.sqrt(held_out.accuracy * (1 - held_out.accuracy) / held_out.rows)
        log.info(
            "Accuracy on %d coded rows that were held out: %.1f%%, give or take %.0f points.",
            held_out.rows,
            100 * held_out.accuracy,
            100 * max(margin, 3 / held_out.rows),
        )
