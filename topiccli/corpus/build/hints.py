"""Saying when an option that was not given would matter, from a bounded sample or from hashes."""

import logging
from itertools import islice

import numpy as np

from topiccli.corpus.build.recipe import Recipe
from topiccli.corpus.build.segments import Segment
from topiccli.corpus.corpus import Corpus
from topiccli.corpus.counting import keys_of
from topiccli.messages import option, quoted
from topiccli.runtime.hashing import scrambled
from topiccli.text.cleaning.recurring import recurring
from topiccli.text.tokenizer import Tokenizer

log = logging.getLogger(__name__)
_TEXTS, _CHARACTERS = 300, 60_000
_SHARE, _LEAST = 0.05, 3
_WORDS_OF_A_COPY, _WORDS_OF_A_REPOST = 6, 3
"""Distinct words, stop words aside. Many people give the same shorter answer by themselves."""


class TextSample:
    """The distinct texts with the lowest fingerprints, wherever in the input they stand."""

    def __init__(self) -> None:
        self._texts: dict[int, str] = {}

    def add(self, segment: Segment) -> None:
        prints, rows = np.unique(segment.fingerprints, return_index=True)
        texts = (segment.texts[row] for row in rows[:_TEXTS].tolist())
        self._texts.update(zip(prints[:_TEXTS].tolist(), texts, strict=True))
        self._texts = dict(sorted(self._texts.items())[:_TEXTS])

    def texts(self) -> list[str]:
        """Return as many of them as fit in `_CHARACTERS`, and at least five."""
        texts = [text for text in self._texts.values() if text]
        fitting = int(np.cumsum([len(text) for text in texts]).searchsorted(_CHARACTERS))
        return texts[: max(5, fitting)]


def hint_at_noise(corpus: Corpus, texts: list[str], recipe: Recipe) -> None:
    """Warn of copies and boilerplate that no option removes."""
    if not recipe.config.tokens.dedupe:
        _hint_at_copies(corpus)
    if not recipe.config.tokens.drop_boilerplate:
        _hint_at_boilerplate(texts, recipe.tokenizer)


def _hint_at_boilerplate(texts: list[str], tokenizer: Tokenizer) -> None:
    uses = recurring(lambda: texts)
    recurring_characters = sum(len(line) * times for line, times in uses.items())
    if 300 * recurring_characters <= sum(map(len, texts)):
        return
    for line in sorted(uses, key=lambda line: (-uses[line], -len(line)))[:5]:
        if uses[line] >= 2 * _SHARE * len(texts) and keys_of(line, tokenizer):
            message = "Lines recur across documents or pages, such as %s. %s removes them."
            log.warning(message, quoted(line), option("drop_boilerplate", True))
            return


def _hint_at_copies(corpus: Corpus) -> None:
    """Warn if many documents have the very words of another, and too many to share by chance."""
    fewest = _WORDS_OF_A_REPOST if corpus.vectorizer.config.tokens.social else _WORDS_OF_A_COPY
    codes = scrambled(np.arange(1, corpus.sizes["words"] + 1, dtype=np.uint64))
    identities = np.zeros(len(corpus.documents), np.uint64)
    sizes = np.diff(corpus.counts.offsets)
    for start, batch in corpus.counts.batches():
        rows = np.flatnonzero(np.diff(batch.offsets))
        sums = np.add.reduceat(codes[batch.words] * batch.counts, batch.offsets[rows])
        identities[start + rows] = sums
    kinds, times = np.unique(identities[sizes >= fewest], return_counts=True)
    if (copies := int(times.sum()) - len(kinds)) >= max(_LEAST, _SHARE * np.count_nonzero(sizes)):
        row = int(np.argmax(identities == kinds[times.argmax()]))
        pairs = zip(corpus.documents.excerpts(), corpus.documents.ids(), strict=True)
        excerpt, name = next(islice(pairs, row, None))
        log.warning(
            "%s documents are copies of others; the commonest, %s, comes %s times."
            " %s leaves copies out of training.",
            f"{copies:,}",
            quoted(excerpt or name),
            f"{times.max():,}",
            option("dedupe", True),
        )
