"""A parent with room for more topics: empty ones at the end, which the next fit then fills."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from topiccli.analysis.nights.history import History
from topiccli.analysis.nights.night import NO_TOPIC, Night
from topiccli.analysis.nights.subjects import Subject
from topiccli.engines.embedding.discriminant import Discriminant
from topiccli.engines.priors import LOWEST_PRIOR
from topiccli.model.codes import Codes
from topiccli.model.embedding import write_discriminant
from topiccli.model.model import Model
from topiccli.model.regrouping import LEAST_COUNT, alpha_setting_for, posterior_phi
from topiccli.model.topics import Topics
from topiccli.storage.blobs import Draft, blocks_of
from topiccli.storage.layout import FIT_CENTRES, FOUND_NAMES, THEMES, THETA, Axis, running_along


def with_room(night: Night, history: History, subjects: Sequence[Subject], draft: Draft) -> Model:
    """Return the night's model with an empty topic for each subject. Its documents have none of it.

    It has only what a fit takes from its parent, and cannot be saved.
    """
    model, added = night.model, len(subjects)
    results = Draft(draft.folder, model.results.without(running_along(Axis.TOPICS)))
    blocks = blocks_of(model.theta)
    results.write_array(THETA, (_widened(block, added, LEAST_COUNT) for block in blocks))
    results.write_records(FOUND_NAMES, [*model.found_names, *[""] * added])
    if prevalence := model.prevalence:
        prevalence._replace(coefficients=_widened(prevalence.coefficients, added)).write(results)
    if codes := model.codes:
        Codes(codes.names, _widened(codes.topics, added), _widened(codes.bias, added)).write(
            results
        )
    if model.themes is not None:
        results.write_array(THEMES, _themes(night, subjects, model.themes))
    if evidence := model.judge.vector_evidence:
        results.write_array(FIT_CENTRES, np.pad(evidence.centres, ((0, added), (0, 0))))
    if model.discriminant and night.vectors is not None:
        write_discriminant(_discriminant(night, history, subjects), results)

    topics = _topics(night, subjects)
    alpha = alpha_setting_for(model.config.model.alpha, len(topics))
    config = model.config.changed({"topics": len(topics), "alpha": alpha})
    vectorizer = model.vectorizer.configured(config)
    return replace(model, topics=topics, vectorizer=vectorizer, results=results.files, finer=None)


def _widened(table: np.ndarray, added: int, value: float = 0) -> np.ndarray:
    """Return the table with more entries along its last axis."""
    return np.pad(table, [*[(0, 0)] * (table.ndim - 1), (0, added)], constant_values=value)


def _topics(night: Night, subjects: Sequence[Subject]) -> Topics:
    """Return the model's topics and the empty ones. A learned α goes by the share of documents."""
    old, added = night.model.topics, len(subjects)
    alpha = old.alpha
    if alpha is not None and night.model.config.model.fixed_priors:
        alpha = _widened(alpha, added, alpha.min())
    elif alpha is not None:
        sizes = np.array([night.documents_for(len(each.members)) for each in subjects])
        shares = sizes / (len(night.model.documents) + night.documents_for(len(night)))
        alpha = np.append(alpha, np.maximum(alpha.sum() * shares, LOWEST_PRIOR))
    return replace(
        old,
        phi=np.vstack([old.phi, posterior_phi(np.zeros((added, len(old.vocabulary))), old.beta)]),
        alpha=alpha,
        mass=_widened(old.mass, added),
        shares=_widened(old.shares, added),
        labels=[*old.labels, *[""] * added],
        stability=None if old.stability is None else _widened(old.stability, added),
    )


def _themes(night: Night, subjects: Sequence[Subject], themes: np.ndarray) -> np.ndarray:
    """Return each topic's theme. A subject joins one that most of its documents fit, or is one."""
    result = themes.tolist()
    for subject in subjects:
        topics = night.top_topics[subject.members]
        sizes = np.bincount(themes[topics[topics != NO_TOPIC]], minlength=1)
        result.append(int(sizes.argmax()) if 2 * sizes.max() > len(topics) else max(result) + 1)
    return np.array(result, np.int64)


def _discriminant(night: Night, history: History, subjects: Sequence[Subject]) -> Discriminant:
    """Return the model's discriminant, learned again with a class for each subject."""
    model = night.model
    old, own_vectors = model.discriminant, model.documents.vectors
    assert old and own_vectors is not None and night.vectors is not None
    vectors = np.concatenate([night.vectors, own_vectors[history.sample]])
    classes = old.scores(vectors).argmax(axis=1)
    for number, subject in enumerate(subjects):
        classes[subject.members] = len(old.topics) + number
    has_vector = vectors.any(axis=1)
    learned = Discriminant.fit(vectors[has_vector], classes[has_vector])
    topics = np.append(old.topics, len(model.topics) + np.arange(len(subjects)))
    return learned._replace(topics=topics[learned.topics])
