"""A model's θ and φ in the layouts of other tools, written a block of rows at a time."""

import logging
import math
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from topiccli.analysis.topics.top_words import top_spellings, word_ranking
from topiccli.model.model import Model
from topiccli.model.topics import Topics
from topiccli.present.table import AnyColumn, Column, Row, Table, Vector
from topiccli.present.tables.inferred import theta_column
from topiccli.present.tables.topics import FILE_WORDS, listing
from topiccli.present.vectors import vector_texts, vector_values
from topiccli.present.view import View
from topiccli.present.writers.text import delimited, one_line
from topiccli.storage.blobs import blocks_of, npy_header
from topiccli.storage.csv_text import guard

log = logging.getLogger(__name__)

PYLDAVIS = "pyldavis.npz"
WORKBOOK = "tables.xlsx"


def write_csv(model: Model, topics: Topics, files: list[Path]) -> None:
    """Write θ with a row a document, φ with a row a word, and the topics."""
    names = theta_column(topics).names
    tables = [_theta_table(model, names), _phi_table(topics, names), _topics_table(topics)]
    _write_tables(files, tables)


def write_excel(model: Model, topics: Topics, files: list[Path]) -> None:
    """Write the same with labels in the header, and the byte-order mark that Excel needs."""
    from topiccli.present.writers.workbook import MAX_COLUMNS, MAX_ROWS

    names = _labelled_names(topics)
    theta = _theta_table(model, names)
    _write_tables(files, [theta, _phi_table(topics, names), _topics_table(topics)], "utf-8-sig")
    rows = max(len(model.theta), len(topics.vocabulary)) + 1
    if rows > MAX_ROWS or len(theta.header()) > MAX_COLUMNS:
        log.warning("Excel will not show it all: it stops at 1,048,576 rows and 16,384 columns.")


def write_xlsx(model: Model, topics: Topics, files: list[Path]) -> None:
    """Write the same as the sheets of one workbook, the topics first."""
    from topiccli.present.writers.workbook import write_workbook

    names = _labelled_names(topics)
    tables = [_topics_table(topics), _theta_table(model, names), _phi_table(topics, names)]
    (path,) = files
    with path.open("wb") as file:
        write_workbook(tables, file)


def write_long(model: Model, topics: Topics, files: list[Path]) -> None:
    """Write θ with a row for each document and topic, and φ with one for each topic and word."""

    def theta_rows() -> Iterator[Row]:
        column = theta_column(topics)
        table = model.documents
        documents = zip(table.ids(), table.tokens.tolist(), _fits(model), strict=True)
        for block in _theta_blocks(model):
            for shares in vector_values(column, block):
                name, tokens, fit = next(documents)
                for topic, label in enumerate(topics.labels):
                    yield name, tokens, topic, label, shares[topic], fit

    phi_rows = (
        (topic, label, word, probability)
        for topic, label in enumerate(topics.labels)
        for word, probability in zip(topics.vocabulary, topics.phi[topic].tolist(), strict=True)
    )
    of_topic = [Column("topic"), Column("label")]
    share = Column("share", written_spec=".8f")
    probability = Column("probability", written_spec=".7g")
    of_document = [Column("id"), Column("tokens")]
    tables = [
        Table("theta", [*of_document, *of_topic, share, Column("fit")], theta_rows()),
        Table("phi", [*of_topic, Column("word"), probability], phi_rows),
        _topics_table(topics),
    ]
    _write_tables(files, tables)


def write_pyldavis(model: Model, topics: Topics, files: list[Path]) -> None:
    """Write an `.npz` file whose keys are the arguments of `pyLDAvis.prepare`."""
    arrays = {
        "topic_term_dists": topics.phi,
        "doc_topic_dists": model.theta,
        "doc_lengths": model.documents.tokens,
        "vocab": np.array(topics.vocabulary),
        "term_frequency": model.vectorizer.term_frequencies,
    }
    (path,) = files
    with zipfile.ZipFile(path, "w") as archive:
        for name, array in arrays.items():
            # pyLDAvis cannot put float32 into its JSON.
            dtype = np.dtype(np.float64) if array.dtype.kind == "f" else array.dtype
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                file.write(npy_header(dtype, array.shape))
                file.writelines(block.astype(dtype).tobytes() for block in blocks_of(array))


def write_mallet(model: Model, topics: Topics, files: list[Path]) -> None:
    """Write what `--output-topic-keys` and `--output-doc-topics` do. PLSA has an alpha of 0.

    The layout has no blank cell, so an empty document has the prior mean, as in MALLET's own.
    """
    keys_file, documents_file = files
    alpha = np.zeros(len(topics)) if topics.alpha is None else topics.alpha

    def key_lines() -> Iterator[str]:
        for topic, prior in enumerate(alpha):
            words = ("_".join(word.split()) for word in top_spellings(topics, topic, FILE_WORDS))
            yield f"{topic}\t{prior:.5f}\t{' '.join(words)} \n"

    def document_lines() -> Iterator[str]:
        column = theta_column(topics)
        tabs = ["\t"] * len(topics)
        blocks = (vector_texts(column, list(block), tabs, "") for block in blocks_of(model.theta))
        documents = zip(model.documents.ids(), chain.from_iterable(blocks), strict=True)
        for number, (name, shares) in enumerate(documents):
            yield f"{number}\t{guard(one_line(name))}{shares}\n"

    _write(keys_file, key_lines())
    _write(documents_file, document_lines())


_TABLES = ["theta.csv", "phi.csv", "topics.csv"]
WRITERS: dict[str, tuple[Callable[[Model, Topics, list[Path]], None], list[str]]] = {
    "csv": (write_csv, _TABLES),
    "long": (write_long, _TABLES),
    "excel": (write_excel, _TABLES),
    "xlsx": (write_xlsx, [WORKBOOK]),
    "pyldavis": (write_pyldavis, [PYLDAVIS]),
    "mallet": (write_mallet, ["topic-keys.txt", "doc-topics.txt"]),
}
"""By format: its writer, and the names of the files that it writes."""


def _labelled_names(topics: Topics) -> list[str]:
    pairs = zip(theta_column(topics).names, topics.given_labels, strict=True)
    return [f"{name} {label}" if label else name for name, label in pairs]


def _theta_blocks(model: Model) -> Iterator[list[np.ndarray | None]]:
    """Yield the rows of θ a block at a time, with None for a document that has no shares."""
    start = 0
    for block in blocks_of(model.theta):
        has_shares = model.has_shares[start : start + len(block)].tolist()
        yield [row if has else None for row, has in zip(block, has_shares, strict=True)]
        start += len(block)


def _fits(model: Model) -> Iterator[float | None]:
    """Yield each document's fit, or None where it was never measured."""
    return (None if math.isnan(fit) else float(fit) for fit in model.fit)


def _theta_table(model: Model, names: Sequence[str]) -> Table:
    metadata = [Column(name, is_metadata=True) for name in model.documents.metadata_columns]
    columns: list[AnyColumn] = [Column("id"), Column("tokens"), *metadata]
    columns += [Vector(names, sums_to_one=True), Column("fit")]
    theta = chain.from_iterable(_theta_blocks(model))
    documents = zip(
        model.documents.rows(), model.documents.tokens, theta, _fits(model), strict=True
    )
    rows = (
        [row.id, int(tokens), *row.metadata, shares, fit] for row, tokens, shares, fit in documents
    )
    return View(Table("theta", columns, rows)).flat()


def _phi_table(topics: Topics, names: Sequence[str]) -> Table:
    """Return φ with a row a word, since no spreadsheet has a column for every word."""
    by_word = chain.from_iterable(blocks_of(topics.phi.T))
    rows = zip(topics.vocabulary, by_word, strict=True)
    return Table("phi", [Column("word"), Vector(names, sums_to_one=False)], rows)


def _topics_table(topics: Topics) -> Table:
    return listing(topics, FILE_WORDS, word_ranking(topics), wide=True).flat()


def _write_tables(files: list[Path], tables: list[Table], encoding: str = "utf-8") -> None:
    for file, table in zip(files, tables, strict=True):
        _write(file, delimited(table), encoding)


def _write(path: Path, lines: Iterable[str], encoding: str = "utf-8") -> None:
    with path.open("w", encoding=encoding, newline="") as file:
        file.writelines(lines)
