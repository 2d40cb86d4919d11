"""Views of topics: all of them, one in depth, and those of one word."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated, NamedTuple

from topiccli.analysis.quality.diagnostics import unsound_notes, unsound_topics
from topiccli.analysis.topics.matching import nearest_topics
from topiccli.analysis.topics.top_documents import TopDocument, top_documents
from topiccli.analysis.topics.top_words import (
    TOP_WORDS,
    Ranking,
    by_language,
    rank_of_word,
    shown_words,
    top_spellings,
    topics_of_word,
    with_plurals,
    word_ranking,
)
from topiccli.errors import InputError
from topiccli.messages import option
from topiccli.model.model import Model
from topiccli.model.themes import theme_of_each_topic
from topiccli.model.topics import Topics
from topiccli.present.captions import EMPTY, OF_WORDS, description, marked_topics, stability_meaning
from topiccli.present.table import Column, Count, Number, Row, Share, Table, bars, round7
from topiccli.present.tables.themes import with_themes_shown
from topiccli.present.view import View
from topiccli.present.writers.text import delimited, markdown
from topiccli.storage.layout import TOPICS_CSV, TOPICS_MARKDOWN

FILE_WORDS = 20
"""How many of a topic's words a saved or exported list has."""

_DETAIL_WORDS = 15
_DETAIL_DOCUMENTS = 5
_NEAREST_TOPICS = 3
_REMINDER_WORDS = 6


Words = list[str] | tuple[str, ...]
"""Some words, or a line of them for each language."""


class TopWord(NamedTuple):
    word: str
    probability: float


class TopicWords(NamedTuple):
    id: int
    label: str
    share: float
    words: list[TopWord]


class TopicRow(NamedTuple):
    topic: Number
    label: str
    share: Share
    words: Words


class NearTopic(NamedTuple):
    id: int
    similarity: float
    label: str


class TopicDetail(NamedTuple):
    id: int
    label: str
    share: float
    words: list[TopWord]
    documents: list[TopDocument]
    nearest: list[NearTopic]
    stability: float | None


class UnsoundTopic(NamedTuple):
    topic: Number
    label: str
    flag: str
    stability: float | None


class TopicOfWord(NamedTuple):
    topic: Number
    label: str
    share: Share  # p(k|w)
    probability: Annotated[float, ".2%"]  # φ[k,w]
    rank: Count  # of the word in the topic
    words: list[str]


def check_topic(model: Model, topic: int | None) -> None:
    if topic is not None and not 0 <= topic < len(model.topics):
        last = len(model.topics) - 1
        raise InputError(f"{option('topic', topic)}: {model.name} has topics 0 to {last}.")


def topics_view(
    model: Model,
    top: int = TOP_WORDS,
    relevance: float = 1.0,
    rank: str = "probability",
    wide: bool = False,
) -> View:
    """Return every topic with its top words. If `wide`, the words come without probabilities."""
    topics = model.named_topics
    ranking = word_ranking(topics, rank, relevance)
    marked = listing(marked_topics(model), top, ranking)
    view = replace(listing(topics, top, ranking, wide), for_people=marked.for_people)
    themes = theme_of_each_topic(model)
    return with_themes_shown(view, themes) if themes else view


def unsound_view(model: Model) -> View:
    """Return the topics not to build on."""
    topics = model.named_topics
    records = (
        UnsoundTopic(topic, topics.labels[topic], kind, topics.stability_of(topic))
        for topic, kind in unsound_topics(model).items()
    )
    return View(Table.of("topics", UnsoundTopic, records))


def listing(topics: Topics, top: int, ranking: Ranking, wide: bool = False) -> View:
    def records() -> Iterator[TopicWords]:
        for topic, label in enumerate(topics.labels):
            words = _top_words(topics, topic, ranking(topic, top))
            yield TopicWords(id=topic, label=label, share=round7(topics.shares[topic]), words=words)

    def rows(words_of: Callable[[int], Words]) -> Table:
        found = (
            TopicRow(topic, label, share=round7(topics.shares[topic]), words=words_of(topic))
            for topic, label in enumerate(topics.labels)
        )
        return Table.of("topics", TopicRow, found)

    def all_words(topic: int) -> list[str]:
        return [topics.vocabulary[column] for column in ranking(topic, top)]

    def for_people() -> list[Table]:
        table = rows(lambda topic: _words_for_people(topics, topic, top, ranking) or [EMPTY])
        return [table.headed(label="name", share=OF_WORDS, words="top words")]

    return View(
        rows(all_words) if wide else Table.of("topics", TopicWords, records()),
        for_people=for_people,
        flat_names={"id": "topic"},
    )


def write_topic_files(folder: Path, topics: Topics) -> None:
    """Write the lists of top words that a model's folder holds."""
    view = listing(topics, FILE_WORDS, word_ranking(topics))
    (for_people,) = view.tables_for_people()
    texts = {TOPICS_MARKDOWN: markdown(for_people), TOPICS_CSV: delimited(view.flat())}
    for name, text in texts.items():
        with (folder / name).open("w", encoding="utf-8", newline="") as file:
            file.writelines(text)


def topic_view(
    model: Model,
    topic: int,
    top: int | None = None,
    relevance: float = 1.0,
    rank: str = "probability",
) -> View:
    """Return one topic's words, top documents and nearest topics."""
    check_topic(model, topic)
    topics = model.named_topics
    words = word_ranking(topics, rank, relevance)(topic, top or _DETAIL_WORDS)
    (documents,) = top_documents(model, [topic], top or _DETAIL_DOCUMENTS)
    matches = nearest_topics(topics, topic, _NEAREST_TOPICS) if words else []
    detail = TopicDetail(
        id=topic,
        label=topics.labels[topic],
        share=round7(topics.shares[topic]),
        words=_top_words(topics, topic, words),
        documents=[found._replace(share=round7(found.share)) for found in documents],
        nearest=[
            NearTopic(id=match.b, similarity=round7(match.similarity), label=topics.labels[match.b])
            for match in matches
        ],
        stability=topics.stability_of(topic),
    )
    table = Table.of("topics", TopicDetail, [detail])
    return View(
        table.without("stability") if detail.stability is None else table,
        for_people=lambda: _detail_for_people(model, detail, words),
        flat_names={"id": "topic"},
        not_in_flat=["share"],
    )


def word_view(model: Model, word: str, top: int = TOP_WORDS) -> View:
    """Return the topics that drew a word, the one with most of its tokens first."""
    topics = model.named_topics
    column = model.vectorizer.find(word, model.name)
    records = [
        TopicOfWord(
            topic=topic,
            label=topics.labels[topic],
            share=round7(share),
            probability=round7(topics.phi[topic, column]),
            rank=rank_of_word(topics, topic, column),
            words=top_spellings(topics, topic, _REMINDER_WORDS),
        )
        for topic, share in topics_of_word(topics, column)[:top]
    ]
    title = f"The topics that share the word {topics.vocabulary[column]}"
    table = Table.of("topics", TopicOfWord, records, title)
    shown = (
        each._replace(words=shown_words(topics, each.topic, _REMINDER_WORDS)) for each in records
    )
    headed = table._replace(rows=shown).headed(
        label="name", share="share of its uses", words="top words"
    )
    return View(table, for_people=lambda: [headed])


def _words_for_people(topics: Topics, topic: int, top: int, ranking: Ranking) -> Words:
    if not topics.languages:
        return shown_words(topics, topic, top, ranking)
    groups = by_language(topics, ranking(topic, top * len(topics.languages)))
    return tuple(
        f"{code}: {', '.join(topics.vocabulary[column] for column in columns[:top])}"
        for code, columns in groups.items()
    )


def _top_words(topics: Topics, topic: int, columns: Iterable[int]) -> list[TopWord]:
    phi = topics.phi[topic]
    return [TopWord(word=topics.vocabulary[at], probability=round7(phi[at])) for at in columns]


def _detail_for_people(model: Model, detail: TopicDetail, words: list[int]) -> Iterator[Table]:
    topics = marked_topics(model)
    name = f"Topic {detail.id}, {detail.label}" if detail.label else f"Topic {detail.id}"
    title = f"{name}: {detail.share:.1%} of all words"
    if not detail.words:
        yield Table("words", [], [], f"{title} {EMPTY}")
        return
    if detail.stability is not None:
        title += f"; stability {detail.stability:.2f}"
        if model.provenance.is_stability_by_words:
            title += f" ({stability_meaning(model)})"
    families = with_plurals(topics.vocabulary, words)
    spellings = [[topics.vocabulary[word] for word in family] for family in families]
    chances = [float(topics.phi[detail.id, family].sum()) for family in families]
    rows: list[Row] = list(zip(spellings, chances, bars(chances), strict=True))
    yield Table("words", [Column("word"), Column("probability", ".2%"), Column("")], rows, title)
    yield from (Table("note", [], [], note) for note in unsound_notes(model, [detail.id]))

    if detail.documents:
        columns = [Column("id"), Column("share of its words", ".0%"), Column("excerpt")]
        rows = [[found.id, found.share, found.excerpt] for found in detail.documents]
        table = Table("documents", columns, rows, "Top documents")
        has_excerpts = any(found.excerpt for found in detail.documents)
        yield table if has_excerpts else table.without("excerpt")

    if detail.nearest:
        columns = [Column("topic", "d"), Column("cosine", ".2f"), Column("words")]
        rows = [
            [near.id, near.similarity, description(topics, near.id, _REMINDER_WORDS)]
            for near in detail.nearest
        ]
        yield Table("nearest", columns, rows, "Nearest topics")
