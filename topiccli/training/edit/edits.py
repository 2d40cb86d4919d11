"""What a user asks to change in a model, read and checked."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

from topiccli.errors import InputError
from topiccli.messages import option
from topiccli.model.edits import Edits
from topiccli.model.model import Model

_SEPARATORS = re.compile("[,，、;]")
_THEME_NUMBER = re.compile(r"\s*theme[ _]?(\d{1,9})\s*", re.I)
_TOPIC_NUMBER = re.compile(r"#?(\d{1,9})")


def checked_edits(
    model: Model,
    merge: Any = (),
    split: Any = (),
    drop: Any = (),
    drop_words: Any = (),
    name: Any = (),
) -> Edits:
    """Return the edits, each given as the texts of its flag or as numbers, lists and dicts."""
    merges = _merges(model, merge)
    splits = _topics(model, "split", split)
    drops = _topics(model, "drop", drop)
    for topic, uses in Counter(chain(*merges, splits, drops)).items():
        if uses > 1:
            raise InputError(
                f"Topic {topic} is in more than one {option('merge')}, {option('split')} or"
                f" {option('drop')}. Keep one, or list all the topics of a merge together."
            )
    if len(drops) == len(model.topics):
        raise InputError(f"{option('drop')} would leave no topic. Keep at least one.")

    pairs = _name_pairs(name)
    of_topics = [(key, text) for key, text in pairs if not _THEME_NUMBER.fullmatch(key)]
    names = _names(model, of_topics, merges, drops)
    theme_names = _theme_names(model, pairs)
    words = _words(model, drop_words)
    edits = Edits(
        merges=merges, splits=splits, drops=drops, words=words, names=names, theme_names=theme_names
    )
    if not (edits.needs_text or names or theme_names):
        kinds = ", ".join(map(option, ("merge", "split", "drop", "drop_words")))
        raise InputError(f"Give an edit: {kinds} or {option('name')}.")
    if len(model.vectorizer.words) - len(words) < len(edits.sources(len(model.topics))):
        raise InputError("These edits would leave more topics than words. Make fewer.")
    return edits


def _topics(model: Model, keyword: str, value: Any) -> list[int]:
    """Return the distinct topics that the value of an option names, in ascending order."""
    topics = set()
    for part in chain.from_iterable(item.split() for item in _items(value)):
        number = _TOPIC_NUMBER.fullmatch(part)
        if not number or int(number[1]) >= len(model.topics):
            raise InputError(
                f"{option(keyword)} {part}: {model.name} has topics 0 to {len(model.topics) - 1}."
            )
        topics.add(int(number[1]))
    return sorted(topics)


def _merges(model: Model, value: Any) -> list[list[int]]:
    given = _listed(value)
    if given and all(hasattr(each, "__index__") for each in given):
        given = [given]  # A list of numbers is one merge.
    groups = {tuple(_topics(model, "merge", each)) for each in given}
    if any(len(group) < 2 for group in groups):
        raise InputError(
            f"{option('merge')} takes two or more different topics, as in {option('merge', '1,3')}."
        )
    return sorted(map(list, groups))


def _names(
    model: Model, pairs: list[tuple[str, str]], merges: list[list[int]], drops: list[int]
) -> dict[int, str]:
    """Return the names by topic. That of a merged topic stands under its lowest number."""
    names: dict[int, str] = {}
    for key, name in pairs:
        topics = _topics(model, "name", key)
        if len(topics) != 1:
            raise _misnamed(key)
        (topic,) = topics
        if topic in drops:
            raise InputError(
                f"{option('name')}: topic {topic} is also dropped. Keep one of these edits."
            )
        lowest = next((group[0] for group in merges if topic in group), topic)
        if names.setdefault(lowest, name) != name:
            raise InputError(
                f"{option('name')}: topic {topic} would have two names. Keep one of these edits."
            )
    return dict(sorted(names.items()))


def _theme_names(model: Model, pairs: list[tuple[str, str]]) -> dict[int, str]:
    """Return the names that are given to themes, as in `theme 2=Cards`."""
    count = 0 if model.themes is None else int(model.themes.max()) + 1
    names: dict[int, str] = {}
    for key, name in pairs:
        if not (found := _THEME_NUMBER.fullmatch(key)):
            continue
        theme = int(found[1])
        if theme >= count:
            has = f"themes 0 to {count - 1}" if count else "no themes"
            raise InputError(f"{option('name')} {key}: {model.name} has {has}.")
        if names.setdefault(theme, name) != name:
            raise InputError(
                f"{option('name')}: theme {theme} would have two names. Keep one of these edits."
            )
    return dict(sorted(names.items()))


def _name_pairs(value: Any) -> list[tuple[str, str]]:
    """Return what is to be named, as it was typed, with each name."""
    if isinstance(value, Mapping):
        entries = [(str(key), "=", str(name)) for key, name in value.items()]
    else:
        entries = [str(each).partition("=") for each in _listed(value)]
    for key, equals, _ in entries:
        if not equals:
            raise _misnamed(key)
    return [(key, " ".join(name.split())) for key, _, name in entries]


def _misnamed(key: str) -> InputError:
    example = option("name", "2=Treaties")
    return InputError(f"{option('name')} {key}: give a topic and its name, as in {example}.")


def _words(model: Model, value: Any) -> list[str]:
    """Return the words to drop, as the model spells them."""
    vectorizer = model.vectorizer
    typed: list[str] = []
    for each in _listed(value):
        # A word of the model is not cut, though it may hold a comma.
        typed += [each] if each in vectorizer.words else _items(each)
    return sorted({vectorizer.words[vectorizer.find(word, model.name)] for word in typed})


def _listed(value: Any) -> list[Any]:
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _items(value: Any) -> list[str]:
    """Return the parts of one or several values that separate them by commas."""
    parts = (part.strip() for each in _listed(value) for part in _SEPARATORS.split(str(each)))
    return [part for part in parts if part]
