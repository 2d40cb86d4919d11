"""Writing a store's counts in the formats of other tools."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from topiccli.corpus.corpus import Corpus
from topiccli.corpus.counts import Counts
from topiccli.errors import InputError
from topiccli.storage.blobs import Draft

COUNT_FORMATS = ("uci", "ldac", "mm")


def write_counts(store: Corpus, format: str, path: Path, vocabulary: Path) -> None:
    """Write the counts to `path`, and the words, a line each, to `vocabulary`."""
    counts = store.counts
    sizes = [str(size) for size in (counts.documents, counts.vocabulary_size, len(counts.words))]
    headers = {
        "uci": sizes,
        "ldac": [],
        "mm": ["%%MatrixMarket matrix coordinate real general", " ".join(sizes)],
    }
    if format not in headers:
        raise InputError(f"A store cannot be written as {format}. Use {', '.join(COUNT_FORMATS)}.")

    def lines() -> Iterator[str]:
        yield from headers[format]
        for start, batch in counts.batches(2**16):
            yield from _ldac(batch) if format == "ldac" else _triples(batch, start)

    for file, content in ((path, lines()), (vocabulary, store.vectorizer.words)):
        Draft(file.parent).write_lines(file.name, content)


def _ldac(counts: Counts) -> Iterator[str]:
    cells = list(map("{}:{}".format, counts.words.tolist(), counts.counts.tolist()))
    for start, stop in pairwise(counts.offsets.tolist()):
        yield " ".join([str(stop - start), *cells[start:stop]])


def _triples(counts: Counts, first: int) -> Iterator[str]:
    documents = counts.cell_documents().astype(int) + first + 1
    columns = (documents, counts.words + 1, counts.counts)
    return map("{} {} {}".format, *(column.tolist() for column in columns))
