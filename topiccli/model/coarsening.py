"""A model whose topics are made of another model's: its coarser self, or the result of an edit."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import msgspec

from topiccli.model import embedding, name_drift, regrouping
from topiccli.model.edits import Edits
from topiccli.model.model import Model
from topiccli.model.provenance import EditRecord
from topiccli.storage.blobs import Draft, blocks_of, npy_sha256
from topiccli.storage.layout import (
    COHERENCE,
    FIT_SCALE,
    THETA,
    Axis,
    running_along,
)
from topiccli.storage.manifest import Fingerprints, fingerprint_of


def coarsened(model: Model, groups: Sequence[Sequence[int]]) -> Model:
    """Return the model whose topic g is all of the topics in `groups[g]`. It needs no text.

    Every topic must be in one group. The topics are those that `edit` gets by merging, and θ is
    the sum of the parts'. The coherence of new top words cannot be measured without the text,
    so a group's is the mean of its parts', weighted by their shares. A document fits it as well
    as it fits the finer model.
    """
    sources = [sorted(map(int, group)) for group in groups]
    if not all(sources) or sorted(chain(*sources)) != list(range(len(model.topics))):
        raise ValueError("Every topic must be in one group, and every group have a topic.")
    results = results_for(model, sources)
    theta = (regrouping.summed_columns(block, sources) for block in blocks_of(model.theta))
    results.write_array(THETA, theta)
    scores = model.results.array(COHERENCE)
    results.write_array(COHERENCE, regrouping.mean_rows(scores, model.topics.shares, sources))
    topics = regrouping.merged_topics(model.topics, sources)
    merges = sorted(group for group in sources if len(group) > 1)
    edits = Edits(merges=merges, splits=[], drops=[], words=[], names={})
    files = results.files.without([FIT_SCALE])
    coarse = replace(model, topics=topics, results=files, finer=model, groups=sources)
    return as_edit_of(coarse, model, edits, sources)


def results_for(model: Model, sources: regrouping.Sources, folder: Path | None = None) -> Draft:
    """Return a draft of the results for new topics, each made of these `sources`.

    Of the files that run along topics it has only what gives priors, made anew. So whatever the
    caller does not write is missing, and never stale.
    """
    results = Draft(folder, model.results.without(running_along(Axis.TOPICS)))
    if model.prevalence and model.topics.alpha is not None:
        model.prevalence.regrouped(sources, model.topics.alpha, model.priors.covariates).write(
            results
        )
    if model.codes:
        model.codes.regrouped(sources).write(results)
    if model.discriminant:
        embedding.write_discriminant(model.discriminant.regrouped(sources), results)
    return results


def as_edit_of(model: Model, parent: Model, edits: Edits, sources: regrouping.Sources) -> Model:
    """Return the model with the names, settings and record that follow from editing `parent` so."""
    old = parent.topics
    typed = parent.names.over([""] * len(old))
    names = regrouping.carried_names(typed, old, edits, sources)
    labels = regrouping.carried_names(old.labels, old, edits, sources)
    lost_labels = set(old.labels) - set(labels)
    for topic, name in edits.names.items():
        number = edits.number(topic, len(old))
        labels[number] = name
        names[number] = ""
    keeps_names_file = names == typed or not any(typed)

    is_renumbered = list(sources) != [[topic] for topic in range(len(old))]
    config = regrouping.config_for(parent.config, len(sources), lost_labels, is_renumbered)
    record = EditRecord(parent.fingerprint, len(old), edits)
    before = parent.fingerprints
    fingerprints = Fingerprints(
        input=before.input,
        request=fingerprint_of(before.request, msgspec.to_builtins(record, str_keys=True)),
        parent=parent.fingerprint,
        lineage=npy_sha256(model.topics.phi) if is_renumbered else before.lineage,
    )
    records = parent.provenance.edits
    if edits.needs_text or edits.names:  # Groups of one topic each are no edit to tell of.
        records += (record,)
    bases = parent.provenance.named
    named = name_drift.bases_after(edits, sources, bases, parent.loose_names, len(old))
    growth = regrouping.growth_after(parent.provenance.growth, sources)
    found = [
        parent.found_names[first] if not others and first not in edits.splits else ""
        for first, *others in sources
    ]
    return replace(
        model.named_after(found),
        topics=replace(model.topics, labels=labels),
        vectorizer=model.vectorizer.configured(config),
        names=parent.names if keeps_names_file else parent.names.rewritten(names),
        fingerprints=fingerprints,
        provenance=msgspec.structs.replace(
            parent.provenance, edits=records, named=named, growth=growth
        ),
        path=None,
        manifest=None,
    )
