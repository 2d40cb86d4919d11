"""The new subjects of a night. `alerts` tells of them, and training gives each a topic."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from topiccli.analysis.nights.by_vectors import VectorSearch
from topiccli.analysis.nights.by_words import WordSearch
from topiccli.analysis.nights.groups import GroupSearch, SubjectCandidate
from topiccli.analysis.nights.history import History
from topiccli.analysis.nights.night import Night

FEWEST_TEXTS = 6
"""A subject has so many different texts. The passages of one text count as one."""
_ROOT_SHARE = 0.4
"""It also has this times the root of the night's documents: 9 of 500, and 36 of 8,000."""
MOST_SUBJECTS = 10
_FRUITLESS_STARTS = 8


class Subject(NamedTuple):
    members: np.ndarray
    """Its documents, as places in the night, the most typical first."""


def new_subjects(night: Night, history: History) -> list[Subject]:
    """Return the coherent groups of documents that no topic covers, the largest first."""
    if len(night) < FEWEST_TEXTS:
        return []
    searches: list[GroupSearch] = [WordSearch(night)]
    if night.vectors is not None:
        searches.insert(0, VectorSearch(night, history))

    groups: list[SubjectCandidate] = []
    for search in searches:
        for found in sorted(_candidates(search, night), key=lambda each: -each.strength):
            _add(found, groups)
    subjects = []
    is_taken = np.zeros(len(night), bool)
    for group in groups:
        members = np.flatnonzero(group.is_member & ~is_taken)
        if _is_large_enough(members, night):
            subjects.append(Subject(members[np.argsort(-group.scores[members], kind="stable")]))
            is_taken[members] = True
    return sorted(subjects, key=lambda subject: -len(subject.members))[:MOST_SUBJECTS]


def _candidates(search: GroupSearch, night: Night) -> Iterator[SubjectCandidate]:
    """Yield the groups that pass. A start is skipped if most of it has been tried."""
    is_tried = np.zeros(len(night), bool)
    fruitless = passed = 0
    for start in search.starts():
        if is_tried[start].mean() > 0.5:
            continue
        found = search.grown(start)
        is_tried |= start
        if found.strength >= 1 and _is_large_enough(np.flatnonzero(found.is_member), night):
            is_tried |= found.is_member
            passed += 1
            yield found
        else:
            fruitless += 1
        if fruitless == _FRUITLESS_STARTS or passed == 2 * MOST_SUBJECTS:
            return


def _add(found: SubjectCandidate, groups: list[SubjectCandidate]) -> None:
    """Add a group, or join it to an earlier one that has half of its documents or the reverse."""
    for place, group in enumerate(groups):
        shared = np.count_nonzero(group.is_member & found.is_member)
        if 2 * shared >= min(group.is_member.sum(), found.is_member.sum()):
            groups[place] = group._replace(is_member=group.is_member | found.is_member)
            return
    groups.append(found)


def _is_large_enough(members: np.ndarray, night: Night) -> bool:
    texts = np.unique(night.corpus.documents.fingerprints[night.rows[members]])
    sources = np.unique(night.sources[members])
    is_varied = min(len(texts), len(sources)) >= FEWEST_TEXTS
    return is_varied and len(members) >= _ROOT_SHARE * math.sqrt(len(night))
