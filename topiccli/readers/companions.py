"""Files that belong to the files beside them, and so are no documents themselves."""

import os
import re
from pathlib import Path

from topiccli.readers.files import Source
from topiccli.text.entries import Skipped

_DAY = re.compile(r"\d{4}-\d\d-\d\d\.json")


def with_slack_exports(found: list[Source | Skipped]) -> list[Source | Skipped]:
    """Return the listing with the days of a Slack export as such, and its other JSON skipped.

    An export has `channels.json` beside a folder for each channel, with a file for each day.
    """
    roots = {_folder(each.id) for each in found if each.id.endswith("channels.json")}
    found = _with_lists_of_users(found)
    if not roots:
        return found
    days = {
        each.id
        for each in found
        if _DAY.fullmatch(_name(each.id)) and "/" in each.id and _folder(_folder(each.id)) in roots
    }
    channels = set(map(_folder, days))
    folders = channels | set(map(_folder, channels))
    for place, entry in enumerate(found):
        if isinstance(entry, Source) and entry.kind == "json" and _folder(entry.id) in folders:
            is_day = entry.id in days
            skipped = Skipped(entry.id, "a list of a Slack export, with no messages")
            found[place] = entry._replace(kind="slack") if is_day else skipped
    return found


def slack_users_of(day: Source) -> Path:
    """Return where the export that a day's messages are from lists its users."""
    return Path(day.path).parent.parent / "users.json"


def _with_lists_of_users(found: list[Source | Skipped]) -> list[Source | Skipped]:
    """Make each list of users the companion of one day, so that it is hashed with the input."""
    seen = set()
    for place, entry in enumerate(found):
        if isinstance(entry, Source) and entry.kind == "json" and _DAY.fullmatch(_name(entry.id)):
            users = slack_users_of(entry)
            if users not in seen and os.path.isfile(users):  # noqa: PTH113
                found[place] = entry._replace(companion=str(users))
            seen.add(users)
    return found


def without_bibliographies(found: list[Source | Skipped]) -> list[Source | Skipped]:
    """Return the listing with each BibTeX file skipped that lies beside or below a LaTeX file."""
    places = [
        n for n, each in enumerate(found) if isinstance(each, Source) and each.kind == "bibtex"
    ]
    if places:
        papers = {_folder(each.id) for each in found if each.id.lower().endswith(".tex")}
        for place in places:
            entry = found[place]
            is_named = isinstance(entry, Source) and entry.folder is None
            if not is_named and papers & {_folder(entry.id), _folder(_folder(entry.id))}:
                found[place] = Skipped(entry.id, "the bibliography of a LaTeX file")
    return found


def _folder(name: str) -> str:
    return name.rpartition("/")[0]


def _name(name: str) -> str:
    return name.rpartition("/")[2]
