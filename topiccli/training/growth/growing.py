"""From a request to one with a topic for each new subject, and the record that its model keeps."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs

from topiccli.analysis.nights.history import History, days_of
from topiccli.analysis.nights.night import Night, read_night
from topiccli.analysis.nights.subjects import Subject, new_subjects
from topiccli.analysis.topics.top_words import shown_words
from topiccli.corpus.corpus import Corpus
from topiccli.kernels.randomness import key_of, shuffled
from topiccli.messages import counted, option
from topiccli.model.model import Model
from topiccli.model.provenance import Growth
from topiccli.model.regrouping import alpha_setting_for
from topiccli.training.coding.examples import code_column
from topiccli.training.growth.room import with_room
from topiccli.training.priors.seeds import seed_anchors
from topiccli.training.request import AddedTopic, Request
from topiccli.training.resources import Resources

log = logging.getLogger(__name__)

_SEARCHES = 5
"""An added topic's stability is measured in so many searches, each without a part of the night."""
_WORDS_SHOWN = 6


def growing(request: Request, corpus: Corpus, resources: Resources) -> Request:
    """Return the request with more topics, if the corpus's new text has new subjects."""
    parent, most = request.parent, request.config.training.new_topics
    if parent is None or most == 0:
        return request
    night = read_night(parent, corpus, resources.threads)
    if night is None:
        return request
    history = History(parent)
    subjects = _unclaimed(new_subjects(night, history), night, request)
    if most and len(subjects) > most:
        left = counted(len(subjects) - most, "new subject")
        log.info("%s leaves %s without a topic.", option("new_topics", most), left)
    subjects = subjects[:most]
    if not subjects:
        return request

    roomy = with_room(night, history, subjects, resources.draft("room"))
    numbers = range(len(parent.topics), len(roomy.topics))
    days = days_of(corpus.documents, night.rows)
    growth = Growth(
        parent=parent.fingerprint,
        topics=len(parent.topics),
        added=tuple(numbers),
        date=days.values[-1] if days else None,
        edits=len(parent.provenance.edits),
        documents=len(parent.documents),
        new_documents=night.documents_for(len(night)),
    )
    provenance = structs.replace(parent.provenance, growth=(*parent.provenance.growth, growth))
    is_learned = corpus.documents.is_learned
    rows = [np.sort(night.rows[subject.members]) for subject in subjects]
    added = [
        AddedTopic(topic, own[is_learned[own]], night.documents_for(len(own)), stability)
        for topic, own, stability in zip(
            numbers, rows, _stability(subjects, night, history), strict=True
        )
    ]
    alpha = alpha_setting_for(request.config.model.alpha, len(roomy.topics))
    return replace(
        request,
        config=request.config.changed({"topics": len(roomy.topics), "alpha": alpha}),
        parent=replace(roomy, provenance=provenance),
        added=tuple(added),
    )


def report_added(request: Request, model: Model) -> None:
    for added in request.added:
        log.info(
            "Added topic %d for a new subject in %s: %s (%s).",
            added.topic,
            counted(added.documents, "document"),
            model.named_topics.labels[added.topic],
            ", ".join(shown_words(model.topics, added.topic, _WORDS_SHOWN)),
        )


def _unclaimed(subjects: list[Subject], night: Night, request: Request) -> list[Subject]:
    """Return the subjects, less those that codes or seed words mostly give a topic already."""
    if not subjects:
        return []
    is_claimed = np.zeros(len(night), bool)
    if request.is_coded:
        values, places = code_column(request, night.corpus)
        is_claimed = np.array([*map(bool, values), False])[places[night.rows]]
    elif request.config.model.seed_words:
        is_claimed = seed_anchors(request, night.corpus)[night.rows] >= 0
    return [subject for subject in subjects if is_claimed[subject.members].mean() <= 0.5]


def _stability(subjects: Sequence[Subject], night: Night, history: History) -> list[float]:
    """Return how far each subject comes back in parts of the night: the mean Jaccard index."""
    order = shuffled(key_of(0, "growth"), len(night), np.arange(len(night))).astype(np.int64)
    sums = np.zeros(len(subjects))
    for left_out in np.array_split(order, _SEARCHES):
        places = np.setdiff1d(order, left_out)
        found = [places[each.members] for each in new_subjects(night.only(places), history)]
        for number, subject in enumerate(subjects):
            own = np.intersect1d(subject.members, places)
            overlaps = (
                len(np.intersect1d(own, each)) / len(np.union1d(own, each)) for each in found
            )
            sums[number] += max(overlaps, default=0)
    return (sums / _SEARCHES).tolist()
