"""Scoring documents by a query's words: BM25 (Robertson and Zaragoza, 2009), with no index.

A word counts in any of its forms, and most as it is spelled. Two neighbours in the query count a
little more where they are neighbours in the text (Metzler and Croft, 2005).
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from topiccli.analysis.own_text import text_blocks
from topiccli.analysis.search.query import Query, Reading
from topiccli.corpus.documents import DocumentTable
from topiccli.text.languages.chinese import HAN_RUN
from topiccli.text.languages.spelling import normalized
from topiccli.text.tokens import Tokens, tokenize
from topiccli.text.words import GAP

SATURATION, LENGTH_WEIGHT = 1.2, 0.75
"""BM25's k1 and b."""


class SearchedBlock(NamedTuple):
    rows: np.ndarray
    texts: list[str]  # `Reading.plain`
    tokens: Tokens
    lengths: np.ndarray  # in words, function words aside


class WordScores(NamedTuple):
    scores: np.ndarray  # a document each; 0 if it has none of the words, and about 1 if it has all
    weights: dict[str, float]  # of the words that some document has
    spellings: dict[str, list[str]]  # of each of those words, as the documents have it


class _Match(Enum):
    EXACT = auto()
    ANY_FORM = auto()
    LITERAL = auto()
    PAIR = auto()


class _Term(NamedTuple):
    match: _Match
    word: str
    next_word: str = ""


class _Postings(NamedTuple):
    rows: np.ndarray
    counts: np.ndarray


_WEIGHTS = {_Match.EXACT: 0.25, _Match.ANY_FORM: 0.75, _Match.LITERAL: 1.0, _Match.PAIR: 0.2}


def searched_blocks(table: DocumentTable, reading: Reading) -> Iterator[SearchedBlock]:
    """Yield the stored text, split into words."""
    for block in text_blocks(table):
        texts = list(map(reading.plain, block.texts))
        tokens = tokenize(texts, reading.tokenizer)
        telling = [GAP if word in reading.function_words else word for word in tokens.words]
        yield SearchedBlock(block.rows, texts, tokens, tokens._replace(keys=telling).lengths())


def word_scores(query: Query, blocks: Iterable[SearchedBlock], documents: int) -> WordScores:
    """Return how well each document matches. Besides a block, only the matches are in memory."""
    lengths = np.zeros(documents)
    found = defaultdict[_Term, list[_Postings]](list)
    spellings = defaultdict[str, set[str]](set)
    for block in blocks:
        lengths[block.rows] = block.lengths
        for term, hits in _hits(query, block, spellings):
            places, counts = np.unique(hits, return_counts=True)
            postings = _Postings(block.rows[places].astype(np.uint32), counts.astype(np.float32))
            found[term].append(postings)

    usual_length = max(1, lengths.sum() / max(1, np.count_nonzero(lengths)))
    halfway = SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * lengths / usual_length)
    scores = np.zeros(documents)
    has_a_word = np.zeros(documents, bool)
    weights = defaultdict[str, float](float)
    total_weight = 0.0
    for term, parts in found.items():
        rows = np.concatenate([part.rows for part in parts])
        counts = np.concatenate([part.counts for part in parts])
        repeats = 1 if term.match is _Match.PAIR else query.keys.get(term.word, 1)
        weight = repeats * _WEIGHTS[term.match] * np.log((documents + 1) / (len(rows) + 0.5))
        scores[rows] += weight * (SATURATION + 1) * counts / (counts + halfway[rows])
        if term.match is not _Match.PAIR:
            has_a_word[rows] = True
            total_weight += weight
            if len(rows):
                weights[term.word] += weight
    return WordScores(
        scores=np.where(has_a_word, scores / (total_weight or 1), 0),
        weights=dict(weights),
        spellings={word: sorted({word, *spellings[word]}) for word in weights},
    )


def _hits(
    query: Query, block: SearchedBlock, spellings: defaultdict[str, set[str]]
) -> Iterator[tuple[_Term, np.ndarray]]:
    """Yield each term with the block's document of each of its uses, and add to `spellings`."""
    tokens = block.tokens
    asked = {*query.keys, *(key for pair in query.pairs for key in pair)}
    forms = _forms(asked, tokens, query.reading)
    is_asked = np.zeros(len(tokens.words), bool)
    is_asked[[word for words in forms.values() for word in words]] = True
    places = np.flatnonzero(is_asked.take(tokens.sequence))
    words_at = tokens.sequence[places]
    documents_at = tokens.offsets.searchsorted(places, "right") - 1
    is_form = {key: np.isin(words_at, words) for key, words in forms.items()}

    for key in query.keys:
        exact = [word for word in forms[key] if tokens.keys[word] == key]
        spellings[key].update(tokens.words[word] for word in forms[key])
        yield _Term(_Match.EXACT, key), documents_at[np.isin(words_at, exact)]
        if HAN_RUN.fullmatch(key):  # The segmenter may have cut the text elsewhere.
            yield _Term(_Match.ANY_FORM, key), _uses(key, re.escape(key), block.texts)
        else:
            yield _Term(_Match.ANY_FORM, key), documents_at[is_form[key]]
    are_neighbours = (np.diff(places) == 1) & (np.diff(documents_at) == 0)
    for first, second in query.pairs:
        is_pair = are_neighbours & is_form[first][:-1] & is_form[second][1:]
        yield _Term(_Match.PAIR, first, second), documents_at[1:][is_pair]
    if query.literals:
        lower = [normalized(text, query.reading.tokenizer.language) for text in block.texts]
        for code in query.literals:
            yield _Term(_Match.LITERAL, code), _uses(code, _whole(code), lower)


def _forms(asked: set[str], tokens: Tokens, reading: Reading) -> dict[str, list[int]]:
    """Return the numbers of the words that are each key, a form of it, or a user word with it."""
    roots = {key: reading.root(key) for key in asked}
    starts = {root[:2] for root in roots.values()}
    by_root = defaultdict[str, list[int]](list)
    for word, key in enumerate(tokens.keys):
        if " " in key:
            for part in {key, *reading.tokenizer.keys(key.split(), are_normalized=True)}:
                by_root[reading.root(part)].append(word)
        elif key[:2] in starts:
            by_root[reading.root(key)].append(word)
    return {key: by_root[root] for key, root in roots.items()}


def _whole(code: str) -> str:
    """Return a pattern that finds `19` neither in `1987` nor in `19.5`, and `c` not in `c++`."""
    text = re.escape(code)
    not_after = (r"[a-z0-9à-ɏ]", r"\w'", r"\d[.,]")
    starts = "".join(f"(?<!{before}{text})" for before in not_after)
    return rf"{text}{starts}(?![a-z0-9à-ɏ+#]|[.,]\d)"


def _uses(text: str, pattern: str, texts: list[str]) -> np.ndarray:
    """Return the place in `texts` of each match of a pattern that looks for `text`."""
    find_all = re.compile(pattern).findall
    places = (place for place, each in enumerate(texts) if text in each for _ in find_all(each))
    return np.fromiter(places, np.int64)
