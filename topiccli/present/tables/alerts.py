"""The view of what is new or unusually common in a batch of text."""

from typing import NamedTuple

from topiccli.analysis.nights.alerts import Finding, findings
from topiccli.analysis.nights.night import Night
from topiccli.corpus.documents import DocumentRow
from topiccli.present.table import Column, Table, round7
from topiccli.present.view import View

_EXAMPLE_LETTERS = 160


class Alert(NamedTuple):
    kind: str
    topic: int | None  # None for a new subject
    label: str
    documents: int
    share: float  # of the batch's documents
    expected: float  # the usual share
    words: list[str]
    example_id: str


def alerts_view(night: Night | None) -> View:
    """Return a record for each new subject and each spike. People see nothing if there is none."""
    records: list[Alert] = []
    tables = []
    for finding in findings(night) if night else []:
        assert night
        example, opening = _example(night, finding)
        record = Alert(
            kind=finding.kind,
            topic=finding.topic,
            label=finding.label,
            documents=night.documents_for(len(finding.members)),
            share=round7(len(finding.members) / len(night)),
            expected=round7(finding.usual_share),
            words=finding.words,
            example_id=example.id,
        )
        records.append(record)
        tables.append(_for_people(record, night.documents_for(len(night)), opening))
    return View(Table.of("alerts", Alert, records), for_people=lambda: tables)


def _example(night: Night, finding: Finding) -> tuple[DocumentRow, str]:
    """Return the most typical document, and its opening if the model may show text."""
    table, row = night.corpus.documents, int(night.rows[finding.members[0]])
    document = next(each for number, each in enumerate(table.rows()) if number == row)
    text = " ".join(dict(table.texts_at([row]))[row].split())
    return document, text if len(text) <= _EXAMPLE_LETTERS else f"{text[:_EXAMPLE_LETTERS]}…"


def _for_people(alert: Alert, documents: int, opening: str) -> Table:
    size = f"{alert.documents:,} of {documents:,} documents ({alert.share:.1%})"
    if alert.topic is None:
        title = f"New subject: {alert.label}, in {size}"
    else:
        title = f"Spike: #{alert.topic} {alert.label}, in {size}; usually {alert.expected:.1%}"
    example = f"{alert.example_id}: {opening}" if opening else alert.example_id
    return Table(
        alert.kind, [Column("top words"), Column("example")], [[alert.words, example]], title
    )
