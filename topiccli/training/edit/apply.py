"""From a model and its text to an edited model."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from msgspec import structs, to_builtins

from topiccli.analysis.quality.coherence import coherence
from topiccli.corpus.batches import Batch
from topiccli.corpus.counts import Counts
from topiccli.corpus.transforms import recounted_documents, without_words
from topiccli.errors import InputError
from topiccli.messages import counted
from topiccli.model.edits import Edits
from topiccli.model.model import Model
from topiccli.model.provenance import EditRecord
from topiccli.model.topics import Topics
from topiccli.runtime.ragged import offsets_of
from topiccli.runtime.threads import row_slices
from topiccli.storage.blobs import Draft, npy_sha256
from topiccli.storage.layout import COHERENCE, THETA, Axis, running_along
from topiccli.storage.manifest import Fingerprints, fingerprint_of
from topiccli.training.edit.reassignment import Assignment
from topiccli.training.prevalence import regrouped


def edit(model: Model, edits: Edits, text: Iterable[Batch] | None, draft: Draft) -> Model:
    """`text` is all that the model was trained on, in any order. Naming alone needs none."""
    counts, size = None if text is None else _own_counts(model, text), len(model.topics)
    edited, sources = model, edits.sources(size)
    if edits.needs_text:
        if counts is None:
            raise InputError(
                f"These edits need the text or store that {model.name} was trained on."
            )
        edited = _reassigned(model, edits, counts, draft)

    typed = model.names.over([""] * size)
    labels, names = (_carried(each, model, edits) for each in (model.topics.labels, typed))
    for topic, name in edits.names.items():
        labels[edits.number(topic, size)], names[edits.number(topic, size)] = name, ""

    config, is_renumbered = model.config.model, edits.renumbers
    gone = set(model.topics.labels) - set(_carried(model.topics.labels, model, edits))
    seeds = [each for each in config.seed_words.items() if each[0] not in gone]
    settings = {
        "topics": len(sources),
        "seed_words": dict(seeds[: len(sources)]),
        "alpha": () if is_renumbered and len(config.alpha) > 1 else config.alpha,
    }
    record = EditRecord(model.fingerprint, size, edits)
    fingerprints = Fingerprints(
        input=model.fingerprints.input,
        request=fingerprint_of(model.fingerprints.request, to_builtins(record, str_keys=True)),
        parent=model.fingerprint,
        lineage=npy_sha256(edited.topics.phi) if is_renumbered else model.fingerprints.lineage,
    )
    records = (*model.provenance.edits, record)
    return replace(
        edited,
        topics=replace(edited.topics, labels=labels),
        vectorizer=edited.vectorizer.configured(model.config.changed(settings)),
        names=model.names if names == typed or not any(typed) else model.names.rewritten(names),
        fingerprints=fingerprints,
        provenance=structs.replace(model.provenance, edits=records, named=()),
        path=None,
        manifest=None,
    )


def _carried(names: list[str], model: Model, edits: Edits) -> list[str]:
    """A merged topic has the name of its largest named part; a split one gives it to one half."""
    shares, carried = model.topics.shares, []
    for number, group in enumerate(edits.sources(len(names))):
        named = max(group, key=lambda topic: (bool(names[topic]), shares[topic]))
        is_smaller_half = named in edits.splits and edits.number(named, len(names)) != number
        carried.append("" if is_smaller_half else names[named])
    return carried


def _reassigned(model: Model, edits: Edits, counts: Counts, draft: Draft) -> Model:
    old, is_learned = model.topics, model.documents.is_learned
    assignment, vectorizer = Assignment(model, counts, is_learned), model.vectorizer
    if edits.words:
        is_dropped = np.isin(vectorizer.words, edits.words)
        assignment.drop_words(np.flatnonzero(is_dropped).tolist())
        vectorizer, counts = (
            without_words(vectorizer, is_dropped, edits.words),
            counts.without_words(is_dropped),
        )

    sources = edits.sources(len(old))
    larger = {topic: edits.number(topic, len(old)) for topic in edits.splits}
    smaller = {n: group[0] for n, group in enumerate(sources) if larger.get(group[0], n) != n}
    groups = [[] if number in smaller else group for number, group in enumerate(sources)]
    assignment.regroup(groups + [edits.drops] * bool(edits.drops))
    for number, topic in smaller.items():
        assignment.split(larger[topic], number, model.config.model.seed, topic)
    if edits.drops:
        assignment.drop_last()

    mass = assignment.by_word.sum(axis=1, dtype=np.float64)
    # Seed words add to a topic's mass and not to its share, so each keeps its ratio of the two.
    shares = old.shares * old.mass.sum()
    tokens = mass * [(shares[group].sum() + 1) / (old.mass[group].sum() + 1) for group in sources]
    alpha, beta = (None, None) if old.alpha is None else (assignment.alpha, assignment.beta)
    topics = Topics(
        vectorizer.words,
        assignment.phi(),
        alpha,
        beta,
        mass,
        tokens / tokens.sum(),
        [""] * len(mass),
        # A merged topic is as stable as its steadiest part, and each half as the whole.
        None
        if old.stability is None
        else np.array([old.stability[each].max() for each in sources]),
    )
    results = Draft(draft.folder, model.results.without(running_along(Axis.TOPICS)))
    if prevalence := regrouped(model, sources):
        prevalence.write(results)
    learned = counts.recounted(counts.counts * is_learned[counts.cell_documents()])
    results.write_array(COHERENCE, coherence(topics, [learned]))
    edited = replace(
        model,
        topics=topics,
        vectorizer=vectorizer,
        documents=recounted_documents(model.documents, counts.lengths(), draft),
        results=results.files,
    )
    blocks = row_slices(counts.documents, len(topics))
    results.write_array(THETA, (assignment.theta(rows, edited.own_priors(rows)) for rows in blocks))
    return replace(edited, results=results.files)


def _own_counts(model: Model, text: Iterable[Batch]) -> Counts:
    """The counts of the model's documents, in its order. They are known by their fingerprints."""
    batches, documents = list(text), model.documents
    ids = [name for batch in batches for name in batch.ids]
    if not ids:
        raise InputError(f"The input holds no documents, so it is not the text of {model.name}.")
    prints = np.concatenate([batch.fingerprints for batch in batches])
    sizes, words, values = (
        np.concatenate(parts)
        for parts in zip(
            *((np.diff(b.counts.offsets), *b.counts[1:3]) for b in batches), strict=True
        )
    )
    order = np.argsort(prints, kind="stable")
    places = order[np.minimum(prints[order].searchsorted(documents.fingerprints), len(order) - 1)]
    is_found = prints[places] == documents.fingerprints
    counts = Counts(offsets_of(sizes), words, values, len(model.vectorizer.words)).take(places)
    counts = counts.recounted(counts.counts * is_found[counts.cell_documents()])

    problems = []
    if len(short := np.flatnonzero(counts.lengths() < documents.tokens)):
        name = next(name for row, name in enumerate(documents.ids()) if row == short[0])
        problems.append(f"lacks {counted(len(short), 'document')} or their words, such as '{name}'")
    if len(extra := np.flatnonzero(~np.isin(prints, documents.fingerprints) & (sizes > 0))):
        problems.append(f"has {counted(len(extra), 'other document')}, such as '{ids[extra[0]]}'")
    if problems:
        raise InputError(
            f"This is not the text of {model.name}: it {', and '.join(problems)}. Give all the text"
            " that the model was trained on, and no more; --exclude leaves files out."
        )
    return counts
