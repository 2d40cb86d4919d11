"""Writing a model or a store for other tools. No file is replaced until all are whole."""

import logging
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from topiccli.analysis.exports import PYLDAVIS, WRITERS
from topiccli.corpus.exchange import COUNT_FORMATS, write_counts
from topiccli.corpus.store import Store
from topiccli.errors import InputError
from topiccli.folders.manifest import is_ours
from topiccli.folders.snapshot import WORK_SUFFIX, Snapshot
from topiccli.model.folder import Model
from topiccli.model.names import named_topics

log = logging.getLogger(__name__)

_FORMATS = {"model": tuple(WRITERS), "store": COUNT_FORMATS}  # the first is the default
_MAIN_FILES = {"pyldavis": Path(PYLDAVIS)} | {
    name: Path(f"counts.{name}") for name in COUNT_FORMATS
}
_BY_EXTENSION = {file.suffix: format for format, file in _MAIN_FILES.items()}
_FILE_EXTENSIONS = (*_BY_EXTENSION, ".csv", ".tsv", ".xlsx", ".json", ".txt", ".mtx", ".html")


def export(source: Path, output: Path, format: str | None = None) -> None:
    """`output` is a folder or, for a format with one main file, may be that file."""
    snapshot = Snapshot(source)
    kind, extension = snapshot.manifest.kind, "" if output.is_dir() else output.suffix.lower()
    format = (format or _BY_EXTENSION.get(extension) or _FORMATS[kind][0]).strip().lower()
    if format not in _FORMATS[kind]:
        raise InputError(
            f"{source} is a {kind}, which cannot be exported as {format!r}."
            f" Use --format with one of {', '.join(_FORMATS[kind])}."
        )
    names_file = extension in _FILE_EXTENSIONS
    if names_file and format not in _MAIN_FILES:
        raise InputError(
            f"{output}: --format {format} writes several files. Name a folder, as in -o tables."
        )
    name = output.name if names_file else _MAIN_FILES.get(format, Path()).name
    with _staging(output.parent if names_file else output) as folder:
        if kind == "store":
            write_counts(Store(snapshot), format, folder / name)
        else:
            model = Model(snapshot)
            WRITERS[format](model, named_topics(model), folder)
            if names_file:
                (folder / PYLDAVIS).rename(folder / name)


@contextmanager
def _staging(folder: Path) -> Iterator[Path]:
    """Give an empty folder, whose files move to `folder` if the block succeeds."""
    if is_ours(folder):
        raise InputError(f"{folder} holds a model or a store. Export to another folder.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        staging = tempfile.TemporaryDirectory(WORK_SUFFIX, ".export-", folder)
    except (PermissionError, NotADirectoryError, FileExistsError) as error:
        raise InputError(f"{folder}: cannot use it as a folder: {error.strerror}.") from None
    with staging as name:
        yield Path(name)
        written = [file.replace(folder / file.name) for file in sorted(Path(name).iterdir())]
    log.info("Wrote %s.", ", ".join(map(str, written)))
