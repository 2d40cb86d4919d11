"""From values as people write them to the types of their settings.

Each `read_` function is the `read` of some fields. It raises ValueError with what to write instead.
"""

import os
import re
from typing import Any, NamedTuple

from topiccli.config.languages import PARTS_OF_SPEECH, language_code, part_of_speech

AUTO = 0
"""The value of `model.topics` until `auto` has chosen."""
SWEEP_COUNTS = (10, 20, 40, 80)
SWEEP_SEEDS = 3
_RANGE = re.compile(r"(\d{1,9})\s*(?:[-–—~～:]|\.\.|to)\s*(\d{1,9})")


class TopicRange(NamedTuple):
    """The numbers of topics to choose among, both ends included. A config has AUTO in its place."""

    fewest: int
    most: int

    @property
    def numbers(self) -> range:
        return range(self.fewest, self.most + 1)

    def __str__(self) -> str:
        return f"{self.fewest}-{self.most}"


ANY_NUMBER = TopicRange(fewest=1, most=2**31 - 1)
"""What `auto` chooses in."""
ONE_A_CODE = TopicRange(fewest=AUTO, most=AUTO)
"""What a run with codes and no number of topics asks for."""


def read_range(value: Any) -> TopicRange | None:
    """Return the range that a text such as `6-10`, a pair or a `range` gives, or else None."""
    if isinstance(value, range) and value and value.step == 1:
        value = [value[0], value[-1]]
    if isinstance(value, list) and len(value) == 2:
        value = "-".join(map(str, value))
    found = _RANGE.fullmatch(value.strip()) if isinstance(value, str) else None
    if found is None:
        return None
    span = TopicRange(fewest=int(found[1]), most=int(found[2]))
    if not 1 <= span.fewest <= span.most:
        raise ValueError("A range starts at 1 or more and goes up, as 6-10 does")
    return span


def plain(value: Any) -> Any:
    """Return paths, tuples and NumPy values from Python callers as built-in types."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def listed(value: Any) -> list[Any]:
    """Return the items of a list, or of a text that has commas or spaces between them."""
    if isinstance(value, str):
        return re.findall(r"[^\s,，、;]+", value)
    return list(value) if isinstance(value, list | tuple) else [value]


def number(value: Any) -> Any:
    """Return a text as a number if it is one. msgspec does not read `.5`, `+2` or `100_000`."""
    if isinstance(value, str):
        for read in (int, float):
            try:
                return read(value)
            except ValueError:
                continue
    return value


def names_a_language(entry: str) -> bool:
    """Return whether an entry of a list of files is a language code or `none` instead."""
    return re.fullmatch("[a-z]{2}|none", entry.lower()) is not None


def read_numbers(value: Any) -> list[Any]:
    return [number(part) for item in listed(value) for part in listed(item)]


def read_column_names(value: Any) -> Any:
    """Return the names in a list, or in one text with commas. A name may have spaces."""
    names = value if isinstance(value, list) else [value]
    if len(names) == 1 and isinstance(names[0], str):
        return [name.strip() for name in names[0].split(",")]
    return names


def read_language(value: Any) -> Any:
    """Return `en,de` for `English, de-AT` or a list of the two, and None for `auto`."""
    names = value if isinstance(value, list) else [value]
    if not all(isinstance(name, str) for name in names):
        return value
    codes = dict.fromkeys(language_code(part) for name in names for part in re.split("[,+]", name))
    return ",".join(code for code in codes if code not in ("", "auto")) or None


def read_parts_of_speech(value: Any) -> list[str]:
    parts = {part_of_speech(str(name)) for item in listed(value) for name in listed(item)}
    if not parts.issubset(PARTS_OF_SPEECH):
        raise ValueError(f"Use some of {', '.join(PARTS_OF_SPEECH)}")
    return [part for part in PARTS_OF_SPEECH if part in parts]


def read_word_groups(value: Any) -> dict[str, list[Any]]:
    """Return each label with its words, from a mapping or from its YAML."""
    from topiccli.config.yaml_text import parse_yaml

    if isinstance(value, str) and value.startswith("{"):
        value = parse_yaml(value, value)
    if not isinstance(value, dict):
        raise ValueError("Give each label with its words, as in {'energy': ['oil', 'gas']}")
    return {label: listed(plain(words)) for label, words in value.items()}
