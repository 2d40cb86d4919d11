"""Which documents of a batch are ones that a model holds under the same id, or edits of them.

An id alone proves nothing: each wave of a survey numbers its respondents from 1. So ids are
trusted only where the texts under them agree far more often than chance would have it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise

from topiccli.corpus.update.identity import Content, KnownDocuments, Pairs, WholeDocument

Texts = Callable[[Collection[int]], dict[int, str]]
"""Gives the stored text of these rows."""

LEAST_KAPPA = 0.5
"""Ids are trusted from this agreement beyond chance (Cohen 1960)."""
COINCIDENCES = 0.05
"""Of ids that are not trusted, up to this share may have their old text by chance."""
KEPT_PAIRS = 0.6
"""An edit keeps this share of the pairs of neighbouring words of the shorter form."""
KEPT_LETTERS = 0.8
SHORT = 8
"""A text of fewer words is compared by its letters, and may resemble another by chance."""
_LATEST_NAMESAKES, _RIVALS = 5, 30
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]|[^\W\u0e00-\u0e7f\u3040-\u9fff]+")


def ids_are_trusted(batch: list[WholeDocument], known: KnownDocuments) -> bool:
    """Return whether the ids that the batch shares with the model name the same documents."""
    shared = [document for document in batch if document.id in known.by_id]
    if not shared:
        return False
    earlier = [{each.content for each in known.by_id[document.id]} for document in shared]

    def agreement(shift: int) -> float:
        shifted = earlier[shift:] + earlier[:shift]
        return sum(new.content in old for new, old in zip(shared, shifted, strict=True)) / len(
            shared
        )

    chance = agreement(len(shared) // 2) if len(shared) > 1 else 0.0
    return agreement(0) - chance >= LEAST_KAPPA * (1 - chance)


def unchanged(batch: list[WholeDocument], known: KnownDocuments, is_trusted: bool) -> Pairs:
    """Return the documents that have both the id and the text of one of the model's.

    Where ids are not trusted, a text that others have too is a coincidence, and so are a very few.
    """
    pairs = {}
    paired: set[int] = set()  # Under `dedupe`, an id may come twice with its text.
    for document in batch:
        if is_trusted or known.is_unique(document.content):
            for earlier in known.by_id.get(document.id, ()):
                if earlier.content == document.content and earlier.number not in paired:
                    pairs[document.number] = earlier
                    paired.add(earlier.number)
                    break
    shared = sum(document.id in known.by_id for document in batch)
    return pairs if is_trusted or len(pairs) >= COINCIDENCES * shared else {}


def moved(batch: list[WholeDocument], known: KnownDocuments) -> Pairs:
    """Return the documents whose path only gained or lost leading folders, as with more inputs."""
    by_name = defaultdict[tuple[str, Content], list[WholeDocument]](list)
    for content, equals in known.by_content.items():
        for earlier in equals:
            by_name[earlier.given_id.rpartition("/")[2], content].append(earlier)
    pairs = {}
    for document in batch:
        for earlier in by_name.get((document.id.rpartition("/")[2], document.content), ()):
            shorter, longer = sorted([earlier.given_id, document.id], key=len)
            if longer.endswith(f"/{shorter}"):
                pairs[document.number] = earlier
                break
    return pairs


def edited(
    changed: list[WholeDocument],
    known: KnownDocuments,
    is_trusted: bool,
    new_texts: Texts,
    old_texts: Texts,
) -> Pairs:
    """Return those of the `changed` documents that are plainly edits of one with their id.

    Where ids are not trusted, most of them must be edits, each like no other document.
    """
    candidates = [
        (document, earlier)
        for document in changed
        for earlier in known.by_id[document.id][-_LATEST_NAMESAKES:]
    ]
    if not candidates:
        return {}
    new_forms = _forms(changed, new_texts)
    old_forms = _forms([earlier for _, earlier in candidates], old_texts)
    rivals = list(old_forms.values())[:_RIVALS]

    pairs = {}
    for document, earlier in candidates:
        new, old = new_forms[document.number], old_forms[earlier.number]
        if is_trusted:
            is_edit = new.resembles(old) or new.is_spelled_like(old)
        else:
            others = (rival for rival in rivals if rival is not old)
            is_edit = new.resembles(old) and not any(map(new.resembles, others))
        if is_edit:
            pairs[document.number] = earlier
    return pairs if is_trusted or 2 * len(pairs) >= len(changed) else {}


class _Form:
    """One form of a document, to be compared with another. Its text is "" if none is stored."""

    def __init__(self, document: WholeDocument, text: str) -> None:
        self._passages = set(document.content)
        self._words = _WORD.findall(text.lower())

    @cached_property
    def _word_pairs(self) -> Counter[int]:
        return Counter(map(hash, pairwise(self._words)))

    def resembles(self, other: "_Form") -> bool:
        """Return whether most passages, or else most word pairs, of the shorter are in both."""
        fewer, more = sorted([len(self._passages), len(other._passages)])
        if more > 1 and len(self._passages & other._passages) >= KEPT_PAIRS * fewer:
            return True
        words = min(len(self._words), len(other._words))
        kept = (self._word_pairs & other._word_pairs).total()
        return words >= SHORT and kept >= KEPT_PAIRS * (words - 1)

    def is_spelled_like(self, other: "_Form") -> bool:
        """Return whether one is a short text that the other corrects, or goes on from."""
        shorter, longer = sorted([self._words, other._words], key=len)
        if not 0 < len(shorter) < SHORT:
            return False
        if len(shorter) > 1 and longer[: len(shorter)] == shorter:
            return True
        letters = SequenceMatcher(None, " ".join(shorter), " ".join(longer[: 2 * SHORT]))
        return letters.ratio() >= KEPT_LETTERS


def _forms(documents: list[WholeDocument], texts_of: Texts) -> dict[int, _Form]:
    texts = texts_of({row for document in documents for row in document.rows})
    return {
        document.number: _Form(document, " ".join(texts[row] for row in document.rows))
        for document in documents
    }
