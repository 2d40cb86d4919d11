"""From the inputs on a command line to the files to read, each with its id and kind."""

import os
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from unicodedata import normalize

from topiccli.config.settings import InputSettings
from topiccli.errors import InputError
from topiccli.readers.files import STDIN, Packed, Source, file_source, kind_of, spelled
from topiccli.readers.kinds import Listing, refuse_unusable_settings, with_settled_kinds
from topiccli.runtime.system import is_same_path
from topiccli.storage import privacy
from topiccli.storage.files import WORK_SUFFIX
from topiccli.storage.manifest import is_ours
from topiccli.text.entries import Skipped, Unreadable, cannot_read

_HIDDEN = (".", "~$", "__MACOSX")
_BOOKKEEPING = re.compile(  # of Spark, Hive and Dask
    r"_(?:SUCCESS|(?:committed|started)_.*|(?:common_|spark_)?metadata|temporary)"
)
_DELTA = "a Delta table's log, without which rows that it deleted are read too (VACUUM it first)"
_EXCLUDED = "it matches an exclude pattern"
_NOT_INCLUDED = "it matches no include pattern"


def find_sources(
    inputs: list[str], settings: InputSettings, output: Path | None, lists: Iterable[str] = ()
) -> Listing:
    """Return every file of the inputs by id, as a source or as skipped.

    `output` is passed over. `lists` are the files that settings name, which are no documents.
    """
    finder = _FileFinder(settings, output)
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
    found = with_settled_kinds(finder.found, settings, reasons)
    refuse_unusable_settings(found, settings)
    if len(inputs) == 1 and found and isinstance(found[0], Source) and found[0].folder is None:
        found[0] = found[0]._replace(is_alone=True)
    privacy.note_files([*_opened_files(found), *reasons])
    return found


def _opened_files(found: Listing) -> Iterator[str | int]:
    """Yield the paths that will be read, or the descriptor of standard input.

    One file stands for all those beside it that the same people may read.
    """
    seen = set()
    for entry in found:
        if isinstance(entry, Source) and entry.path != STDIN:
            likeness = entry.path.rpartition(os.sep)[0], entry.access
            if entry.access is None or likeness not in seen:
                seen.add(likeness)
                yield entry.path
        elif isinstance(entry, Source):
            with suppress(AttributeError, OSError, ValueError):  # It is closed, or in memory.
                yield sys.stdin.fileno()


def find_members(
    folder: str, names: dict[str, str], archive: Source, size: int, settings: InputSettings
) -> Listing:
    """Return the files of an archive of `size` bytes that is unpacked in `folder`, by id.

    `names` has the true name of each file and folder there.
    """
    root_name = "" if archive.is_alone else archive.id
    finder = _FileFinder(settings, None, names.__getitem__)
    finder.add_folder(os.path.realpath(folder), root_name)
    members: Listing = []
    for entry in finder.found:
        if isinstance(entry, Source):
            shown = f"{archive.shown}/{entry.id.removeprefix(root_name).lstrip('/')}"
            entry = entry._replace(archive=Packed(shown, size))
        members.append(entry)
    members = with_settled_kinds(members, settings, {})
    if archive.is_alone:
        refuse_unusable_settings(members, settings)
    return members


def _input_names(inputs: list[str]) -> list[str]:
    """Return each input's name, with as many parent folders as it takes to tell them apart."""
    if not inputs:
        raise InputError("No input was given. Name a folder, a file, or - for standard input.")
    paths = [
        ("stdin",) if given == STDIN else Path(os.path.abspath(given)).parts  # noqa: PTH100
        for given in inputs
    ]
    _refuse_repeats(inputs, paths)
    depths = [1] * len(paths)
    while True:
        names = ["/".join(path[-depth:]) for path, depth in zip(paths, depths, strict=True)]
        uses = Counter(names)
        if len(uses) == len(names):
            return [spelled(name) for name in names]
        depths = [
            depth + 1 if uses[name] > 1 else depth
            for depth, name in zip(depths, names, strict=True)
        ]


def _refuse_repeats(inputs: list[str], paths: list[tuple[str, ...]]) -> None:
    """Refuse an input that is given twice, even in another letter case if the disk ignores that."""
    alike: dict[str, list[str]] = {}
    for given, path in zip(inputs, paths, strict=True):
        earlier = alike.setdefault("/".join(path).casefold(), [])
        if repeated := next((each for each in earlier if is_same_path(each, given)), None):
            raise InputError(f"{spelled(repeated)} is given twice. Keep one.")
        earlier.append(given)


class _FileFinder:
    """Walks folders, and collects their files in `found`."""

    def __init__(
        self, settings: InputSettings, output: Path | None, named: Callable[[str], str] = spelled
    ) -> None:
        self.found: Listing = []
        self._named = named  # from a name on disk to the one in ids
        self._settings = settings
        self._output = os.path.realpath(output) if output else ""

    def add_folder(self, root: str, root_name: str) -> None:
        # Each folder's real path, its id, and the real paths of the folders on the way to it.
        pending: list[tuple[str, str, tuple[str, ...]]] = [(root, root_name, ())]
        while pending:
            path, name, above = pending.pop()
            try:
                if any((seen + os.sep).startswith(path + os.sep) for seen in above):
                    raise Unreadable("a link that leads back to a folder above it")
                with os.scandir(path) as listing:
                    entries = sorted(listing, key=lambda entry: entry.name)
            except (OSError, Unreadable) as fault:
                self._fault(f"{root}/{name.removeprefix(root_name).lstrip('/')}", name, fault)
                continue
            for entry in entries:
                own = self._named(entry.name)
                below = f"{name}/{own}" if name else own
                is_folder = os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()  # noqa: PTH112
                if self._is_output(entry.path) or _is_work(own):
                    continue
                if own.startswith(_HIDDEN):
                    self.found.append(Skipped(below, "hidden"))
                elif _BOOKKEEPING.fullmatch(own):
                    self.found.append(Skipped(below, "the bookkeeping of a data set"))
                elif own == "_delta_log":
                    self.found.append(Skipped(below, _DELTA, is_fault=True))
                elif not is_folder:
                    self.add_file(entry.path, below, name)
                elif self._is_output(real := os.path.realpath(entry)):
                    continue
                elif _matches(below, self._settings.exclude):
                    self.found.append(Skipped(below, _EXCLUDED))
                elif is_ours(Path(real)):
                    self.found.append(Skipped(below, "a store or model"))
                else:
                    pending.append((real, below, (*above, path)))

    def add_file(self, path: str, name: str, folder: str | None) -> None:
        include, exclude = self._settings.include, self._settings.exclude
        if exclude and _matches(name, exclude):
            self.found.append(Skipped(name, _EXCLUDED))
        elif include and not _matches(name, include) and not _is_named_archive(path, folder):
            self.found.append(Skipped(name, _NOT_INCLUDED))
        else:
            try:
                self.found.append(file_source(path, name, folder))
            except FileNotFoundError:
                self._fault(path, name, Unreadable("a link to nothing"))
            except OSError as error:
                self._fault(path, name, error)

    def _is_output(self, path: str) -> bool:
        return path.casefold() == self._output.casefold() and is_same_path(path, self._output)

    def _fault(self, path: str, name: str, error: OSError | Unreadable) -> None:
        fault = cannot_read(error) if isinstance(error, OSError) else error
        if self._settings.on_error == "stop":
            raise fault.error(spelled(path))
        self.found.append(Skipped(name, fault.cause, is_fault=True))


def _is_named_archive(path: str, folder: str | None) -> bool:
    """Return whether the user named this archive, so that `include` chooses among its files."""
    return folder is None and kind_of(path)[0] in ("zip", "tar")


def _is_work(name: str) -> bool:
    """Return whether this is the unfinished output of a run, or its lock."""
    return name.startswith(".") and name.endswith((WORK_SUFFIX, f"{WORK_SUFFIX}.lock"))


def _matches(name: str, globs: tuple[str, ...]) -> bool:
    """Return whether a glob matches consecutive whole steps of the path, in any letter case."""
    path = f"/{_comparable(name)}/"
    slashed = (_comparable(glob).replace("\\", "/") for glob in globs)
    bare = (re.sub(r"^(\./|\*\*/)+", "", glob).replace("/**/", "/*") for glob in slashed)
    return any(fnmatchcase(path, f"*/{glob.strip('/')}/*") for glob in bare)


def _comparable(name: str) -> str:
    """Return a name in lower case and composed (NFC): a Mac writes `é` as a letter and a mark."""
    return normalize("NFC", name).lower()
