"""Names for groups of topics, such as themes.

A phrase would stand for only one of a group's topics. So a group goes by three of its key words,
as `card, pin & stolen`, each from another of its topics as far as can be.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, combinations

import numpy as np

from topiccli.corpus.vectorizer import Vectorizer
from topiccli.model.naming.key_words import JOINT, key_words, plain_words
from topiccli.model.topics import Topics

_WORDS = 3
_AMONG = 15  # the key words that a name is made of, or that an earlier one must still be among
_STEM = 5  # Words that share so many first letters are forms of one, as `charged` and `charge`.
_OWNED = 0.6  # the share of a word's tokens in the group that makes it one topic's word


def names_of_groups(
    coarse: Topics,
    fine: Topics,
    groups: Sequence[list[int]],
    vectorizer: Vectorizer,
    fine_names: Sequence[str],
    earlier: Sequence[str],
    given: Sequence[str],
) -> list[str]:
    """Return a name for each group. A group of one has the name of its topic.

    The others keep their `earlier` name while it holds. None gets a name that is `given`.
    """
    names = [fine_names[first] if not others else "" for first, *others in groups]
    for number, name in enumerate(names):
        if any(name.casefold() == each.casefold() for each in given if each != given[number]):
            names[number] = ""
    taken = {name.casefold() for name in [*names, *given]}
    for number, group in enumerate(groups):
        if names[number]:
            continue
        columns = _telling_words(coarse, number, vectorizer)
        words = dict(list(plain_words(columns, vectorizer).items())[:_AMONG])
        before = earlier[number] if number < len(earlier) else ""
        words_before = set(before.replace(JOINT, ", ").split(", "))
        holds = JOINT in before and words_before.issubset(words.values())
        offers = chain([before] if holds else [], _names(words, fine, group))
        names[number] = next((name for name in offers if name.casefold() not in taken), "")
        taken.add(names[number].casefold())
    return names


def _telling_words(coarse: Topics, group: int, vectorizer: Vectorizer) -> dict[int, float]:
    """Return a group's key words, with a further penalty on those that other groups use too."""
    counts = coarse.word_counts(group)
    weights = {}
    for column, weight in key_words(coarse, group, vectorizer).items():
        share = min(counts[column] / max(vectorizer.term_frequencies[column], 1), 1)
        weights[column] = float(weight * share)
    return dict(sorted(weights.items(), key=lambda entry: -entry[1]))


def _names(words: dict[int, str], fine: Topics, group: list[int]) -> Iterator[str]:
    """Yield names of these words, the best first. A second word of one topic waits for the rest."""
    counts = np.array([fine.word_counts(topic)[list(words)] for topic in group])
    owners: list[int] = []
    turns = []
    spellings = list(words.values())
    for at, of_word in enumerate(counts.T):
        is_owned = of_word.max() > _OWNED * of_word.sum()
        owner = int(of_word.argmax()) if is_owned else -1
        is_other_form = any(each[:_STEM] == spellings[at][:_STEM] for each in spellings[:at])
        turns.append(_AMONG if is_other_form else owners.count(owner) if is_owned else 0)
        owners.append(owner)
    ordered = [spellings[at] for at in np.argsort(turns, kind="stable")]
    for *firsts, last in combinations(ordered, min(_WORDS, len(ordered))) if ordered else ():
        yield JOINT.join(filter(None, [", ".join(firsts), last]))
