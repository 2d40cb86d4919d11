"""What a user asks to change in a model, checked, and the topic numbers that follow from it."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from topiccli.errors import InputError
from topiccli.model.model import Model

_SEPARATORS = re.compile("[,，、;]")


class Edits(NamedTuple):
    """All numbers are the parent's. Equal requests are equal values, however they were typed."""

    merges: list[list[int]]
    splits: list[int]
    drops: list[int]
    words: list[str]  # as the model spells them
    names: dict[int, str]

    @property
    def needs_text(self) -> bool:
        return any(self[:4])

    def flags(self) -> list[str]:
        return [
            *(f"--merge {','.join(map(str, group))}" for group in self.merges),
            *(f"--split {topic}" for topic in self.splits),
            *(f"--drop {topic}" for topic in self.drops),
            *([f"--drop-words {','.join(self.words)}"] if self.words else []),
            *(f"--name {topic}={name}" for topic, name in self.names.items()),
        ]

    def sources(self, topics: int) -> list[list[int]]:
        """For each new topic, the old ones that it is made of.

        A topic keeps its number if that still exists. A freed number goes to the second half of a
        split, or else to one of the last topics, so that no others move.
        """
        groups = {topic: [topic] for topic in range(topics) if topic not in self.drops}
        for first, *others in self.merges:
            groups[first] += [groups.pop(other)[0] for other in others]
        size = len(groups) + len(self.splits)
        homeless = [[topic] for topic in self.splits] + [groups[k] for k in groups if k >= size]
        return [groups[number] if number in groups else homeless.pop(0) for number in range(size)]

    def number(self, topic: int, topics: int) -> int:
        """The new number of an old topic, or of its larger half."""
        sources = self.sources(topics)
        if topic < len(sources) and topic in sources[topic]:
            return topic
        return next(number for number, group in enumerate(sources) if topic in group)


def checked_edits(
    model: Model,
    merge: Any = (),
    split: Any = (),
    drop: Any = (),
    drop_words: Any = (),
    name: Any = (),
) -> Edits:
    """Each takes the texts of its flag, or Python's numbers, lists and dicts."""

    def topics(flag: str, value: Any) -> list[int]:
        parts = [part for item in _items(value) for part in item.split()]
        for part in parts:
            if not re.fullmatch(r"#?\d{1,9}", part) or int(part.lstrip("#")) >= len(model.topics):
                raise InputError(
                    f"{flag} {part}: {model.name} has topics 0 to {len(model.topics) - 1}."
                )
        return sorted({int(part.lstrip("#")) for part in parts})

    listed = _listed(merge)
    is_one_group = listed and all(hasattr(each, "__index__") for each in listed)
    groups = {tuple(topics("--merge", each)) for each in ([listed] if is_one_group else listed)}
    if any(len(group) < 2 for group in groups):
        raise InputError("--merge takes two or more different topics, as in --merge 1,3.")
    merges, splits, drops = (
        sorted(map(list, groups)),
        topics("--split", split),
        topics("--drop", drop),
    )
    for topic, uses in Counter([*(k for group in merges for k in group), *splits, *drops]).items():
        if uses > 1:
            raise InputError(
                f"Topic {topic} is in more than one --merge, --split or --drop. Keep one, or list"
                " all the topics of a merge together."
            )
    if len(drops) == len(model.topics):
        raise InputError("--drop would leave no topic. Keep at least one.")

    names: dict[int, str] = {}
    pairs = (
        name.items() if isinstance(name, Mapping) else (str(n).split("=", 1) for n in _listed(name))
    )
    for number, *text in pairs:
        if len(found := topics("--name", number) if text else []) != 1:
            raise InputError(
                f"--name {number}: give a topic and its name, as in --name 2=Treaties."
            )
        topic = next((group[0] for group in merges if found[0] in group), found[0])
        label = " ".join(str(text[0]).split())
        if topic in drops or names.setdefault(topic, label) != label:
            cause = "is also dropped" if topic in drops else "would have two names"
            raise InputError(f"--name: topic {found[0]} {cause}. Keep one of these edits.")

    vectorizer = model.vectorizer
    whole = [
        each for each in _listed(drop_words) if each in vectorizer.words
    ]  # It may hold a comma.
    typed = whole + _items([each for each in _listed(drop_words) if each not in whole])
    words = sorted({vectorizer.words[vectorizer.find(word, model.name)] for word in typed})
    edits = Edits(merges, splits, drops, words, dict(sorted(names.items())))
    if not any(edits):
        raise InputError("Give an edit: --merge, --split, --drop, --drop-words or --name.")
    if len(vectorizer.words) - len(words) < len(edits.sources(len(model.topics))):
        raise InputError("These edits would leave more topics than words. Make fewer.")
    return edits


def _listed(value: Any) -> list[Any]:
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _items(value: Any) -> list[str]:
    parts = (part.strip() for each in _listed(value) for part in _SEPARATORS.split(str(each)))
    return list(filter(None, parts))
