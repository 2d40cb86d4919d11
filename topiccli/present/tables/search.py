"""The documents that match a query, each with the passage that does."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from topiccli.analysis.own_text import without_masks
from topiccli.analysis.search.scoring import Scored, score_documents
from topiccli.analysis.topics.ranking import TopK
from topiccli.config.loading import given_settings
from topiccli.corpus.build.narrowing import kept_of_table
from topiccli.model.model import Model
from topiccli.present.captions import caption
from topiccli.present.passages import Finder, best_passage
from topiccli.present.table import Column, Table, round7
from topiccli.present.tables.topics import check_topic
from topiccli.present.view import View
from topiccli.storage.blobs import blocks_of

TOP_MATCHES = 10


class FoundDocument(NamedTuple):
    rank: int
    id: str
    score: float
    top_topic: int | None  # None if it is empty or fits no topic
    text: str


def search_view(
    model: Model,
    query: str,
    top: int = TOP_MATCHES,
    topic: int | None = None,
    where: str | Sequence[str] = (),
) -> View:
    """Return the best matches. `topic` and `where` leave some out, and change no score."""
    check_topic(model, topic)
    is_wanted = np.ones(len(model.documents), bool)
    if conditions := given_settings(None, {"where": where})["where"]:
        is_wanted &= kept_of_table(model.documents, conditions)
    if topic is not None:
        largest = np.concatenate([block.argmax(axis=1) for block in blocks_of(model.theta)])
        is_wanted &= model.has_top_topic & (largest == topic)

    scored = score_documents(model, query)
    rows = np.flatnonzero(is_wanted & (scored.scores > 0))
    best = TopK(1, min(top, max(len(rows), 1)))
    best.add(rows, scored.scores[None, rows])
    (ranked,) = best.ranked()
    matches = _matches(model, scored, ranked)

    def for_people() -> list[Table]:
        def shown(topic: int | None) -> str:
            return "" if topic is None else f"#{topic} {caption(model.named_topics, topic)}"

        columns = [Column("rank", "d"), Column("id"), Column("score", ".2f")]
        columns += [Column("top topic"), Column("text")]
        cells = [[m.rank, m.id, m.score, shown(m.top_topic), m.text] for m in matches]
        return [Table("documents", columns, cells)]

    return View(Table.of("documents", FoundDocument, matches), for_people=for_people)


def _matches(model: Model, scored: Scored, ranked: list[tuple[int, float]]) -> list[FoundDocument]:
    table = model.documents
    rows = {row for row, _ in ranked}
    ids = {row: name for row, name in enumerate(table.ids()) if row in rows}
    weights = scored.words.weights if scored.words else {}
    finder = Finder(weights, scored.words.spellings if scored.words else {}, shortest=1)

    def passage(text: str) -> str:
        marks = finder.marks(scored.query.reading.plain(without_masks(text)))
        start, stop = best_passage(text, marks, weights)
        before = "…" if start else ""
        after = "…" if stop < len(text) else ""
        return f"{before}{' '.join(text[start:stop].split())}{after}"

    passages = {row: passage(text) for row, text in table.texts_at(rows)}
    return [
        FoundDocument(
            rank=rank,
            id=ids[row],
            score=round7(score),
            top_topic=int(model.theta[row].argmax()) if model.has_top_topic[row] else None,
            text=passages[row],
        )
        for rank, (row, score) in enumerate(ranked, 1)
    ]
