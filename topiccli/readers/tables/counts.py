"""Counts from other tools: UCI bag of words, LDA-C and Matrix Market."""

import tempfile
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from topiccli.config.settings import InputSettings
from topiccli.messages import option
from topiccli.readers.encodings import BAD_BYTES, badly_encoded
from topiccli.readers.files import file_source, spelled
from topiccli.readers.limits import MAX_COUNT, check_expansion
from topiccli.readers.stream import Stream
from topiccli.text.entries import Document, Note, Unreadable

MAX_SIDE = 2**31 - 1
"""The most documents or words that a count file may declare."""
_CELL = np.dtype([("document", "<u4"), ("word", "<u4"), ("count", "<u4")])
_BLOCK_LINES = 2**16
_NO_VOCABULARY = Note("its words are column numbers, as no FILE.vocab is beside it")
Cells = list[tuple[int, int]]
"""One document's columns, from 0, each with its count."""


def read(stream: Stream, settings: InputSettings) -> Iterator[Document]:
    """Yield a document for each row of the matrix, with counts in place of a text."""
    source = stream.source
    words = _vocabulary(stream)
    lines: Iterator[str] = filter(None, map(str.strip, stream.lines()))
    head = list(islice(lines, 4))
    lines = chain(head, lines)
    kind = _kind_of(head) if source.kind == "counts" else source.kind
    rows = {"ldac": _ldac, "uci": _uci, "mm": _market}[kind](lines, stream)
    for number, cells in enumerate(rows if head else (), 1):
        counts: dict[str, int] = {}
        for column, count in cells:
            if words is not None and not words.get(column):
                raise Unreadable(
                    f"it counts word {column + 1:,}, which is not among the {len(words):,} words"
                    f" of {spelled(str(source.companion))}",
                    "Documents must be rows, and words columns",
                )
            word = str(column) if words is None else words[column]
            counts[word] = counts.get(word, 0) + count
        if max(counts.values(), default=0) > MAX_COUNT:
            raise _not_a_count(max(counts.values()))
        notes = (_NO_VOCABULARY,) if words is None and number == 1 else ()
        yield Document(f"{source.id}:{number}", "", source.metadata, counts, notes)


def _vocabulary(stream: Stream) -> dict[int, str] | None:
    """Return the word of each column, or None if the file has no vocabulary."""
    path = stream.source.companion
    if path is None:
        return None
    with Stream(file_source(path, path), stream.encoding) as listed:
        words = [line.strip() for line in listed.lines()]
    if any(BAD_BYTES in word for word in words):
        cause = f"its vocabulary {spelled(path)} is {badly_encoded(stream.encoding).cause}"
        raise Unreadable(cause, f"Name its encoding with {option('encoding')}")
    if not any("\t" in word for word in words):
        return dict(enumerate(words))
    # gensim's Dictionary.save_as_text: the number of documents, then `id`, word and frequency
    lines = words[1:] if words[0].isdecimal() else words
    rows = [line.split("\t") for line in lines if line]
    if not all(len(row) in (2, 3) and row[0].isdecimal() and len(row[0]) < 20 for row in rows):
        cause = f"its vocabulary {spelled(path)} has several columns"
        raise Unreadable(cause, "Give a word a line, or `id`, a tab and the word")
    by_id = {int(number): word for number, word, *_ in rows}
    if 0 not in by_id and all(len(row) == 2 for row in rows):  # numbered from 1
        return {number - 1: word for number, word in by_id.items()}
    return by_id


def _kind_of(head: list[str]) -> str:
    if head and head[0].startswith("%"):
        return "mm"
    return "ldac" if all(":" in line or line == "0" for line in head) else "uci"


def _not_a_count(weight: float) -> Unreadable:
    return Unreadable(
        f"it has the weight {weight:g}, but topic models need whole counts from 0 to {MAX_COUNT:,}",
        "Give raw counts, not TF-IDF or other weights",
    )


def _ldac(lines: Iterator[str], stream: Stream) -> Iterator[Cells]:
    for number, line in enumerate(lines, 1):
        size, *pairs = line.split()
        try:
            cells = [(int(word), float(count)) for word, count in (p.split(":") for p in pairs)]
            if int(size) != len(cells) or any(word < 0 for word, _ in cells):
                raise ValueError
        except ValueError:
            cause = f"document {number} is not LDA-C: a number M, then M pairs `word:count`"
            raise Unreadable(cause) from None
        for _, count in cells:
            if not (count.is_integer() and 0 <= count <= MAX_COUNT):
                raise _not_a_count(count)
        yield [(word, int(count)) for word, count in cells if count]


def _uci(lines: Iterator[str], stream: Stream) -> Iterator[Cells]:
    documents, words, cells = _sizes(list(islice(lines, 3)), 3)
    yield from _by_document(_numbers(lines, 3, cells), documents, words, stream)


def _market(lines: Iterator[str], stream: Stream) -> Iterator[Cells]:
    banner = next(lines).lower().split()
    if len(banner) != 5 or banner[:2] != ["%%matrixmarket", "matrix"]:
        raise Unreadable("not Matrix Market: the first line must start with %%MatrixMarket matrix")
    layout, field, symmetry = banner[2:]
    if field == "complex" or symmetry not in ("general", "symmetric"):
        raise Unreadable(f"a {field} {symmetry} matrix cannot hold counts")
    is_symmetric = symmetry == "symmetric"
    lines = (line for line in lines if not line.startswith("%"))
    if layout == "array":
        documents, words = _sizes(next(lines, "").split(), 2)
        blocks = _dense(lines, documents, words, is_symmetric)
    else:
        documents, words, cells = _sizes(next(lines, "").split(), 3)
        if field == "pattern":
            lines = (f"{line} 1" for line in lines)
        blocks = _numbers(lines, 3, cells)
    if is_symmetric:
        blocks = map(_mirrored, blocks)
    yield from _by_document(blocks, documents, words, stream)


def _mirrored(block: np.ndarray) -> np.ndarray:
    """Return the cells of one triangle of a symmetric matrix with those of the other."""
    documents, words, counts = block.T
    other = np.column_stack([words, documents, counts])[documents != words]
    return np.vstack([block, other])


def _sizes(texts: list[str], wanted: int) -> list[int]:
    if len(texts) != wanted or not all(text.isdecimal() and len(text) < 20 for text in texts):
        raise Unreadable("its header must give the numbers of documents, words and counts")
    sizes = [int(text) for text in texts]
    if max(sizes[:2]) > MAX_SIDE:
        raise Unreadable(f"it declares more than the limit of {MAX_SIDE:,} documents or words")
    return sizes


def _numbers(lines: Iterator[str], width: int, declared: int) -> Iterator[np.ndarray]:
    """Yield the `declared` lines in blocks, each an array of lines x `width`."""
    found = 0
    while block := list(islice(lines, _BLOCK_LINES)):
        try:
            yield np.loadtxt(block, ndmin=2, comments=None).reshape(len(block), width)
        except ValueError:
            raise Unreadable(f"each line after the header must hold {width} number(s)") from None
        found += len(block)
    if found != declared:
        raise Unreadable(f"its header declares {declared:,} counts, but it holds {found:,}")


def _dense(lines: Iterator[str], rows: int, columns: int, is_lower: bool) -> Iterator[np.ndarray]:
    """Yield (row, column, value) for values that run down each column, or from its diagonal."""
    places = (
        (row + 1, column + 1)
        for column in range(columns)
        for row in range(column if is_lower else 0, rows)
    )
    for values in _numbers(lines, 1, rows * (rows + 1) // 2 if is_lower else rows * columns):
        cells = np.array(list(islice(places, len(values)))).reshape(-1, 2)
        yield np.hstack([cells, values[: len(cells)]])


def _by_document(
    blocks: Iterator[np.ndarray], documents: int, words: int, stream: Stream
) -> Iterator[Cells]:
    """Group 1-based (document, word, count) rows. Only an unsorted file is sorted in memory."""
    with tempfile.TemporaryFile() as file:
        is_sorted = True
        last = 0
        for block in blocks:
            cells = _checked(block, documents, words)
            steps = np.diff(cells["document"].astype(np.int64), prepend=last)
            is_sorted &= bool((steps >= 0).all())
            last += int(steps.sum())
            file.write(cells.tobytes())
        check_expansion(stream.size, rows=documents)
        file.seek(0)
        size = _BLOCK_LINES * _CELL.itemsize if is_sorted else -1
        row: Cells = []
        done = 0
        while len(cells := np.frombuffer(file.read(size), _CELL)):
            cells = cells[np.argsort(cells["document"], kind="stable")]
            for start in range(0, len(cells), _BLOCK_LINES):
                for document, word, count in cells[start : start + _BLOCK_LINES].tolist():
                    while done < document:
                        yield row
                        row = []
                        done += 1
                    row.append((word, count))
    for _ in range(done, documents):
        yield row
        row = []


def _checked(block: np.ndarray, documents: int, words: int) -> np.ndarray:
    """Return 1-based (document, word, count) rows as 0-based cells, without the zeros."""
    places = block[:, :2]
    _, _, weights = block.T
    if not ((places >= 1) & (places <= [documents, words]) & (places == np.floor(places))).all():
        raise Unreadable(f"a count lies outside its {documents:,} documents and {words:,} words")
    is_count = (weights >= 0) & (weights <= MAX_COUNT) & (weights == np.floor(weights))
    if not is_count.all():
        raise _not_a_count(weights[~is_count][0])
    return (block[weights > 0] - [1, 1, 0]).astype("<u4").view(_CELL).ravel()
