"""Saying when a flag that was not given would matter. Each looks at a bounded sample or a hash."""

import logging
from itertools import islice

import numpy as np

from topiccli.config.languages import NAMES
from topiccli.config.settings import TokenSettings
from topiccli.corpus.build.segments import Segment
from topiccli.corpus.build.vocabulary import Tally, keys_of
from topiccli.corpus.corpus import Corpus
from topiccli.messages import quoted
from topiccli.runtime.hashing import scrambled
from topiccli.text.cleaning.recurring import recurring
from topiccli.text.cleaning.social import is_post
from topiccli.text.languages.segmenters import SEGMENTERS
from topiccli.text.tokenizer import Tokenizer
from topiccli.text.wordlists import language_of, unsegmented_script

log = logging.getLogger(__name__)
_TEXTS, _CHARACTERS = 300, 60_000
_SHARE, _LEAST = 0.05, 3


class Sample:
    """The distinct texts with the lowest fingerprints, wherever in the input they stand."""

    def __init__(self) -> None:
        self._texts: dict[int, str] = {}

    def add(self, segment: Segment) -> None:
        prints, rows = np.unique(segment.fingerprints, return_index=True)
        texts = (segment.texts[row] for row in rows[:_TEXTS].tolist())
        self._texts.update(zip(prints[:_TEXTS].tolist(), texts, strict=True))
        self._texts = dict(sorted(self._texts.items())[:_TEXTS])

    def texts(self) -> list[str]:
        texts = [*filter(None, self._texts.values())]
        return texts[: max(5, int(np.cumsum([*map(len, texts)]).searchsorted(_CHARACTERS)))]


def hint_at_noise(
    corpus: Corpus, texts: list[str], given: TokenSettings, tokenizer: Tokenizer
) -> None:
    if not given.dedupe:
        _hint_at_copies(corpus)
    if not given.drop_boilerplate:
        lines = recurring(lambda: texts)
        matters = sum(len(line) * uses for line, uses in lines.items()) * 300 > len("".join(texts))
        for line in sorted(lines, key=lambda line: (-lines[line], -len(line)))[: 5 * matters]:
            if lines[line] >= 2 * _SHARE * len(texts) and keys_of(line, tokenizer):
                log.warning(
                    "Lines recur across documents or pages, such as %s."
                    " --drop-boilerplate removes them.",
                    quoted(line),
                )
                break
    posts = [*filter(is_post, texts)]
    if not given.social and len(posts) >= max(_LEAST, 2 * _SHARE * len(texts)):
        log.warning(
            "Many documents have mentions or retweet marks, such as %s."
            " --social drops those, and keeps hashtags whole.",
            quoted(posts[0]),
        )


def _hint_at_copies(corpus: Corpus) -> None:
    """Documents of five words or more count as copies if they have the same ones."""
    codes = scrambled(np.arange(1, corpus.sizes["words"] + 1, dtype=np.uint64))
    identities, sizes = np.array(corpus.documents.fingerprints), np.diff(corpus.counts.offsets)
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
            " --dedupe leaves copies out of training.",
            f"{copies:,}",
            quoted(excerpt or name),
            f"{times.max():,}",
        )


def hint_at_language(tally: Tally, tokenizer: Tokenizer) -> None:
    commonest = tally.commonest(300)
    script = None if tokenizer.pretokenized or tokenizer.pattern else unsegmented_script(commonest)
    if script and script != tokenizer.language:
        name, flag = "in a language without spaces", "Segment it"
        if script in SEGMENTERS:
            name, flag = NAMES[script], f"Give --language {script}, or segment it"
        message = "Much of the text is %s, and is not segmented into words. %s first and give %s."
        log.warning(message, name, flag, "--pretokenized")
    elif tokenizer.stop_words and not script:
        code, words = language_of([*commonest][:20], tally.stop_share() < 0.1)
        if code and code != (tokenizer.language or "en"):
            log.warning(
                "The commonest words (%s) are function words of %s. Give --language %s.",
                ", ".join(words[:4]),
                NAMES.get(code, "another language"),
                code,
            )
