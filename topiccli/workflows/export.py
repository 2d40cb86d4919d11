"""Writing a model or a store for other tools. No file is replaced until all are whole."""

import logging
from pathlib import Path

from topiccli.corpus.corpus import Corpus
from topiccli.corpus.exchange import COUNT_FORMATS, write_counts
from topiccli.errors import InputError
from topiccli.model.model import Model
from topiccli.present.methods.paragraph import methods
from topiccli.present.writers.exports import PYLDAVIS, WORKBOOK, WRITERS
from topiccli.storage.guard import guard_output
from topiccli.storage.manifest import is_ours
from topiccli.storage.results import writing_results

log = logging.getLogger(__name__)

_FORMATS = {"model": (*WRITERS, "methods"), "store": COUNT_FORMATS}  # the first is the default
_MAIN_FILES = {"pyldavis": Path(PYLDAVIS), "xlsx": Path(WORKBOOK)} | {
    name: Path(f"counts.{name}") for name in COUNT_FORMATS
}
_BY_EXTENSION = {file.suffix: format for format, file in _MAIN_FILES.items()}
_MAIN_FILES["methods"] = Path("methods.txt")
_FILE_EXTENSIONS = (*_BY_EXTENSION, ".csv", ".tsv", ".json", ".txt", ".mtx", ".html")


def export(source: Corpus | Model, output: Path, format: str | None = None) -> None:
    """`output` is a folder or, for a format with one main file, may be that file."""
    kind = "model" if isinstance(source, Model) else "store"
    extension = "" if output.is_dir() else output.suffix.lower()
    format = (format or _BY_EXTENSION.get(extension) or _FORMATS[kind][0]).strip().lower()
    if format not in _FORMATS[kind]:
        raise InputError(
            f"{source.name} is a {kind}, which cannot be exported as {format!r}."
            f" Use --format with one of {', '.join(_FORMATS[kind])}."
        )
    names_file = extension in _FILE_EXTENSIONS or (format == "methods" and bool(extension))
    if format == "methods" and extension not in ("", ".txt", ".md"):
        raise InputError(f"{output}: the methods are text. End the name in .txt or .md.")
    if names_file and format not in _MAIN_FILES:
        raise InputError(
            f"{output}: --format {format} writes several files. Name a folder, as in -o tables."
        )
    folder = output.parent if names_file else output
    if any(path.is_file() for path in (folder, *folder.parents)):
        raise InputError(f"{folder}: cannot use it as a folder: a file is in the way.")
    if is_ours(folder):
        raise InputError(f"{folder} holds a model or a store. Export to another folder.")
    main = output if names_file else _MAIN_FILES.get(format)
    names = [main.name] if main else WRITERS[format][1]
    paths = [folder / name for name in names]
    if kind == "store":
        paths.append(Path(f"{paths[0]}.vocab"))
    for path in paths:
        guard_output(path, [source.path])
    with writing_results(*paths, restrictions=source.restrictions) as drafts:
        if isinstance(source, Corpus):
            write_counts(source, format, *drafts)
        elif format == "methods":
            drafts[0].write_bytes(methods(source, extension == ".md").encode(errors="replace"))
        else:
            WRITERS[format][0](source, source.named_topics, drafts)
    log.info("Wrote %s.", ", ".join(map(str, sorted(paths))))
