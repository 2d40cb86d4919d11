"""What there is to tell of a night, in words that people can read."""

from typing import Literal, NamedTuple

import numpy as np

from topiccli.analysis.nights.history import History
from topiccli.analysis.nights.night import Night
from topiccli.analysis.nights.spikes import spikes
from topiccli.analysis.nights.subjects import Subject, new_subjects
from topiccli.analysis.topics.top_words import TOP_WORDS, shown_words
from topiccli.model.naming.choice import find_names
from topiccli.model.naming.key_words import key_words
from topiccli.model.regrouping import posterior_phi
from topiccli.model.topics import Topics


class Finding(NamedTuple):
    kind: Literal["new", "spike"]
    topic: int | None  # None for a new subject
    label: str
    words: list[str]
    members: np.ndarray  # as places in the night, the most typical first
    usual_share: float


class _Description(NamedTuple):
    name: str
    words: list[str]


def findings(night: Night) -> list[Finding]:
    """Return the new subjects, and then the spikes among the other documents."""
    history = History(night.model)
    subjects = new_subjects(night, history)
    is_explained = np.zeros(len(night), bool)
    found = []
    for subject, description in zip(subjects, _descriptions(night, subjects), strict=True):
        is_explained[subject.members] = True
        found.append(Finding("new", None, description.name, description.words, subject.members, 0))
    for topic, members, usual_share in spikes(night, history, is_explained):
        topics = night.model.named_topics
        words = shown_words(topics, topic, TOP_WORDS)
        found.append(Finding("spike", topic, topics.labels[topic], words, members, usual_share))
    return found


def _descriptions(night: Night, subjects: list[Subject]) -> list[_Description]:
    """Return a name and key words for each subject, as if it were a topic beside all other text."""
    if not subjects:
        return []
    model, corpus = night.model, night.corpus
    by_word = np.array([night.counts.take(each.members).word_totals() for each in subjects])
    earlier = np.where(night.columns >= 0, model.vectorizer.term_frequencies[night.columns], 0)
    tokens = night.counts.word_totals() + earlier
    vectorizer = corpus.vectorizer.recounted(tokens, corpus.vectorizer.document_frequencies)
    by_word = np.vstack([by_word, tokens - by_word.sum(axis=0)])
    mass = by_word.sum(axis=1).astype(np.float64)
    topics = Topics(
        vocabulary=vectorizer.words,
        phi=posterior_phi(by_word, None),
        alpha=None,
        beta=None,
        mass=mass,
        shares=mass / mass.sum(),
        labels=[""] * len(by_word),
    )

    theta = np.zeros((len(corpus.documents), len(topics)), np.float32)
    theta[:, -1] = 1
    for number, subject in enumerate(subjects):
        rows = night.rows[subject.members]
        theta[rows, number] = np.linspace(1, 0.5, len(rows))
        theta[rows, -1] = 0
    taken = [*topics.labels, *model.named_topics.labels]
    names = find_names(topics, vectorizer, corpus.documents, theta, (), taken)
    descriptions = []
    for number, name in enumerate(names[:-1]):
        columns = list(key_words(topics, number, vectorizer))[:TOP_WORDS]
        words = [vectorizer.words[column] for column in columns]
        descriptions.append(_Description(name or " ".join(words[:3]), words))
    return descriptions
