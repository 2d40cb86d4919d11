"""Which of an earlier model's reading settings suit new input, found by trying them on it."""

import codecs
import sys
from collections.abc import Collection, Sequence
from contextlib import closing
from itertools import combinations

from topiccli.config.settings import ABOUT, Config, InputSettings
from topiccli.errors import InputError
from topiccli.readers.encodings import encoding_name
from topiccli.readers.files import STDIN, Source
from topiccli.readers.reader import Reader
from topiccli.readers.registry import KINDS, SIGNATURE
from topiccli.readers.sources import find_sources
from topiccli.readers.stream import Stream
from topiccli.text.entries import Skipped, Unreadable

_MOST_TRIED = 10
_HEAD_BYTES = 2**16


def unsuited_settings(inputs: list[str], config: Config, inherited: Collection[str]) -> set[str]:
    """Return those of the inherited keys under which the input could not be read, or be misread.

    Input that is bad in itself adds none, so that reading it reports the true cause.
    """
    reading = [key for key in inherited if ABOUT[key].is_open_for_new_text]
    needing_text = {key for key in inherited if ABOUT[key].needs_text}
    if not reading and not needing_text:
        return set()
    unsuited = _unsuited_to_pipe(config.input, reading) if STDIN in inputs else set()
    if "encoding" in reading and _is_utf8(_sources(inputs, _without(config, reading))):
        unsuited.add("encoding")
    if "columns" in reading and _have_headers(inputs, config, reading):
        unsuited.add("columns")
    open_keys = [key for key in reading if key not in unsuited]
    config = config.changed({key: Config().get(key) for key in unsuited})
    unsuited |= _unsuited_to_files(inputs, config, open_keys)
    sources = _sources(inputs, _without(config, unsuited)) if needing_text else []
    if any(KINDS[source.kind].holds == "counts" for source in sources):
        unsuited |= needing_text
    return unsuited


def _unsuited_to_files(inputs: list[str], config: Config, inherited: list[str]) -> set[str]:
    left_out = _fewest_to_leave_out(inputs, config, inherited) if inherited else None
    if left_out is None:
        return set()
    if "input_format" in inherited:
        # Nearly any text can be read as lines or as a table of one column, so names come first.
        kinds = {source.kind for source in _sources(inputs, _without(config, inherited))}
        is_told = "bare" not in kinds and ("text" not in kinds or "text_column" in left_out)
        if kinds and is_told:
            by_name = config.changed({"input_format": None})
            others = _fewest_to_leave_out(inputs, by_name, inherited)
            left_out = left_out if others is None else {"input_format", *others}
    if "id_column" in inherited:  # Every table must have it.
        readable = _readable(inputs, _without(config, left_out))
        if _readable(inputs, _without(config, {"id_column", *left_out})) > readable:
            left_out.add("id_column")
    return left_out


def _have_headers(inputs: list[str], config: Config, inherited: list[str]) -> bool:
    """Return whether the tables name their text column themselves, and so need no `columns`."""
    if config.input.header_rows:  # The names were meant to replace a header.
        return False
    headed = config.changed({"text_column": config.input.text_column or ("text",)})
    settings = _without(headed, {"columns", "id_column"}.intersection(inherited))
    sources = _some_of(_sources(inputs, settings))
    tables = [each for each in sources if KINDS[each.kind].holds == "rows"]
    return bool(tables) and all(each.size and _starts_well(each, settings) for each in tables)


def _fewest_to_leave_out(inputs: list[str], config: Config, keys: list[str]) -> set[str] | None:
    """Return the fewest keys without which something can be read, or None if nothing ever can."""
    for count in range(len(keys) + 1):
        for left_out in combinations(keys, count):
            if _readable(inputs, _without(config, left_out)):
                return set(left_out)
    return None


def _without(config: Config, keys: Collection[str]) -> InputSettings:
    """Return the reading settings with these keys at their defaults. No fault stops a trial."""
    defaults = {key: Config().get(key) for key in keys}
    encoding = encoding_name(defaults.get("encoding", config.input.encoding))
    return config.changed(defaults | {"encoding": encoding, "on_error": "skip"}).input


def _sources(inputs: list[str], settings: InputSettings) -> list[Source]:
    """Return the files of the input, or none if a setting is refused for them."""
    try:
        return [each for each in find_sources(inputs, settings, None) if isinstance(each, Source)]
    except InputError:
        return []


def _some_of(sources: Sequence[Source]) -> Sequence[Source]:
    """Return the first and the last few, as a growing folder has its new files at one end."""
    if len(sources) <= 2 * _MOST_TRIED:
        return sources
    return [*sources[:_MOST_TRIED], *sources[-_MOST_TRIED:]]


def _readable(inputs: list[str], settings: InputSettings) -> int:
    """Return how many of some files start well. Where there are tables, only they count."""
    sources = _sources(inputs, settings)
    tables = [each for each in sources if KINDS[each.kind].holds in ("rows", "files")]
    if not tables:
        return min(len(sources), 1)
    return sum(_starts_well(source, settings) for source in _some_of(tables))


def _starts_well(source: Source, settings: InputSettings) -> bool:
    if source.size is None:  # A pipe can be read only once.
        return True
    try:
        with closing(each for each in Reader(source, settings).entries()) as entries:
            for entry in entries:
                if not isinstance(entry, Skipped):
                    return True
    except InputError:
        pass
    return False


def _is_utf8(sources: list[Source]) -> bool:
    """Return whether the files go beyond ASCII and are valid UTF-8, as no other encoding is."""
    texts = [each for each in sources if not KINDS[each.kind].is_binary]
    try:
        heads = [_head(source) for source in _some_of(texts)]
        for head in heads:
            codecs.getincrementaldecoder("utf-8")().decode(head)
    except (UnicodeError, OSError, Unreadable):
        return False
    return not all(head.isascii() for head in heads)


def _head(source: Source) -> bytes:
    if source.size is None:
        return _peek() if source.path == STDIN else b""
    with Stream(source, "utf-8") as stream:
        return stream.binary().read(_HEAD_BYTES)


def _peek() -> bytes:
    """Return the start of standard input, which stays there to be read."""
    peek = getattr(getattr(sys.stdin, "buffer", None), "peek", None)
    return peek(_HEAD_BYTES) if peek else b""


def _unsuited_to_pipe(settings: InputSettings, inherited: list[str]) -> set[str]:
    """Standard input cannot be tried, so a column counts as there if its start has the name."""
    head = _peek()
    if settings.columns or SIGNATURE.match(head) or b"\0" in head:
        return set()
    start = head.decode("utf-8", "replace").casefold().split("\n", settings.header_rows or 1)
    header = "".join(start) if head.lstrip()[:1] in b"[{" else "".join(start[:-1])

    def lacks(name: str) -> bool:
        return name.isascii() and name.partition(".")[0].casefold() not in header

    unsuited = set()
    if "text_column" in inherited and any(map(lacks, settings.text_column)):
        unsuited |= {"text_column", "input_format"}
    if lacks(settings.id_column or ""):
        unsuited.add("id_column")
    return unsuited.intersection(inherited)
