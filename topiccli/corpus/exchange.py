"""Writing a store's counts in the formats of other tools."""

import os
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from topiccli.corpus.counts import Counts
from topiccli.corpus.store import Store
from topiccli.corpus.writing import write_lines
from topiccli.errors import InputError

COUNT_FORMATS = ("uci", "ldac", "mm")


def write_counts(store: Store, format: str, path: str | os.PathLike[str]) -> None:
    """Write the counts to `path`, and the words, a line each, to `path` + `.vocab`."""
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

    targets = [Path(path), Path(f"{os.fspath(path)}.vocab")]
    drafts = [target.with_name(f".{target.name}.{os.getpid()}") for target in targets]
    try:
        write_lines(drafts[0], lines())
        write_lines(drafts[1], store.vocabulary)
        for draft, target in zip(drafts, targets, strict=True):
            draft.replace(target)
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"{path}: cannot write it: {error.strerror}.") from None
    finally:
        for draft in drafts:
            draft.unlink(missing_ok=True)


def _ldac(counts: Counts) -> Iterator[str]:
    cells = list(map("{}:{}".format, counts.words.tolist(), counts.counts.tolist()))
    for start, stop in pairwise(counts.offsets.tolist()):
        yield " ".join([str(stop - start), *cells[start:stop]])


def _triples(counts: Counts, first: int) -> Iterator[str]:
    documents = counts.cell_documents().astype(int) + first + 1
    columns = (documents, counts.words + 1, counts.counts)
    return map("{} {} {}".format, *(column.tolist() for column in columns))
