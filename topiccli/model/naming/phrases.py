"""The phrases of some texts that could be a name.

A phrase starts and ends with a word of the vocabulary. Between such words it has at most one link,
such as `of the` or `my`. So it never holds a number, a mask, a dropped word or half a question.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise, product
from typing import NamedTuple

import regex

from topiccli.corpus.vectorizer import Vectorizer
from topiccli.model.naming.sample import SampledText
from topiccli.text.languages.plurals import without_number
from topiccli.text.languages.spelling import cased, normalized

Key = tuple[str, ...]
"""A phrase's words without links or plurals: `activate my card` and `activate cards` share one."""

LEAST_SOURCES = 3
"""A phrase of fewer documents is someone's own, and never a name."""
_MOST_WORDS = 3

_ADDRESS_SIGNS = ("@", "://", "www.")
_PIECE = regex.compile(r"\[\w++\]|\w++(?:['&./-]\w++)*+|\n\s\s|\n\n|\S")
_PLAIN_WORD = regex.compile(
    r"(?!(?i:x{3,})$)[\p{L}\p{M}_]++(?:['&-][\p{L}\p{M}]++)*+|\p{L}(?:\.\p{L})++"  # xxxx is a mask
)
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}ー]"
_NEEDLESS_SPACE = regex.compile(rf" (?={_UNSPACED})|(?<={_UNSPACED}) ")

_ARTICLES = ("a", "an", "the", "my")
_PREPOSITIONS = ("of", "for", "in", "on", "at", "with", "from", "by", "up")
_CHINESE_LINKS = ("的", "很", "不", "太", "不太", "没有", "沒有", "非常", "和", "与", "與")
_LINKS = frozenset(
    [
        *product([*_ARTICLES, *_PREPOSITIONS, *_CHINESE_LINKS, "and", "not", "is", "was"]),
        *product(["is", "was"], ["not"]),
        *product([*_PREPOSITIONS, "to"], _ARTICLES),  # Alone, `to` mostly leads to a verb.
    ]
)
_LONGEST_LINK = 3
"""In other languages a link is one or two stop words of up to so many letters, as `de la`."""
_STARTS_OF_OBJECTS = frozenset([*_ARTICLES, "your", "our", "their", "its", "his", "her", "such"])


class Use(NamedTuple):
    """One place where a phrase stands."""

    text: int  # the position of the text in its sample
    pieces: list[str]  # of the whole text
    start: int
    stop: int


class Phrase(NamedTuple):
    """How the texts of one topic use a phrase."""

    spelling: str
    open_starts: float  # the share of its uses that another word leads into
    open_ends: float  # the share that go on with a word, a number, or an object as `amend the`
    after_numbers: float  # the share that follow a number, as a unit does, or follow `how`


class Phrases(NamedTuple):
    """Those of one sample."""

    pieces: list[list[str]]  # of each text
    texts: dict[Key, int]  # how many texts have each, however rare it is
    places: dict[Key, list[tuple[int, int, int]]]
    """The text, start and stop of each use of those that enough texts have."""

    def texts_having(self, key: Key) -> list[int]:
        return list(dict.fromkeys(text for text, _, _ in self.places[key]))

    def uses(self, key: Key) -> list[Use]:
        return [Use(text, self.pieces[text], start, stop) for text, start, stop in self.places[key]]


class PhraseReader:
    """It keeps what it has learned of each word from one sample to the next."""

    def __init__(self, vectorizer: Vectorizer) -> None:
        self._column_of = vectorizer.column_of
        if vectorizer.languages:  # Its vocabulary has their function words too.
            columns = chain.from_iterable(vectorizer.languages.values())
            self._column_of = {vectorizer.keys[column]: column for column in columns}
        self._tokenizer = tokenizer = vectorizer.tokenizer
        self._segmenter = replace(tokenizer, pos=(), lemmas=False)
        joined = chain(map("_".join, tokenizer.phrases), tokenizer.user_words)
        self._parts = {part for key in joined if key in self._column_of for part in parts_of(key)}
        self._keys: dict[str, Key] = {}  # of each piece that was met, as it was written

    def phrases(self, sample: Sequence[SampledText]) -> Phrases:
        """Return the phrases of these texts, single words included."""
        places: defaultdict[Key, list[tuple[int, int, int]]] = defaultdict(list)
        texts = [self._pieces(each.text) for each in sample]
        for text, pieces in enumerate(texts):
            for key, start, stop in self._spans(pieces):
                places[key].append((text, start, stop))
        found = Phrases(pieces=texts, texts=dict.fromkeys(places, 1), places={})
        for key, own in places.items():
            if len(own) > 1:
                found.texts[key] = len({text for text, _, _ in own})
                if found.texts[key] >= LEAST_SOURCES:
                    found.places[key] = own
        return found

    def described(self, uses: list[Use], sample: Sequence[SampledText]) -> Phrase | None:
        """Return how a phrase is used, or None if too few documents have one wording of it."""
        spelling = self._spelling(uses, sample)
        if not spelling:
            return None
        return Phrase(
            spelling=spelling,
            open_starts=sum(map(self._has_open_start, uses)) / len(uses),
            open_ends=sum(map(self._has_open_end, uses)) / len(uses),
            after_numbers=sum(map(_follows_number, uses)) / len(uses),
        )

    def key_of(self, name: str) -> Key:
        """Return the key of a name, or none unless the whole of it is a phrase."""
        pieces = self._pieces(name)
        spans = self._spans(pieces)
        return next((key for key, start, stop in spans if stop - start == len(pieces)), ())

    def words_of(self, text: str) -> Key:
        """Return the known words of a text, as keys have them."""
        return tuple(chain.from_iterable(map(self._keys.__getitem__, self._pieces(text))))

    def _pieces(self, text: str) -> list[str]:
        """Return the words of a text as they are written, and all that stands between them."""
        is_cut = text.endswith("…")
        text = cased(self._tokenizer.cleaned(text.removesuffix("…")))
        if any(sign in text for sign in _ADDRESS_SIGNS):
            runs = text.split()
            text = " ".join(";" if any(s in run for s in _ADDRESS_SIGNS) else run for run in runs)
        if not self._tokenizer.pretokenized and not text.isascii():
            analyzer = self._segmenter.member_for(text).analyzer
            text = analyzer.spaced(analyzer.unwrapped(text))
        pieces = _PIECE.findall(text)
        if is_cut:
            del pieces[-1:]
        for piece in set(pieces).difference(self._keys):
            self._keys[piece] = self._known_words(piece)
        return pieces

    def _known_words(self, piece: str) -> Key:
        """Return the words of the vocabulary that a piece is, or none if it is anything else."""
        tokenizer = self._tokenizer
        if not _PLAIN_WORD.fullmatch(piece):
            return ()
        if tokenizer.pretokenized:
            words = [piece]
        else:
            words = tokenizer.words(normalized(piece, tokenizer.language))
        keys = list(filter(None, tokenizer.keys(words)))
        if not all(key in self._column_of or key in self._parts for key in keys):
            return ()
        return tuple(without_number(part) for key in keys for part in parts_of(key))

    def _spans(self, pieces: list[str]) -> Iterator[tuple[Key, int, int]]:
        """Yield each phrase with the positions of its first piece and of the one after its last."""
        keys = list(map(self._keys.__getitem__, pieces))
        places = [at for at, key in enumerate(keys) if key]
        next_word = {
            at: after
            for at, after in pairwise(places)
            if after == at + 1 or (after <= at + 3 and self._is_link(pieces[at + 1 : after]))
        }
        for start in places:
            key = keys[start]
            last = start
            has_link = False
            yield key, start, last + 1
            while len(key) < _MOST_WORDS and last in next_word:
                if next_word[last] > last + 1:
                    if has_link:
                        break
                    has_link = True
                last = next_word[last]
                key += keys[last]
                yield key, start, last + 1

    def _is_link(self, pieces: list[str]) -> bool:
        words = tuple(map(str.lower, pieces))
        if self._tokenizer.language in (None, "en", "zh"):
            return words in _LINKS
        stop_words = self._tokenizer.stop_words
        return all(len(word) <= _LONGEST_LINK and word in stop_words for word in words)

    def _has_open_start(self, use: Use) -> bool:
        return use.start > 0 and bool(self._keys[use.pieces[use.start - 1]])

    def _has_open_end(self, use: Use) -> bool:
        if use.stop == len(use.pieces):
            return False
        last, following, *further = use.pieces[use.stop - 1 : use.stop + 2]
        if following == "," and further:  # A title may go on, as `Federal Food, Drug` does.
            return last.istitle() and further[0].istitle() and len(further[0]) > 1
        return bool(self._keys[following]) or following in _STARTS_OF_OBJECTS or following.isdigit()

    def _spelling(self, uses: list[Use], sample: Sequence[SampledText]) -> str:
        """Return the usual wording, or "" if too few documents have that very wording.

        It has capitals only where the texts seldom do without them.
        """
        wordings = defaultdict(list)
        for use in uses:
            wordings[" ".join(use.pieces[use.start : use.stop]).lower()].append(use)
        usual = max(wordings.values(), key=len)
        if len({sample[use.text].source for use in usual}) < LEAST_SOURCES:
            return ""
        cases = Counter(" ".join(use.pieces[use.start : use.stop]) for use in usual)
        common = [each for each, count in cases.items() if 4 * count >= max(cases.values())]
        plainest = min(common, key=lambda each: sum(map(str.isupper, each)))
        if plainest.isupper() and (" " in plainest or plainest.lower() in self._keys):
            plainest = plainest.lower()  # It is from a headline.
        first, *rest = plainest.split(" ")
        is_proper = first.lower() not in self._keys and not all(map(_starts_sentence, usual))
        if first.istitle() and not is_proper and not any(map(str.istitle, rest)):
            first = first.lower()
        return _NEEDLESS_SPACE.sub("", " ".join([first, *rest]))


def _starts_sentence(use: Use) -> bool:
    return use.start == 0 or use.pieces[use.start - 1].strip() in ("", ".", "!", "?", '"', "“")


def _follows_number(use: Use) -> bool:
    before = use.pieces[use.start - 1] if use.start else "."
    return before[-1].isdigit() or before.lower() == "how"


def parts_of(key: str) -> list[str]:
    """Return the words of an entry of the vocabulary, which may be a phrase."""
    return key.replace("_", " ").split()
