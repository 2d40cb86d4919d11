"""The guard that every output file passes before any work. Files are compared by inode."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from topiccli.errors import InputError
from topiccli.storage.files import is_unedited, vocabularies_of
from topiccli.storage.manifest import MANIFEST, NAMES, RETIRED_NAMES, RUN, is_ours, parse_manifest

Location = str | os.PathLike[str]

# How results begin, for a file whose stamp did not survive a copy or was never written.
_FIELDS = re.compile(
    r"(documents )?id status tokens known_tokens top_topic|id known topics$|documents$"
    r"|topic (label|about) share npmi umass training_npmi|documents trained_on tokens unknown_share"
    r"|topics perplexity npmi stability seconds|recommended reason results|Lower perplexity is"
)
_EXPORTS = re.compile(
    rb"(\xef\xbb\xbf)?(topic,label,share,words\n0,.*,\d[\d.e-]*,|topic,label,word,probability\n"
    rb"|id,tokens,topic,label,share\n|(word|id,tokens(,.*)?),\"?topic_0( .*|(,topic_\d+)*)\n)"
    rb"|0\t\d+\.\d{5}\t.* \n|0\t.*\t[01]\.\d{8}\n|PK(?s:.{28})topic_term_dists\.npy"
    rb"|\d+\n\d+\n\d+\n\d+ \d+ \d+\n|\d+( \d+:\d+)*\n\d+( \d+:\d+)*\n"
    rb"|The corpus comprised \d.* the model's fingerprint is \w{12}\.\n"
    rb"|%%MatrixMarket matrix coordinate real general\n\d"
)
_WORKBOOK = re.compile(rb">topiccli</cp:lastModifiedBy>.*>1980-01-01T00:00:00Z</dcterms:modified>")


def guard_output(output: Path, reads: Iterable[Location | None], *, named: bool = True) -> None:
    """Refuse an output that would destroy a file of the user's, or a part of a store or model.

    `reads` are the command's files, folders, stores and models, and `-` for standard input. Inside
    a folder of these, or where the user has not `named` the file, only our own result is replaced.
    """
    target = Path(os.path.realpath(output))
    if target.is_dir():
        raise InputError(f"{output} is a folder, where a file is to be written. Change -o.")
    if target.name in _own_names(target.parent):
        kind = "model" if (target.parent / "phi.npy").exists() else "store"
        raise InputError(f"{output} is part of a {kind}. Give -o another name.")
    if not target.is_file():
        return
    status, folders = target.stat(), []
    for name in filter(None, reads):
        path = Path(name)
        files: list[Path | int] = [path, *(path / own for own in _own_names(path))]
        if name == "-":
            with suppress(OSError, ValueError):  # A stream in memory has no file.
                files = [sys.stdin.fileno()]
        elif path.is_dir() and not is_ours(path):
            folders.append(path)
        elif path.is_file():
            files += [words for words in vocabularies_of(path) if not is_result(words)]
        if any(_is_same(status, file) for file in files):
            raise InputError(f"{output} is an input, and would be lost. Give -o another name.")
    if (folders or not named) and not is_result(target):
        if not named:
            raise InputError(
                f"{output} is not as topiccli wrote it, and would be lost. Move it, or change -o."
            )
        if any(_is_same(status, file) for file in _files_in(folders)):
            raise InputError(
                f"{output} is an input, and would be lost: it is in an input folder, and is no"
                " result as topiccli wrote it. Give -o another name."
            )


def is_result(path: Path) -> bool:
    """Whether a file holds nothing but what a command wrote."""
    if (verdict := is_unedited(path)) is not None:
        return verdict or not path.stat().st_size
    try:
        with path.open("rb") as file:
            head = file.readline(2**22) + file.read(2**16)
    except OSError:
        return False
    if head.startswith(b"PK") and _is_our_workbook(path):
        return True
    text = head.decode(errors="replace")
    if text.startswith("{"):
        fields = re.findall(r'"(\w+)": ', text)
    else:
        fields = re.findall(r"\w+", text.partition("\n")[0])
    is_table = _FIELDS.match(" ".join(fields)) and "text" not in fields
    return bool(not head or is_table or _EXPORTS.match(head))


def _is_our_workbook(path: Path) -> bool:
    """Whatever saves one again puts its own name and time among its properties."""
    from zipfile import ZipFile

    with suppress(Exception), ZipFile(path) as book, book.open("docProps/core.xml") as properties:
        return bool(_WORKBOOK.search(properties.read(2**12)))
    return False


def _own_names(folder: Path) -> list[str]:
    if not is_ours(folder):
        return []
    try:
        listed = list(parse_manifest((folder / MANIFEST).read_bytes(), folder).files)
    except InputError:
        listed = [file.name for file in folder.iterdir()]
    return [MANIFEST, RUN, NAMES, RETIRED_NAMES, *listed]


def _files_in(folders: list[Path]) -> Iterator[Path]:
    seen = set()
    for folder in folders:
        for parent, below, names in os.walk(folder, followlinks=True):
            if (real := os.path.realpath(parent)) in seen:
                below.clear()
                continue
            seen.add(real)
            yield from (Path(parent, name) for name in names)


def _is_same(status: os.stat_result, file: Path | int) -> bool:
    try:
        return os.path.samestat(status, os.stat(file))  # noqa: PTH116
    except OSError:
        return False
