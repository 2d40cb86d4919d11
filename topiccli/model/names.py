"""The names that a user gives topics, in a file of the model folder that the manifest omits."""

import logging
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from topiccli.folders.manifest import NAMES as NAMES
from topiccli.folders.manifest import RETIRED_NAMES as RETIRED_NAMES
from topiccli.folders.snapshot import locate
from topiccli.model.folder import Model
from topiccli.model.topics import Topics

log = logging.getLogger(__name__)

_ENTRY = re.compile(r"(?:topic[ _]?)?(\d{1,10})(?:\s*[:：,，、;=]|[.)]?\s+(?:-\s)?|$)(.*)", re.I)
_HEADER = re.compile(r"(?:topic|id|number)\W+(?:name|label)", re.I)


def named_topics(model: Model) -> Topics:
    """The model's topics, with the user's names in place of the labels from training."""
    folder = locate(model.path) or model.path
    if not (folder / NAMES).exists():
        if (folder / RETIRED_NAMES).exists():
            log.warning(
                "%s is not applied, because a fresh run has renumbered the topics."
                " Correct its numbers and rename it to %s, or delete it.",
                model.path / RETIRED_NAMES,
                NAMES,
            )
        return model.topics
    names = dict(_entries(folder / NAMES, len(model.topics)))
    labels = [names.get(topic) or label for topic, label in enumerate(model.topics.labels)]
    return replace(model.topics, labels=labels)


def _entries(path: Path, topics: int) -> Iterator[tuple[int, str]]:
    """A slip in this file costs a warning, not the run: a nightly job must not stop for a name."""
    import webencodings

    try:
        text, _ = webencodings.decode(path.read_bytes(), "utf-8", errors="strict")
    except (OSError, UnicodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else "save it as UTF-8"
        log.warning("%s is not applied: %s.", path, cause)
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
