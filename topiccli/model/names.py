"""The names that a user gives topics and themes, in a file that the manifest omits."""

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
_THEME = re.compile(r"theme[ _]?(?=\d)", re.I)
_HEADER = re.compile(r"(?:topic|id|number)\W+(?:name|label)", re.I)


class Names(NamedTuple):
    """The file as it was when the model was loaded. It is parsed only if names are shown."""

    data: bytes | None = None
    path: Path = Path(NAMES)
    problem: str = ""

    def over(self, labels: list[str]) -> list[str]:
        if self.problem:
            log.warning("%s", self.problem)
        names = dict(_entries(self._lines(), self.path, len(labels), "topic"))
        return [names.get(topic) or label for topic, label in enumerate(labels)]

    def of_themes(self, count: int) -> list[str]:
        """Return the name of each of so many themes, with "" where it has none."""
        names = dict(_entries(self._lines(), self.path, count, "theme"))
        return [names.get(theme, "") for theme in range(count)]

    def rewritten(self, names: list[str]) -> "Names":
        """Return it with these names for the topics. Those of themes stay."""
        lines = [f"{topic}: {name}" for topic, name in enumerate(names) if name]
        return self._of_lines([*lines, *filter(_THEME.match, self._lines())])

    def with_themes(self, names: list[str]) -> "Names":
        """Return it with these names for the themes. All other lines stay."""
        old = self._lines()
        lines = [line for line in old if not _THEME.match(line)]
        lines += [f"theme {theme}: {name}" for theme, name in enumerate(names) if name]
        return self if lines == old else self._of_lines(lines)

    def _of_lines(self, lines: list[str]) -> "Names":
        return Names("".join(f"{line}\n" for line in lines).encode(), self.path)

    def _lines(self) -> list[str]:
        try:
            text = as_text(self.data or b"", f"{self.path} is not applied")
        except InputError as error:
            log.warning("%s", error)
            return []
        return [line.strip() for line in text.splitlines()]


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


def _entries(lines: list[str], path: Path, count: int, kind: str) -> Iterator[tuple[int, str]]:
    """Yield the number and name of each `topic`, or of each `theme`, that the lines name.

    A slip in this file costs a warning, not the run: a nightly job must not stop for a name.
    """
    named: set[int] = set()
    for number, line in enumerate(lines, 1):
        if not line.strip(",;") or line.startswith("#") or _HEADER.fullmatch(line):
            continue
        theme = _THEME.match(line)
        if kind != ("theme" if theme else "topic"):
            continue
        if not (entry := _ENTRY.fullmatch(line, theme.end() if theme else 0)):
            problem = f"write a {kind}'s number and its name, as in `0: Oil prices`"
        elif (topic := int(entry[1])) >= count:
            problem = f"the {kind}s are numbered 0 to {count - 1}"
        elif topic in named:
            problem = f"{kind} {topic} already has a name"
        else:
            named.add(topic)
            yield topic, _unquoted(entry[2].strip())
            continue
        log.warning("%s, line %d is not applied: %s.", path, number, problem)


def _unquoted(name: str) -> str:
    """Return a name without the quotes that a spreadsheet puts around one with a comma."""
    quoted = re.fullmatch(r'"((?:[^"]|"")*)"', name)
    return quoted[1].replace('""', '"') if quoted else name
