"""The names that a user gives topics, in a file of the model folder that the manifest omits."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from topiccli.config.small_files import as_text, small_bytes
from topiccli.errors import InputError
from topiccli.storage.manifest import NAMES, RETIRED_NAMES
from topiccli.storage.snapshot import locate

log = logging.getLogger(__name__)

_ENTRY = re.compile(r"(?:topic[ _]?)?(\d{1,10})(?:\s*[:：,，、;=]|[.)]?\s+(?:-\s)?|$)(.*)", re.I)
_HEADER = re.compile(r"(?:topic|id|number)\W+(?:name|label)", re.I)


class Names(NamedTuple):
    """The file as it was when the model was loaded. It is parsed only if names are shown."""

    data: bytes | None = None
    path: Path = Path(NAMES)
    problem: str = ""

    def over(self, labels: list[str]) -> list[str]:
        if self.problem:
            log.warning("%s", self.problem)
        names = dict(_entries(self.data, self.path, len(labels))) if self.data else {}
        return [names.get(topic) or label for topic, label in enumerate(labels)]

    def rewritten(self, names: list[str]) -> "Names":
        lines = (f"{topic}: {name}\n" for topic, name in enumerate(names) if name)
        return Names("".join(lines).encode(), self.path)


def read_names(model: Path) -> Names:
    folder, path = locate(model) or model, model / NAMES
    try:
        return Names(small_bytes(folder / NAMES, f"{path} is not applied"), path)
    except InputError as error:
        if (folder / NAMES).exists():
            return Names(problem=str(error))
        problem = (
            f"{model / RETIRED_NAMES} is not applied, because a fresh run has renumbered the"
            f" topics. Correct its numbers and rename it to {NAMES}, or delete it."
        )
        return Names(problem=problem if (folder / RETIRED_NAMES).exists() else "")


def _entries(data: bytes, path: Path, topics: int) -> Iterator[tuple[int, str]]:
    """A slip in this file costs a warning, not the run: a nightly job must not stop for a name."""
    try:
        text = as_text(data, f"{path} is not applied")
    except InputError as error:
        log.warning("%s", error)
        return
    named: set[int] = set()
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if not line.strip(",;") or line.startswith("#") or _HEADER.fullmatch(line):
            continue
        if not (entry := _ENTRY.fullmatch(line)):
            problem = "write a topic's number and its name, as in `0: Oil prices`"
        elif (topic := int(entry[1])) >= topics:
            problem = f"the topics are numbered 0 to {topics - 1}"
        elif topic in named:
            problem = f"topic {topic} already has a name"
        else:
            named.add(topic)
            yield topic, _unquoted(entry[2].strip())
            continue
        log.warning("%s, line %d is not applied: %s.", path, number, problem)


def _unquoted(name: str) -> str:
    """A name as typed, or as a spreadsheet saves one that holds a comma."""
    quoted = re.fullmatch(r'"((?:[^"]|"")*)"', name)
    return quoted[1].replace('""', '"') if quoted else name
