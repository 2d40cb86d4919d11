"""The edits that a model's flags call for."""

from collections import defaultdict
from typing import NamedTuple

from topiccli.analysis.quality.diagnostics import Flag

_OF_NO_USE = {"empty", "tiny", "junk"}


class Repairs(NamedTuple):
    """Edits that do not contradict each other: no topic is in two of them."""

    merges: list[list[int]]
    splits: list[int]
    drops: list[int]


def repairs(flags: list[list[Flag]]) -> Repairs:
    """Return the duplicates to merge, the mixed topics to split, and those of no use to drop."""
    twins = {
        topic: flag.twin for topic, own in enumerate(flags) for flag in own if flag.twin is not None
    }
    duplicates = defaultdict[int, list[int]](list)
    for topic in twins:
        largest = topic
        while largest in twins:  # Each twin is larger, so this ends.
            largest = twins[largest]
        duplicates[largest].append(topic)

    kinds = {
        topic: {flag.kind for flag in own}
        for topic, own in enumerate(flags)
        if topic not in twins and topic not in duplicates
    }
    drops = [topic for topic in kinds if kinds[topic] & _OF_NO_USE]
    return Repairs(
        merges=[sorted([largest, *others]) for largest, others in sorted(duplicates.items())],
        splits=[topic for topic in kinds if "mixed" in kinds[topic] and topic not in drops],
        drops=drops if len(drops) < len(flags) else [],
    )
