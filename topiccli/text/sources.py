"""From the inputs on a command line to the files to read, each with its id and kind."""

import os
import re
import stat
from collections import Counter
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from topiccli.config.settings import Input
from topiccli.errors import InputError
from topiccli.folders.manifest import is_ours
from topiccli.folders.snapshot import WORK_SUFFIX
from topiccli.text.entries import Skipped, Unreadable, cannot_read
from topiccli.text.readers import BY_EXTENSION, KINDS

STDIN = "-"
# "Mr. Smith" and "report.2024" have no extension.
_ENDING = re.compile(r"(?:\.(\d?[a-z][a-z0-9_-]{0,9}~?))??(?:\.(gz|bz2|xz))?\Z")
_HIDDEN = (".", "~$", "__MACOSX")


class Source(NamedTuple):
    id: str
    path: str  # absolute, or STDIN
    kind: str  # a key of KINDS, or "" if topiccli does not read it
    size: int | None  # None for a pipe, which can be read only once
    compression: str | None = None
    folder: str | None = None  # None unless it was found in a folder
    vocabulary: str | None = None  # the path of a count file's words

    @property
    def metadata(self) -> dict[str, str]:
        return {} if self.folder is None else {"folder": self.folder}

    @property
    def shown(self) -> str:
        """The path for a message."""
        if self.path == STDIN:
            return "standard input"
        return spelled(self.path.removeprefix(f"{Path.cwd()}/"))


def spelled(name: str) -> str:
    """A file name as text that is the same in every locale, even if it is not UTF-8."""
    return name if name.isascii() else os.fsencode(name).decode("utf-8", "backslashreplace")


def file_source(path: str, name: str, folder: str | None = None) -> Source:
    """Describe one file."""
    status = os.stat(path)  # noqa: PTH116
    base = path.rpartition("/")[2].lower()
    ending = _ENDING.search(base)
    assert ending is not None
    kind = BY_EXTENSION.get(ending[1], "") if ending[1] else "bare"
    if kind == "text" and base.startswith("docword."):
        kind = "uci"
    size = status.st_size if stat.S_ISREG(status.st_mode) else None
    return Source(name, path, kind, size, ending[2], folder)


def find_sources(
    inputs: list[str], settings: Input, output: Path | None, lists: Iterable[str] = ()
) -> list[Source | Skipped]:
    """Everything in the inputs, by id. `output` is passed over; `lists` are settings' files."""
    finder = _Finder(settings, output)
    names = _input_names(inputs)
    for given, name in zip(inputs, names, strict=True):
        path = str(Path(given).absolute())
        if given == STDIN:
            finder.found.append(Source(name, STDIN, "bare", None))
        elif not given or not os.path.lexists(path):
            raise InputError(f"{spelled(given) or repr(given)}: no such file or folder.")
        elif os.path.isdir(path):  # noqa: PTH112
            finder.add_folder(os.path.realpath(path), name if len(inputs) > 1 else "")
        else:
            finder.add_file(path, name, None)
    reasons = {os.path.realpath(path): "a word list or metadata table" for path in lists}
    found = _with_vocabularies(finder.found, reasons)
    found = sorted(_readable(found, reasons), key=lambda entry: entry.id)
    _check_flags([entry for entry in found if isinstance(entry, Source)], settings)
    return found


def _check_flags(sources: list[Source], settings: Input) -> None:
    """Refuse a flag that no file of the input can use."""
    holds = {KINDS[source.kind].holds for source in sources}
    if settings.text_column and any(source.size is None for source in sources):
        holds.add("rows")
    flags = {
        "--text-column": (settings.text_column, "rows"),
        "--id-column": (settings.id_column and not settings.metadata, "rows"),
        "--lines": (settings.lines, "lines"),
    }
    for flag, (is_given, needed) in flags.items():
        if is_given and sources and needed not in holds:
            what = "table" if needed == "rows" else "plain text file"
            raise InputError(f"{flag} has no effect, as the input has no {what}. Drop it.")


def _input_names(inputs: list[str]) -> list[str]:
    """Each input's name, with as many of its parent folders as it takes to tell them apart."""
    if not inputs:
        raise InputError("No input was given. Name a folder, a file, or - for standard input.")
    paths = [
        ("stdin",) if given == STDIN else Path(os.path.abspath(given)).parts  # noqa: PTH100
        for given in inputs
    ]
    for path, times in Counter(paths).items():
        if times > 1:
            raise InputError(f"{spelled(inputs[paths.index(path)])} is given twice. Keep one.")
    depths = [1] * len(paths)
    while True:
        names = ["/".join(path[-depth:]) for path, depth in zip(paths, depths, strict=True)]
        uses = Counter(names)
        if len(uses) == len(names):
            return [spelled(name) for name in names]
        depths = [depth + (uses[name] > 1) for depth, name in zip(depths, names, strict=True)]


class _Finder:
    def __init__(self, settings: Input, output: Path | None) -> None:
        self.found: list[Source | Skipped] = []
        self._settings = settings
        self._output = output and os.path.realpath(output)

    def add_folder(self, root: str, root_name: str) -> None:
        pending: list[tuple[str, str, tuple[str, ...]]] = [(root, root_name, ())]
        while pending:
            path, name, above = pending.pop()
            try:
                if any(f"{seen}/".startswith(f"{path}/") for seen in above):
                    raise Unreadable("a link that leads back to a folder above it")
                with os.scandir(path) as listing:
                    entries = sorted(listing, key=lambda entry: entry.name)
            except (OSError, Unreadable) as fault:
                self._fault(f"{root}/{name.removeprefix(root_name).lstrip('/')}", name, fault)
                continue
            for entry in entries:
                below = f"{name}/{spelled(entry.name)}" if name else spelled(entry.name)
                is_folder = os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()  # noqa: PTH112
                if entry.path == self._output or _is_work(entry.name):
                    continue
                if entry.name.startswith(_HIDDEN):
                    self.found.append(Skipped(below, "hidden"))
                elif not is_folder:
                    self.add_file(entry.path, below, name)
                elif (real := os.path.realpath(entry)) == self._output:
                    continue
                elif _matches(below, self._settings.exclude):
                    self.found.append(Skipped(below, "left out by --exclude"))
                elif is_ours(Path(real)):
                    self.found.append(Skipped(below, "a store or model"))
                else:
                    pending.append((real, below, (*above, path)))

    def add_file(self, path: str, name: str, folder: str | None) -> None:
        include, exclude = self._settings.include, self._settings.exclude
        if exclude and _matches(name, exclude):
            self.found.append(Skipped(name, "left out by --exclude"))
        elif include and not _matches(name, include):
            self.found.append(Skipped(name, "left out by --include"))
        else:
            try:
                self.found.append(file_source(path, name, folder))
            except FileNotFoundError:
                self._fault(path, name, Unreadable("a link to nothing"))
            except OSError as error:
                self._fault(path, name, error)

    def _fault(self, path: str, name: str, error: OSError | Unreadable) -> None:
        fault = cannot_read(error) if isinstance(error, OSError) else error
        if self._settings.on_error == "stop":
            raise fault.error(spelled(path))
        self.found.append(Skipped(name, fault.cause, is_fault=True))


def _is_work(name: str) -> bool:
    return name.startswith(".") and name.endswith((WORK_SUFFIX, f"{WORK_SUFFIX}.lock"))


def _matches(name: str, globs: tuple[str, ...]) -> bool:
    """Whether a glob matches consecutive whole steps of the path, in any letter case."""
    path = f"/{name.lower()}/"
    bare = (re.sub(r"^(\./|\*\*/)+", "", glob.lower()).replace("/**/", "/*") for glob in globs)
    return any(fnmatchcase(path, f"*/{glob.strip('/')}/*") for glob in bare)


def _with_vocabularies(
    found: list[Source | Skipped], reasons: dict[str, str]
) -> list[Source | Skipped]:
    """Pair each count file with the file of its words, which is then no document itself."""
    listed = {entry.path for entry in found if isinstance(entry, Source)}
    for place, entry in enumerate(found):
        if isinstance(entry, Skipped) or entry.size is None:
            continue
        beside = f"{entry.path}.vocab"
        if entry.kind and KINDS[entry.kind].holds == "counts":
            plain = Path(entry.path.removesuffix(f".{entry.compression}"))
            names = [f"{plain.name}.vocab", f"{plain.stem}.vocab"]
            names += [f"vocab.{plain.name.removeprefix('docword.')}", "vocab.txt"]
            paths = [beside, *(str(plain.with_name(name)) for name in names)]
        elif entry.kind in ("", "bare", "text") and (entry.folder is None or beside in listed):
            entry, paths = entry._replace(kind="counts"), [beside]
        else:
            continue
        if vocabulary := next(filter(os.path.isfile, paths), None):
            found[place] = entry._replace(vocabulary=vocabulary)
            reasons[os.path.realpath(vocabulary)] = "the vocabulary of a count file"
    return found


def _readable(found: list[Source | Skipped], reasons: dict[str, str]) -> Iterator[Source | Skipped]:
    for entry in found:
        if isinstance(entry, Skipped):
            yield entry
        elif entry.path in reasons and (entry.folder is not None or "vocab" in entry.id):
            yield Skipped(entry.id, reasons[entry.path])
        elif not entry.kind:
            yield Skipped(entry.id, "not a kind of file that topiccli reads")
        elif entry.size is None and (entry.folder is not None or KINDS[entry.kind].is_binary):
            yield Skipped(entry.id, "not a regular file")
        else:
            yield entry
