"""The files that a folder holds for people: its config, and its lists as CSV."""

from collections.abc import Iterable, Sequence
from itertools import islice

from topiccli.config.loading import dump_config
from topiccli.corpus.documents import DocumentTable, SkipRecord
from topiccli.corpus.removals import RemovedWord
from topiccli.corpus.vectorizer import Vectorizer
from topiccli.storage.blobs import Draft
from topiccli.storage.csv_text import csv_lines, csv_row
from topiccli.storage.layout import CONFIG_YAML, DOCUMENTS_CSV, REMOVED_CSV, SKIPPED_CSV

_ROWS_AT_ONCE = 2**12


def write_listings(
    vectorizer: Vectorizer, documents: DocumentTable, sections: Iterable[str], draft: Draft
) -> None:
    """Write the files that a store and a model both have. `sections` are those of the config."""
    with draft.text(CONFIG_YAML) as file:
        file.write(dump_config(vectorizer.config, sections))
    _write_csv(draft, DOCUMENTS_CSV, documents.columns, documents.cells())
    _write_csv(draft, SKIPPED_CSV, SkipRecord._fields, documents.skipped())
    removed = ((word, reason, str(number)) for word, reason, number in vectorizer.removed())
    _write_csv(draft, REMOVED_CSV, RemovedWord._fields, removed)


def _write_csv(
    draft: Draft, name: str, header: Sequence[str], rows: Iterable[Sequence[str]]
) -> None:
    remaining = iter(rows)
    with draft.text(name) as file:
        file.write(csv_row(header) + "\n")
        while block := list(islice(remaining, _ROWS_AT_ONCE)):
            columns = map(list, zip(*block, strict=True))
            file.write("".join(csv_lines(columns)))
