"""The view of a model's scores on a text."""

from collections.abc import Iterator, Sequence
from typing import Annotated, NamedTuple

from topiccli.analysis.quality.evaluation import Evaluation
from topiccli.analysis.quality.repairs import repairs
from topiccli.model.model import Model
from topiccli.model.topics import Topics
from topiccli.present.captions import OF_WORDS, flag_text, full_caption, stability_meaning
from topiccli.present.table import Column, Number, Share, Table, round7
from topiccli.present.tables.edits import edit_command
from topiccli.present.view import View


class TopicScores(NamedTuple):
    topic: Number
    label: str
    share: Share
    npmi: Annotated[float, ".3f"]
    umass: Annotated[float, ".2f"]
    training_npmi: Annotated[float, ".3f"]
    exclusivity: Annotated[float, ".2f"]
    flags: list[str]
    stability: Annotated[float | None, ".2f"]


class ModelScores(NamedTuple):
    documents: int
    trained_on: int
    tokens: int
    unknown_share: float
    perplexity: float
    mean_npmi: float
    mean_umass: float
    mean_training_npmi: float
    mean_exclusivity: float


def evaluation_view(model: Model, found: Evaluation, training_text: Sequence[str]) -> View:
    """Return the scores, and the `edit` of the model and its `training_text` that they suggest."""
    assert found.perplexity is not None
    topics = model.named_topics
    records = [
        TopicScores(
            topic=topic,
            label=label,
            share=round7(topics.shares[topic]),
            npmi=round7(found.npmi[topic]),
            umass=round7(found.umass[topic]),
            training_npmi=round7(found.training_npmi[topic]),
            exclusivity=round7(found.exclusivity[topic]),
            flags=[flag_text(flag) for flag in found.flags[topic]],
            stability=topics.stability_of(topic),
        )
        for topic, label in enumerate(topics.labels)
    ]
    whole = ModelScores(
        documents=found.text.documents,
        trained_on=found.text.trained_on,
        tokens=found.text.tokens,
        unknown_share=round7(1 - found.text.known_tokens / found.text.tokens),
        perplexity=round7(found.perplexity),
        mean_npmi=round7(found.npmi.mean()),
        mean_umass=round7(found.umass.mean()),
        mean_training_npmi=round7(found.training_npmi.mean()),
        mean_exclusivity=round7(found.exclusivity.mean()),
    )
    command = edit_command(model, repairs(found.flags), training_text)

    def for_people() -> Iterator[Table]:
        yield _topics_for_people(topics, records)
        yield _overview(model, whole)
        if command:  # As a title, it is never wrapped.
            yield Table("edit", [], [], "Read the flagged topics. If you agree, this repairs them:")
            yield Table("edit", [], [], command)

    return View(
        _scores_table(topics, records),
        for_people=for_people,
        summary=whole._asdict(),
        remarks={"suggested_edit": command},
    )


def _topics_for_people(topics: Topics, records: list[TopicScores]) -> Table:
    """Return the scores with a caption for the label, and with the flags last."""
    captioned = [record._replace(label=full_caption(topics, record.topic)) for record in records]
    scores = _scores_table(topics, captioned).without("flags").headed(label="about", share=OF_WORDS)
    rows = ([*row, record.flags] for row, record in zip(scores.rows, records, strict=True))
    return Table("topics", [*scores.columns, Column("flags")], rows)


def _scores_table(topics: Topics, records: list[TopicScores]) -> Table:
    table = Table.of("topics", TopicScores, records)
    return table.without("stability") if topics.stability is None else table


def _overview(model: Model, whole: ModelScores) -> Table:
    topics = model.topics
    surprise = f"surprise at unseen words; a blind guess scores {len(topics.vocabulary):,}"
    meeting = "how often top words meet in this text, -1 to 1"
    belonging = "how far top words belong to one topic, 0 to 1"
    rows = [
        ["perplexity", f"{whole.perplexity:,.1f}", "lower", surprise],
        ["unknown words", f"{whole.unknown_share:.1%}", "lower", "tokens that could not be scored"],
        ["npmi", f"{whole.mean_npmi:.3f}", "higher", meeting],
        ["umass", f"{whole.mean_umass:.2f}", "higher", "the same on another scale, up to about 0"],
        ["training_npmi", f"{whole.mean_training_npmi:.3f}", "higher", "NPMI in the training text"],
        ["exclusivity", f"{whole.mean_exclusivity:.2f}", "higher", belonging],
    ]
    if topics.stability is not None:
        meaning = stability_meaning(model)
        rows.append(["stability", f"{topics.stability.mean():.2f}", "higher", meaning])
    columns = [Column("score"), Column("value", "s"), Column("better"), Column("meaning")]
    title = f"Documents: {whole.documents:,}. Tokens: {whole.tokens:,}."
    return Table("scores", columns, rows, title)
