"""Settling each file's kind where its name does not: by flags, and by the files beside it."""

import os
from collections.abc import Iterator
from pathlib import Path

from topiccli.config.settings import InputSettings
from topiccli.errors import InputError
from topiccli.readers.files import Source, kind_of
from topiccli.readers.registry import BY_EXTENSION, KINDS
from topiccli.storage.files import vocabularies_of
from topiccli.text.entries import Skipped

Found = list[Source | Skipped]
_UNSPECIFIC = ("", "bare", "text")
_HEADED = {"tables.delimited", "tables.workbook"}


def settled(found: Found, settings: InputSettings, reasons: dict[str, str]) -> Found:
    """By id. `reasons` are those for which files are no documents, by path."""
    if settings.input_format:
        found = _as_named(found, settings.input_format)
    found = _with_vocabularies(found, reasons)
    if settings.text_column or settings.columns or (settings.id_column and not settings.metadata):
        found = _with_tables(found, settings)
    return sorted(_readable(found, reasons), key=lambda entry: entry.id)


def check_flags(found: Found, settings: InputSettings) -> None:
    """Refuse a flag that no file of the input can use."""
    kinds = [KINDS[entry.kind] for entry in found if isinstance(entry, Source)]
    if not kinds or any(kind.holds == "files" for kind in kinds):
        return
    has = {kind.holds for kind in kinds} | {kind.module for kind in kinds}
    named = settings.input_format and KINDS[_named(settings.input_format)[0]].module
    flags: dict[str, tuple[object, set[str], str]] = {
        "--text-column": (settings.text_column, {"rows"}, "table with that column"),
        "--id-column": (settings.id_column and not settings.metadata, {"rows"}, "table"),
        "--columns": (settings.columns, {*_HEADED, "tables.json"}, "table that fits"),
        "--header-rows": (settings.header_rows, _HEADED, "CSV file or workbook"),
        "--lines": (settings.lines, {"lines"}, "plain text file"),
        "--input-format": (named and named != "archive", {str(named)}, "file of an unknown kind"),
    }
    for flag, (is_given, needed, what) in flags.items():
        if is_given and not has & needed:
            raise InputError(f"{flag} has no effect, as the input has no {what}. Drop it.")


def _named(name: str) -> tuple[str, str | None]:
    """A kind goes by any of its extensions, with that of any compression."""
    kind, compression = kind_of("a." + name.strip().lstrip("."))
    kind = {"mail": "eml", "word": "docx", "excel": "sheets"}.get(name.lower(), kind)
    if kind in ("", "bare"):
        raise InputError(
            f"--input-format {name} is not known. Use one of {', '.join(BY_EXTENSION)},"
            " with .gz, .bz2 or .xz after it for a compressed pipe."
        )
    return kind, compression


def _as_named(found: Found, name: str) -> Found:
    """The flag beats the extension of a file that is named, but not a telling one in a folder."""
    kind, compression = _named(name)
    for place, entry in enumerate(found):
        if isinstance(entry, Skipped) or (entry.archive and KINDS[kind].holds == "files"):
            continue
        is_archive = entry.kind and KINDS[entry.kind].holds == "files"
        if entry.kind in _UNSPECIFIC or (entry.folder is None and not is_archive):
            # As "bare", a picture in a folder is skipped.
            own = "bare" if kind == "text" and entry.kind in ("", "bare") else kind
            found[place] = entry._replace(kind=own, compression=compression or entry.compression)
    return found


def _with_tables(found: Found, settings: InputSettings) -> Found:
    """A column flag makes a table of a named file; among other tables, only if its header fits."""
    from topiccli.readers.tables.delimited import is_table

    kinds = {entry.kind for entry in found if isinstance(entry, Source) and entry.kind}
    is_meant = not settings.lines and all(KINDS[kind].holds != "rows" for kind in kinds)
    if settings.input_format and KINDS[_named(settings.input_format)[0]].holds != "files":
        return found
    for place, entry in enumerate(found):
        if isinstance(entry, Source) and entry.kind in _UNSPECIFIC:
            is_named = entry.folder is None and (is_meant or entry.size is None)
            if is_named or (entry.size and is_table(entry, settings)):
                found[place] = entry._replace(kind="table")
    return found


def _with_vocabularies(found: Found, reasons: dict[str, str]) -> Found:
    """Pair each count file with the file of its words, which is then no document itself."""
    listed = {entry.path for entry in found if isinstance(entry, Source)}
    for place, entry in enumerate(found):
        if isinstance(entry, Skipped) or entry.size is None:
            continue
        beside = f"{entry.path}.vocab"
        if entry.kind and KINDS[entry.kind].holds == "counts":
            paths = [beside, *map(str, vocabularies_of(Path(entry.path))[1:])]
        elif entry.kind in _UNSPECIFIC and (entry.folder is None or beside in listed):
            entry, paths = entry._replace(kind="counts"), [beside]
        else:
            continue
        if vocabulary := next(filter(os.path.isfile, paths), None):
            found[place] = entry._replace(vocabulary=vocabulary)
            reasons[os.path.realpath(vocabulary)] = "the vocabulary of a count file"
    return found


def _readable(found: Found, reasons: dict[str, str]) -> Iterator[Source | Skipped]:
    for entry in found:
        if isinstance(entry, Skipped):
            yield entry
        elif entry.path in reasons and (entry.folder is not None or "vocab" in entry.id):
            yield Skipped(entry.id, reasons[entry.path])
        elif not entry.kind:
            hint = ", unless --input-format names it" * (entry.folder is None)
            yield Skipped(entry.id, "not a kind of file that topiccli reads" + hint)
        elif entry.size is None and entry.folder is not None:
            yield Skipped(entry.id, "not a regular file")
        elif entry.archive and KINDS[entry.kind].holds == "files":
            yield Skipped(entry.id, "an archive inside an archive")
        else:
            yield entry
