"""Settling each file's kind where its name does not: by settings, and by the files beside it."""

import os
from collections.abc import Iterator
from pathlib import Path

from topiccli.config.settings import InputSettings
from topiccli.errors import InputError
from topiccli.messages import option
from topiccli.readers.companions import with_slack_exports, without_bibliographies
from topiccli.readers.files import Source
from topiccli.readers.recognition import kind_by_content, parse_format
from topiccli.readers.registry import KINDS
from topiccli.readers.stream import Stream
from topiccli.storage.files import vocabularies_of
from topiccli.text.entries import Skipped

Listing = list[Source | Skipped]
_UNSPECIFIC = ("", "bare", "text")


def with_settled_kinds(found: Listing, settings: InputSettings, reasons: dict[str, str]) -> Listing:
    """Return the listing by id, with each file of its final kind or else skipped.

    `reasons` says, by path, why a file is no document.
    """
    if settings.input_format:
        found = _with_given_format(found, settings.input_format)
    found = _with_vocabularies(found, reasons)
    found = without_bibliographies(with_slack_exports(found))
    if settings.text_column or settings.columns or _names_own_ids(settings):
        found = _with_tables(found, settings)
    return sorted(_skipping_non_documents(found, reasons, settings), key=lambda entry: entry.id)


def refuse_unusable_settings(found: Listing, settings: InputSettings) -> None:
    """Refuse a setting that no file of the input can use."""
    kinds = {KINDS[entry.kind] for entry in found if isinstance(entry, Source)}
    holds = {kind.holds for kind in kinds}
    if not kinds or "files" in holds:
        return
    taken = {key for kind in kinds for key in kind.takes}
    if settings.text_column and "rows" not in holds:
        raise _no_effect("text_column", "table with that column")
    if _names_own_ids(settings) and "rows" not in holds:
        raise _no_effect("id_column", "table")
    if settings.columns and "columns" not in taken:
        raise _no_effect("columns", "table that fits")
    if settings.header_rows and "header_rows" not in taken:
        raise _no_effect("header_rows", "CSV file or workbook")
    if settings.lines and "lines" not in holds:
        raise _no_effect("lines", "plain text file")
    if settings.input_format:
        name, _ = parse_format(settings.input_format)
        given = KINDS[name]
        if given.holds != "files" and all(kind.module != given.module for kind in kinds):
            raise _no_effect("input_format", "file of an unknown kind")


def _no_effect(key: str, needed: str) -> InputError:
    return InputError(f"{option(key)} has no effect, as the input has no {needed}. Drop it.")


def _names_own_ids(settings: InputSettings) -> bool:
    """Return whether `id_column` must be in the input, as there is no table of metadata."""
    return bool(settings.id_column and not settings.metadata)


def _is_archive(kind: str) -> bool:
    return kind in KINDS and KINDS[kind].holds == "files"


def _with_given_format(found: Listing, name: str) -> Listing:
    """Apply `input_format` to named files, and to a folder's whose extension does not tell."""
    kind, compression = parse_format(name)
    for place, entry in enumerate(found):
        if isinstance(entry, Skipped) or (entry.archive and _is_archive(kind)):
            continue
        if entry.kind in _UNSPECIFIC or (entry.folder is None and not _is_archive(entry.kind)):
            # As "bare", a picture in a folder is skipped.
            own = "bare" if kind == "text" and entry.kind in ("", "bare") else kind
            found[place] = entry._replace(kind=own, compression=compression or entry.compression)
    return found


def _with_tables(found: Listing, settings: InputSettings) -> Listing:
    """Make tables of text files, as a column is named.

    A file that the user named becomes one if the input has no other. Any other must have a header
    that fits.
    """
    from topiccli.readers.tables.grids.delimited import is_table  # Plain text needs none of it.

    if settings.input_format:
        given, _ = parse_format(settings.input_format)
        if not _is_archive(given):
            return found
    kinds = {entry.kind for entry in found if isinstance(entry, Source) and entry.kind}
    needs_table = not settings.lines and all(KINDS[kind].holds != "rows" for kind in kinds)
    for place, entry in enumerate(found):
        if isinstance(entry, Source) and entry.kind in _UNSPECIFIC:
            is_meant = entry.folder is None and (needs_table or entry.size is None)
            if is_meant or (entry.size and is_table(entry, settings)):
                found[place] = entry._replace(kind="table")
    return found


def _with_vocabularies(found: Listing, reasons: dict[str, str]) -> Listing:
    """Pair each count file with the file of its words, and add that file to `reasons`."""
    listed = {entry.path for entry in found if isinstance(entry, Source)}
    for place, entry in enumerate(found):
        if isinstance(entry, Skipped) or entry.size is None:
            continue
        beside = f"{entry.path}.vocab"
        candidates = [beside]
        if entry.kind and KINDS[entry.kind].holds == "counts":
            candidates += map(str, vocabularies_of(Path(entry.path)))
        elif entry.kind in _UNSPECIFIC and (entry.folder is None or beside in listed):
            entry = entry._replace(kind="counts")
        else:
            continue
        if vocabulary := next(filter(os.path.isfile, candidates), None):
            found[place] = entry._replace(companion=vocabulary)
            reasons[os.path.realpath(vocabulary)] = "the vocabulary of a count file"
    return found


def _skipping_non_documents(
    found: Listing, reasons: dict[str, str], settings: InputSettings
) -> Iterator[Source | Skipped]:
    for entry in found:
        if isinstance(entry, Skipped):
            yield entry
        elif entry.path in reasons and (entry.folder is not None or "vocab" in entry.id):
            yield Skipped(entry.id, reasons[entry.path])
        elif not entry.kind:
            yield _of_unknown_kind(entry, settings)
        elif entry.size is None and entry.folder is not None:
            yield Skipped(entry.id, "not a regular file")
        elif entry.archive and _is_archive(entry.kind):
            yield Skipped(entry.id, "an archive inside an archive")
        else:
            yield entry


def _of_unknown_kind(source: Source, settings: InputSettings) -> Source | Skipped:
    """Return a file of unknown extension as skipped, unless it is named and its content tells."""
    skipped = Skipped(source.id, "not a kind of file that topiccli reads")
    if source.folder is not None:
        return skipped
    with Stream(source, settings.encoding) as stream:
        start = stream.start() if source.size else ""
    if kind := kind_by_content(start):
        return source._replace(kind=kind)
    if "\0" in start:
        return skipped._replace(advice="save it as text or CSV from the program that made it")
    return skipped._replace(advice=f"name its kind with {option('input_format')}")
