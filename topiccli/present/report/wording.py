"""How groups and periods word each topic, as `topics --by COLUMN --words` tells it."""

from typing import Any

import numpy as np

from topiccli.analysis.own_text import has_words
from topiccli.analysis.topics.ranking import best
from topiccli.analysis.topics.wording import Wording, topic_tokens, wording_of, wording_units
from topiccli.errors import InputError
from topiccli.model.model import Model
from topiccli.present.report.columns import Charted
from topiccli.present.report.privacy import Privacy

_MOST_COLUMNS = 4  # of groups; each takes about as long as reading the text does
_WORDS = 8


def wordings(
    model: Model, columns: Charted, rows: np.ndarray, privacy: Privacy, is_unit_named: bool
) -> list[dict[str, Any]]:
    """Return, for some columns, the distinctive words by topic and group, among these documents.

    The list is empty if the text is not stored, or cannot be read again for want of an extra.
    """
    groupings = [own[0] for own in columns.times] + columns.groups[:_MOST_COLUMNS]
    if not groupings or not has_words(model.documents):
        return []
    is_held = np.zeros(len(model.documents), bool)
    is_held[rows] = True
    try:
        tokens = topic_tokens(model, list(range(len(model.topics))), is_held)
    except InputError:
        return []
    found = []
    for groups in groupings:
        unit = columns.units[groups.name]
        units = wording_units(unit, groups, is_unit_named)
        words = [_by_group(model, wording_of(own, groups, units), privacy) for own in tokens]
        unit_name = unit.name if units is unit.codes else ""
        found.append({"name": groups.name, "unit": unit_name, "words": words})
    return found


def _by_group(model: Model, found: Wording, privacy: Privacy) -> dict[int, list[str]]:
    """Return the most distinctive words of each group that has any, by its place."""
    found = found.only(privacy.shown_words[found.words])
    by_group = {}
    for group in np.unique(found.groups).tolist():
        own = found.only(found.groups == group)
        words = [model.topics.vocabulary[word] for word in own.words.tolist()]
        by_group[group] = [words[place] for place in best(own.scores, _WORDS, words)]
    return by_group
