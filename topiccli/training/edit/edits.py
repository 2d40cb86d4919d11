"""What a user asks to change in a model, read and checked."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from topiccli.errors import InputError
from topiccli.model.edits import Edits
from topiccli.model.model import Model

_SEPARATORS = re.compile("[,，、;]")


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
    if not (edits.needs_text or edits.names):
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
