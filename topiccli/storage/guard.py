"""What no output may replace, even if it is a result: an input, or a part of a store or model."""

import json
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from topiccli.errors import InputError
from topiccli.storage.layout import PHI
from topiccli.storage.manifest import MANIFEST, NAMES, RETIRED_NAMES, RUN, is_ours, parse_manifest

Location = str | os.PathLike[str]

_ADVICE = "Give the output another name."


def guard_output(output: Path, reads: Iterable[Location | None]) -> None:
    """Refuse an output file before any work. Files are compared by inode.

    `reads` are the command's files, folders, stores and models, and `-` for standard input.
    """
    target = Path(os.path.realpath(output))
    if target.is_dir():
        raise InputError(f"{output} is a folder, and the output is a file. {_ADVICE}")
    ignores_case = (target.parent / MANIFEST.upper()).exists()
    if (target.name.lower() if ignores_case else target.name) in _own_names(target.parent):
        kind = "model" if (target.parent / PHI).exists() else "store"
        raise InputError(f"{output} is part of a {kind}. {_ADVICE}")
    if not target.is_file():
        return
    status = target.stat()
    for name in filter(None, reads):
        if any(_is_same(status, file) for file in _files_read(name)):
            raise InputError(f"{output} is an input, and would be lost. {_ADVICE}")
        if any(_is_same(status, file) for file in trained_on(Path(name))):
            raise InputError(f"{output} is what {name} was trained on. {_ADVICE}")


def trained_on(model: Path) -> list[Path]:
    """Return the inputs that a model folder has on record, whether or not they are still there."""
    try:
        folder = model.resolve()
        return [folder / name for name in json.loads((folder / RUN).read_bytes())["inputs"]]
    except (OSError, ValueError, LookupError, TypeError):
        return []


def _files_read(name: Location) -> Iterator[Path | int]:
    if name == "-":
        with suppress(OSError, ValueError):  # A stream in memory has no file.
            yield sys.stdin.fileno()
    else:
        yield Path(name)
        yield from (Path(name, own) for own in _own_names(Path(name)))
        yield Path(f"{name}.vocab")  # the words of an exported file of counts


def _own_names(folder: Path) -> list[str]:
    """Return the names that belong to a store or model, or none for any other folder."""
    if not is_ours(folder):
        return []
    try:
        listed = list(parse_manifest((folder / MANIFEST).read_bytes(), folder).files)
    except InputError:
        listed = [file.name for file in folder.iterdir()]
    return [MANIFEST, RUN, NAMES, RETIRED_NAMES, *listed]


def _is_same(status: os.stat_result, file: Path | int) -> bool:
    try:
        return os.path.samestat(status, os.stat(file))  # noqa: PTH116
    except OSError:
        return False
