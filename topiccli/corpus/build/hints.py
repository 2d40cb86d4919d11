"""Saying when an option that was not given would matter, from a bounded sample or from hashes."""

import logging
from itertools import islice

import numpy as np

from topiccli.config.languages import NAMES
from topiccli.config.settings import TokenSettings
from topiccli.corpus.build.segments import Segment
from topiccli.corpus.build.vocabulary import WordTally
from topiccli.corpus.corpus import Corpus
from topiccli.corpus.counting import keys_of
from topiccli.messages import option, quoted
from topiccli.runtime.hashing import scrambled
from topiccli.text.cleaning.recurring import recurring
from topiccli.text.cleaning.social import is_post
from topiccli.text.languages.segmenters import SEGMENTERS
from topiccli.text.tokenizer import Tokenizer
from topiccli.text.wordlists import language_of, unsegmented_script

log = logging.getLogger(__name__)
_TEXTS, _CHARACTERS = 300, 60_000
_SHARE, _LEAST = 0.05, 3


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


def hint_at_noise(
    corpus: Corpus, texts: list[str], given: TokenSettings, tokenizer: Tokenizer
) -> None:
    """Warn of copies, boilerplate and the marks of social media that no option removes."""
    if not given.dedupe:
        _hint_at_copies(corpus)
    if not given.drop_boilerplate:
        _hint_at_boilerplate(texts, tokenizer)
    if not given.social:
        _hint_at_posts(texts)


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


def _hint_at_posts(texts: list[str]) -> None:
    posts = [text for text in texts if is_post(text)]
    if len(posts) >= max(_LEAST, 2 * _SHARE * len(texts)):
        log.warning(
            "Many documents have mentions or retweet marks, such as %s."
            " %s drops those, and keeps hashtags whole.",
            quoted(posts[0]),
            option("social", True),
        )


def _hint_at_copies(corpus: Corpus) -> None:
    """Documents of five words or more count as copies if they have the same ones."""
    codes = scrambled(np.arange(1, corpus.sizes["words"] + 1, dtype=np.uint64))
    identities = np.array(corpus.documents.fingerprints)
    sizes = np.diff(corpus.counts.offsets)
    for start, batch in corpus.counts.batches():
        rows = np.flatnonzero(lengths := np.diff(batch.offsets))
        sums = np.add.reduceat(codes[batch.words] * batch.counts, batch.offsets[rows])
        identities[start + rows[lengths[rows] >= 5]] = sums[lengths[rows] >= 5]
    kinds, times = np.unique(identities[sizes > 0], return_counts=True)
    if (copies := int(times.sum()) - len(kinds)) >= max(_LEAST, _SHARE * times.sum()):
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


def hint_at_language(tally: WordTally, tokenizer: Tokenizer) -> None:
    """Warn if the commonest words show a language that the tokenizer was not set for."""
    commonest = tally.commonest(300)
    is_segmented = tokenizer.pretokenized or tokenizer.pattern
    script = None if is_segmented else unsegmented_script(commonest)
    if script and script != tokenizer.language:
        fix = f"it first and give {option('pretokenized', True)}"
        if script in SEGMENTERS:
            name, fix = NAMES[script], f"Give {option('language', script)}, or segment {fix}"
        else:
            name, fix = "in a language without spaces", f"Segment {fix}"
        log.warning("Much of the text is %s, and is not segmented into words. %s.", name, fix)
    elif tokenizer.stop_words and not script:
        code, words = language_of(list(commonest)[:20], tally.stop_share() < 0.1)
        if code and code != (tokenizer.language or "en"):
            log.warning(
                "The commonest words (%s) are function words of %s. Give %s.",
                ", ".join(words[:4]),
                NAMES.get(code, "another language"),
                option("language", code),
            )
