"""A model's θ and φ in the layouts of other tools, written a block of rows at a time."""

import logging
import zipfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from topiccli.analysis.topics.top_words import top_spellings
from topiccli.model.model import Model
from topiccli.model.topics import Topics
from topiccli.present.table import Column, Shares, Table, as_shares, round7
from topiccli.present.tables.topics import FILE_WORDS
from topiccli.present.writers.text import one_line, table_text
from topiccli.storage.blobs import blocks_of
from topiccli.storage.csv_text import guard

log = logging.getLogger(__name__)

PYLDAVIS, WORKBOOK = "pyldavis.npz", "tables.xlsx"
_EXCEL_ROWS, _EXCEL_COLUMNS = 2**20, 2**14


def write_csv(model: Model, topics: Topics, files: list[Path]) -> None:
    names = [f"topic_{topic}" for topic in range(len(topics))]
    _write_tables(files, _wide_tables(model, topics, names))


def write_excel(model: Model, topics: Topics, files: list[Path]) -> None:
    """The wide tables, with names in the header and the byte-order mark that Excel needs."""
    _write_tables(files, _wide_tables(model, topics, _named(topics)), "utf-8-sig")
    rows = max(len(model.theta), len(topics.vocabulary)) + 1
    if rows > _EXCEL_ROWS or len(model.documents.columns) + len(topics) > _EXCEL_COLUMNS:
        log.warning("Excel will not show it all: it stops at 1,048,576 rows and 16,384 columns.")


def write_xlsx(model: Model, topics: Topics, files: list[Path]) -> None:
    """The same as the sheets of one workbook, the topics first."""
    from topiccli.present.writers.workbook import write_workbook

    theta, phi, listing = _wide_tables(model, topics, _named(topics))
    own = range(2, len(model.documents.columns))
    columns = [each._replace(is_metadata=at in own) for at, each in enumerate(theta.columns)]
    rows = ([name, int(tokens), *rest] for name, tokens, *rest in theta.rows)
    with files[0].open("wb") as file:
        write_workbook([listing, Table("theta", columns, rows), phi], file)


def _named(topics: Topics) -> list[str]:
    return [f"topic_{k}" + (label and f" {label}") for k, label in enumerate(topics.labels)]


def write_long(model: Model, topics: Topics, files: list[Path]) -> None:
    theta = (
        (row[0], row[1], topic, label, Shares(share))
        for row, shares in _documents(model)
        for topic, (label, share) in enumerate(zip(topics.labels, shares.split(","), strict=True))
    )
    phi = (
        (topic, label, word, Shares(f"{probability:.7g}"))
        for topic, label in enumerate(topics.labels)
        for word, probability in zip(topics.vocabulary, topics.phi[topic].tolist(), strict=True)
    )
    tables = [
        _table("theta", ["id", "tokens", "topic", "label", "share"], theta),
        _table("phi", ["topic", "label", "word", "probability"], phi),
        _topic_table(topics),
    ]
    _write_tables(files, tables)


def write_pyldavis(model: Model, topics: Topics, files: list[Path]) -> None:
    """An `.npz` file whose keys are the arguments of `pyLDAvis.prepare`."""
    arrays = {
        "topic_term_dists": topics.phi,
        "doc_topic_dists": model.theta,
        "doc_lengths": model.documents.tokens,
        "vocab": np.array(topics.vocabulary),
        "term_frequency": model.vectorizer.frequencies[:, 0],
    }
    with zipfile.ZipFile(files[0], "w") as archive:
        for name, array in arrays.items():
            # pyLDAvis cannot put float32 into its JSON.
            dtype = np.dtype(np.float64) if array.dtype.kind == "f" else array.dtype
            header = {"descr": dtype.str, "fortran_order": False, "shape": array.shape}
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                np.lib.format.write_array_header_1_0(file, header)
                file.writelines(block.astype(dtype).tobytes() for block in blocks_of(array))


def write_mallet(model: Model, topics: Topics, files: list[Path]) -> None:
    """As `--output-topic-keys` and `--output-doc-topics` write. PLSA has an alpha of 0."""
    alpha = np.zeros(len(topics)) if topics.alpha is None else topics.alpha
    keys = (
        f"{topic}\t{prior:.5f}\t{_spaced(top_spellings(topics, topic, FILE_WORDS))} \n"
        for topic, prior in enumerate(alpha)
    )
    _write(files[0], keys)
    rows = (
        "\t".join([str(number), guard(one_line(row[0])), shares.replace(",", "\t")]) + "\n"
        for number, (row, shares) in enumerate(_documents(model))
    )
    _write(files[1], rows)


def _spaced(words: list[str]) -> str:
    return " ".join("_".join(word.split()) for word in words)


_TABLES = ["theta.csv", "phi.csv", "topics.csv"]
WRITERS: dict[str, tuple[Callable[[Model, Topics, list[Path]], None], list[str]]] = {
    "csv": (write_csv, _TABLES),
    "long": (write_long, _TABLES),
    "excel": (write_excel, _TABLES),
    "xlsx": (write_xlsx, [WORKBOOK]),
    "pyldavis": (write_pyldavis, [PYLDAVIS]),
    "mallet": (write_mallet, ["topic-keys.txt", "doc-topics.txt"]),
}


def _wide_tables(model: Model, topics: Topics, names: list[str]) -> list[Table]:
    """A column a topic. φ has a row a word, since no spreadsheet has a column for every word."""
    template = ",".join(["%.7g"] * len(topics))
    by_word = (row for block in blocks_of(topics.phi.T) for row in block.tolist())
    phi = zip(topics.vocabulary, (Shares(template % tuple(row)) for row in by_word), strict=True)
    theta = ([*row, shares] for row, shares in _documents(model))
    return [
        _table("theta", [*model.documents.columns, *names], theta),
        _table("phi", ["word", *names], phi),
        _topic_table(topics),
    ]


def _topic_table(topics: Topics) -> Table:
    rows = (
        (topic, label, round7(topics.shares[topic]), top_spellings(topics, topic, FILE_WORDS))
        for topic, label in enumerate(topics.labels)
    )
    return _table("topics", ["topic", "label", "share", "words"], rows)


def _table(name: str, header: list[str], rows: Iterable[Any]) -> Table:
    return Table(name, [*map(Column, header)], rows)


def _documents(model: Model) -> Iterator[tuple[list[str], Shares]]:
    shares = (row for block in blocks_of(model.theta) for row in as_shares(block))
    return zip(model.documents.rows(), shares, strict=True)


def _write_tables(files: list[Path], tables: list[Table], encoding: str = "utf-8") -> None:
    for file, table in zip(files, tables, strict=True):
        _write(file, table_text(table, "csv"), encoding)


def _write(path: Path, lines: Iterable[str], encoding: str = "utf-8") -> None:
    with path.open("w", encoding=encoding, newline="") as file:
        file.writelines(lines)
