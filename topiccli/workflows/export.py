"""Writing a model or a store for other tools. No file is replaced until all are whole."""

import logging
from pathlib import Path

from topiccli.corpus.corpus import Corpus
from topiccli.corpus.exchange import COUNT_FORMATS, write_counts
from topiccli.errors import InputError
from topiccli.messages import option
from topiccli.model.model import Model
from topiccli.present.methods.paragraph import methods
from topiccli.present.methods.regression import Analysis
from topiccli.present.writers.exports import PYLDAVIS, WORKBOOK, WRITERS
from topiccli.storage.guard import guard_output
from topiccli.storage.manifest import is_ours
from topiccli.storage.results import writing_results

log = logging.getLogger(__name__)

_FORMATS = {"model": (*WRITERS, "methods"), "store": COUNT_FORMATS}  # The first is the default.
_MAIN_FILES = {"pyldavis": PYLDAVIS, "xlsx": WORKBOOK, "methods": "methods.txt"}
_MAIN_FILES |= {format: f"counts.{format}" for format in COUNT_FORMATS}
"""For each format that the user may name a file for, the name that the file has in a folder."""
_BY_EXTENSION = {
    Path(name).suffix: format for format, name in _MAIN_FILES.items() if format != "methods"
}
_FILE_EXTENSIONS = (*_BY_EXTENSION, ".csv", ".tsv", ".json", ".txt", ".mtx", ".html")


def export(
    source: Corpus | Model,
    output: Path,
    format: str | None = None,
    analysis: Analysis | None = None,
) -> None:
    """Write into the folder `output`. For a format with one main file, it may be that file."""
    extension = "" if output.is_dir() else output.suffix.lower()
    format = _chosen_format(source, format, extension)
    if analysis and any(analysis) and format != "methods":
        given = next(name for name, value in analysis._asdict().items() if value)
        raise InputError(f"{option(given)} needs {option('format', 'methods')} with it.")
    paths = _paths(output, format, extension)
    for path in paths:
        guard_output(path, [source.path])
    with writing_results(*paths, restrictions=source.restrictions) as drafts:
        if isinstance(source, Corpus):
            counts, vocabulary = drafts
            write_counts(source, format, counts, vocabulary)
        elif format == "methods":
            text = methods(source, extension == ".md", analysis)
            drafts[0].write_bytes(text.encode(errors="replace"))
        else:
            write, _ = WRITERS[format]
            write(source, source.named_topics, drafts)
    log.info("Wrote %s.", ", ".join(map(str, sorted(paths))))


def _chosen_format(source: Corpus | Model, asked: str | None, extension: str) -> str:
    """Return the format that was asked for, or that the extension implies, or the default."""
    kind = "model" if isinstance(source, Model) else "store"
    possible = _FORMATS[kind]
    format = (asked or _BY_EXTENSION.get(extension) or possible[0]).strip().lower()
    if format not in possible:
        raise InputError(
            f"{source.name} is a {kind}, which cannot be exported as {format!r}."
            f" Use {option('format')} with one of {', '.join(possible)}."
        )
    return format


def _paths(output: Path, format: str, extension: str) -> list[Path]:
    """Return the files that a format writes, with its main file first."""
    if format == "methods" and extension not in ("", ".txt", ".md"):
        raise InputError(f"{output}: the methods are text. End the name in .txt or .md.")
    is_file = extension in _FILE_EXTENSIONS or (format == "methods" and bool(extension))
    if is_file and format not in _MAIN_FILES:
        raise InputError(
            f"{output}: {option('format', format)} writes several files."
            f" Name a folder, as in {option('output', 'tables')}."
        )
    folder = output.parent if is_file else output
    if any(path.is_file() for path in (folder, *folder.parents)):
        raise InputError(f"{folder}: cannot use it as a folder: a file is in the way.")
    if is_ours(folder):
        raise InputError(f"{folder} holds a model or a store. Export to another folder.")
    if format not in _MAIN_FILES:
        _, names = WRITERS[format]
        return [folder / name for name in names]
    main = output if is_file else folder / _MAIN_FILES[format]
    return [main, Path(f"{main}.vocab")] if format in COUNT_FORMATS else [main]
