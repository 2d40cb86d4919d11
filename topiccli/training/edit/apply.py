"""From a model and its text to an edited model."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from topiccli.analysis.quality.coherence import coherence
from topiccli.corpus.batches import Batch
from topiccli.corpus.counts import Counts
from topiccli.corpus.transforms import recounted_documents, without_words
from topiccli.errors import InputError
from topiccli.model.coarsening import as_edit_of, results_for
from topiccli.model.edits import Edits
from topiccli.model.embedding import write_discriminant
from topiccli.model.model import Model
from topiccli.model.regrouping import topics_from_counts
from topiccli.runtime.threads import row_slices
from topiccli.storage.blobs import Draft
from topiccli.storage.layout import COHERENCE, THETA
from topiccli.training.calibration.calibrate import calibrated
from topiccli.training.edit.own_text import own_counts
from topiccli.training.edit.reassignment import TopicTokens
from topiccli.training.edit.vector_splitting import Halves, smaller_shares, split_discriminant
from topiccli.training.themes.assignment import with_edited_themes


def edit(model: Model, edits: Edits, text: Iterable[Batch] | None, draft: Draft) -> Model:
    """Return the edited model, whose new files are made in `draft`.

    `text` is all that the model was trained on, in any order. Naming alone needs none.
    """
    counts = None if text is None else own_counts(model, text)
    edited = model
    learned = []
    if edits.needs_text:
        if counts is None:
            raise InputError(
                f"These edits need the text or store that {model.name} was trained on."
            )
        edited, kept = _with_tokens_moved(model, edits, counts, draft)
        learned.append(kept)
    edited = as_edit_of(edited, model, edits, edits.sources(len(model.topics)))
    return with_edited_themes(model, edited, edits, learned)


def _with_tokens_moved(
    model: Model, edits: Edits, counts: Counts, draft: Draft
) -> tuple[Model, Counts]:
    """Return the model with new topics, θ and words but its old record, and the learned counts."""
    tokens = TopicTokens(model, counts)
    vectorizer = model.vectorizer
    if edits.words:
        is_dropped = np.isin(vectorizer.words, edits.words)
        tokens.drop_words(is_dropped)
        vectorizer = without_words(vectorizer, is_dropped, edits.words)
        counts = tokens.counts
    sources = edits.sources(len(model.topics))
    results = results_for(model, sources, draft.folder)
    splits = _halves(edits, len(model.topics))
    shares = {}
    if model.discriminant and splits:
        discriminant = split_discriminant(model, model.discriminant.regrouped(sources), splits)
        write_discriminant(discriminant, results)
        shares = {topic: smaller_shares(model, discriminant, splits[topic]) for topic in splits}
    _merge_split_and_drop(tokens, edits, model.config.model.seed, shares)

    has_priors = model.topics.alpha is not None
    topics = topics_from_counts(
        model.topics,
        sources,
        vectorizer.words,
        tokens.by_word,
        alpha=tokens.alpha if has_priors else None,
        beta=tokens.beta if has_priors else None,
    )
    learned = counts.recounted(counts.counts * model.documents.is_learned[counts.cell_documents()])
    results.write_array(COHERENCE, coherence(topics, [learned]))
    edited = replace(
        model,
        topics=topics,
        vectorizer=vectorizer,
        documents=recounted_documents(model.documents, counts.lengths(), draft),
        results=results.files,
    )
    blocks = row_slices(counts.documents, len(topics))
    results.write_array(THETA, (tokens.theta(rows, edited.priors.own(rows)) for rows in blocks))
    edited = replace(edited, results=results.files, finer=None)
    return calibrated(edited, counts, draft.folder), learned


def _halves(edits: Edits, old_count: int) -> dict[int, Halves]:
    """Return the new numbers of each topic that is split."""
    larger = {topic: edits.number(topic, old_count) for topic in edits.splits}
    return {
        topic: Halves(larger=larger[topic], smaller=number)
        for number, (topic, *_) in enumerate(edits.sources(old_count))
        if topic in larger and number != larger[topic]
    }


def _merge_split_and_drop(
    tokens: TopicTokens, edits: Edits, seed: int, shares: dict[int, np.ndarray]
) -> None:
    """Move the tokens. `shares` has, for a topic that vectors split, what each document moves."""
    groups = edits.sources(len(tokens.alpha))
    splits = _halves(edits, len(tokens.alpha))
    for halves in splits.values():
        groups[halves.smaller] = []  # It is empty until the split fills it.
    if edits.drops:
        groups.append(edits.drops)

    tokens.regroup(groups)
    for topic, halves in splits.items():
        tokens.split(halves.larger, halves.smaller, seed, topic, shares.get(topic))
    if edits.drops:
        tokens.drop_last_topic()
