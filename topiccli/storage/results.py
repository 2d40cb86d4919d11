"""Output files. One that exists and is not empty is replaced only if it is an unedited result.

Beside each result lies its record: a hidden file with its SHA-256, and with its permissions.
"""

import hashlib
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from topiccli.errors import BusyError, InputError
from topiccli.runtime.system import PRIVATE_FOLDER_MODE
from topiccli.storage import privacy
from topiccli.storage.files import WORK_SUFFIX, commit, naming, writable
from topiccli.storage.locks import folder_locked, locked
from topiccli.storage.moving import move, remove_folder, wait_until_free

_RECORD_SUFFIX = f".sha256{WORK_SUFFIX}"
_DRAFTS = re.compile(rf"\.drafts-[0-9a-f]{{16}}{re.escape(WORK_SUFFIX)}")
_LONGEST_NAME = 200  # in bytes, of the 255 that a file system allows


class _Result(NamedTuple):
    shown: Path  # as the user named it
    target: Path  # with links resolved
    draft: Path


@contextmanager
def writing_results(
    *paths: Path, restrictions: privacy.Restrictions = frozenset()
) -> Iterator[list[Path]]:
    """Give an empty draft for each path. They replace the paths only if the block succeeds.

    Links and permissions stay, except that no result is more readable than the run's inputs, or
    than `restrictions` allow.
    """
    with ExitStack() as stack:
        tracker = stack.enter_context(privacy.tracking())
        tracker.add(restrictions)
        stack.enter_context(naming(paths[0] if len(paths) == 1 else paths[0].parent))
        results = []
        for path in paths:
            target = Path(os.path.realpath(path))
            with writable(path):
                if target.exists() and not target.is_file():
                    raise InputError(f"{path} is not an ordinary file. Name one as the output.")
                draft = stack.enter_context(_drafts_folder(target.parent)) / "result"
                draft.touch()
            results.append(_Result(path, target, draft))
        yield [result.draft for result in results]
        _put_in_place(results, tracker)


def refuse_unless_result(path: Path) -> None:
    """Refuse a user's file at once. For long work whose output is never the same twice."""
    target = Path(os.path.realpath(path))
    if (digest := _digest(target)) and digest not in _recorded(target):
        raise _refusal(path, target)


def _put_in_place(results: list[_Result], tracker: privacy.Tracker) -> None:
    new_digests = [_digest(result.draft) for result in results]
    with ExitStack() as stack:
        for folder in sorted({result.target.parent for result in results}):
            stack.enter_context(folder_locked(folder))
        for result in results:  # Either all of them are replaced, or none.
            wait_until_free(result.target)
        old_digests = [_digest(result.target) for result in results]
        changes = list(zip(results, old_digests, new_digests, strict=True))
        for result, old, new in changes:
            if old and old != new and old not in _recorded(result.target):
                raise _refusal(result.shown, result.target)
        commit(results[0].target)
        for result, old, new in changes:
            with suppress(FileNotFoundError):
                shutil.copymode(result.target, result.draft)
            if tracker.restrict([result.draft], result.target.parent):
                privacy.report_restricted(result.shown)
            with writable(result.shown):
                _record(result, [old, new])  # After a kill, the path may hold either.
        for result in results:
            move(result.draft, result.target)
        for result, _, new in changes:
            with suppress(OSError, BusyError):  # The result is there, and its record covers it.
                _record(result, [new])


def _refusal(shown: Path, target: Path) -> InputError:
    has_record = _record_of(target).exists()
    cause = "has changed since topiccli wrote it" if has_record else "is not on record as a result"
    return InputError(
        f"{shown} {cause}, so it is left alone. Give the output another name,"
        " or delete the file if it may be replaced."
    )


def _digest(path: Path) -> str:
    """Return the SHA-256 of a file, or an empty string if it is empty or missing."""
    if not path.is_file() or not path.stat().st_size:
        return ""
    with writable(path), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _record_of(target: Path) -> Path:
    return target.with_name(_record_name(target.name))


def _record_name(name: str) -> str:
    encoded = os.fsencode(name)
    if len(encoded) > _LONGEST_NAME:
        name = hashlib.sha256(encoded).hexdigest()
    return f".{name}{_RECORD_SUFFIX}"


def _recorded(target: Path) -> list[str]:
    """Return the digests that an unedited result at this path can have."""
    try:
        return _record_of(target).read_text("ascii", "replace").split()
    except OSError:
        return []


def _record(result: _Result, digests: list[str]) -> None:
    draft = result.draft.with_name("record")
    draft.write_bytes("".join(f"{digest}\n" for digest in digests if digest).encode())
    shutil.copymode(result.draft if result.draft.exists() else result.target, draft)
    move(draft, _record_of(result.target))


@contextmanager
def _drafts_folder(folder: Path) -> Iterator[Path]:
    """Give a private folder inside `folder`. It is locked, to show that its run is alive."""
    drafts = folder / f".drafts-{os.urandom(8).hex()}{WORK_SUFFIX}"
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        stack.callback(remove_folder, drafts)
        with folder_locked(folder):
            _tidy(folder)
            drafts.mkdir(PRIVATE_FOLDER_MODE)
            with suppress(OSError):  # Where nothing can be locked, nothing is tidied either.
                stack.enter_context(locked(drafts / "lock"))
        yield drafts


def _tidy(folder: Path) -> None:
    """Remove the drafts of killed runs, and the records of results that are gone."""
    try:
        names = os.listdir(folder)  # noqa: PTH208
    except OSError:  # A folder may be writable and not readable.
        return
    for name in filter(_DRAFTS.fullmatch, names):
        with suppress(OSError):
            with locked(folder / name / "lock"):
                pass
            remove_folder(folder / name)
    # Names are folded because a file system may ignore their case.
    needed = {_record_name(name).casefold() for name in names}
    for name in names:
        if name.startswith(".") and name.endswith(_RECORD_SUFFIX) and name.casefold() not in needed:
            with suppress(OSError):
                (folder / name).unlink()
