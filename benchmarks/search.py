"""Compare `search` with BM25, with people's labels as the truth: `python -m benchmarks.search`.

The peer is the bm25s package, with its longer stop list and Snowball's stems, or jieba's words for
Chinese. topiccli has its defaults. A cell is nDCG@10, for three kinds of query:

- rows: the first 25 words of a row that the model lacks; right is any row with its label;
- labels: a label's own name; right is any row with that label;
- quotes: four neighbouring words of a row; right is any row that has them.

The last column is how often `topics --words` shows anything for a column of random groups.
"""

import argparse
import logging
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import bm25s
import numpy as np
import rjieba
import Stemmer

from benchmarks import report
from benchmarks.labelled.corpus import Labelled, read_table
from topiccli import TopicModel
from topiccli.analysis.search.query import read_query
from topiccli.analysis.search.scoring import combined
from topiccli.analysis.search.words import searched_blocks, word_scores
from topiccli.analysis.topics.wording import distinctive_words
from topiccli.corpus.vectors.compact import compact
from topiccli.metadata.groups import Grouping
from topiccli.model.model import Model
from topiccli.text.encoders.encoder import load_encoder
from topiccli.text.encoders.files import find_encoder
from topiccli.text.languages.chinese import HAN_RUN

KINDS = ("rows", "labels", "quotes")
TOP = 10
ROW_WORDS, QUOTE_WORDS = 25, 4
RANDOM_GROUPS = (2, 10, 40)

Searcher = Callable[[str], np.ndarray]
"""Gives each document's score for a query."""


class Question(NamedTuple):
    kind: str
    text: str
    is_right: np.ndarray  # for each document


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("tables", nargs="+", type=Path, help="shuffled label and text, as .tsv or .csv; may be .xz")
    add("--encoder", help="also search by meaning, with this encoder's name or folder")
    add("--vectors", type=Path, help="a folder with that encoder's NAME.npy for each table")
    add("--rows", type=int, default=4000, help="the most rows of a table")
    add("--queries", type=int, default=200, help="of each kind")
    add("--seed", type=int, default=1)
    add("--smoke", action="store_true", help="a tiny run")
    options = parser.parse_args()
    if options.smoke:
        options.rows, options.queries = 200, 5
    return options


def is_chinese(corpus: Labelled) -> bool:
    return sum(bool(HAN_RUN.search(text)) for text in corpus.texts) > len(corpus.texts) / 2


def questions(corpus: Labelled, known: int, count: int, seed: int) -> Iterator[Question]:
    """The model has the first `known` rows."""
    cut, space = (rjieba.cut, "") if is_chinese(corpus) else (str.split, " ")
    texts, labels = corpus.texts[:known], corpus.labels[:known]
    for text, label in zip(corpus.texts[known:], corpus.labels[known:], strict=True):
        yield Question("rows", space.join(cut(text)[:ROW_WORDS]), labels == label)
    for label in sorted(set(labels))[:count]:
        if not label.isdigit() and bool(HAN_RUN.search(label)) == is_chinese(corpus):
            yield Question("labels", label.replace("_", " "), labels == label)
    generator = np.random.default_rng(seed)
    for row in generator.choice(known, count):
        words = cut(texts[row])
        start = generator.integers(max(1, len(words) - QUOTE_WORDS + 1))
        quote = space.join(words[start : start + QUOTE_WORDS])
        yield Question("quotes", quote, np.array([quote in text for text in texts]))


def ndcg(scores: np.ndarray, is_right: np.ndarray) -> float:
    """A document with no score is not found, whatever its place."""
    best = np.argsort(-scores, kind="stable")[:TOP]
    gains = 1 / np.log2(np.arange(len(best)) + 2)
    return (is_right[best] & (scores[best] > 0)) @ gains / max(gains[: is_right.sum()].sum(), 1)


def peer(texts: list[str], chinese: bool) -> Searcher:
    def tokens(some: list[str]) -> list[list[str]]:
        if chinese:
            some = [" ".join(rjieba.cut(text)) for text in some]
            rules = {"stopwords": "zh", "token_pattern": r"\w+"}
        else:
            rules = {"stopwords": "en_plus", "stemmer": Stemmer.Stemmer("en")}
        return bm25s.tokenize(some, return_ids=False, show_progress=False, **rules)

    def scores(text: str) -> np.ndarray:
        (words,) = tokens([text])
        return index.get_scores(words) if words else np.zeros(len(texts))

    index = bm25s.BM25()
    index.index(tokens(texts), show_progress=False)
    return scores


def ours(model: Model, encode: Callable[[list[str]], np.ndarray] | None = None) -> Searcher:
    """The steps of `score_documents`, but the text is split into words once for all queries."""
    blocks = {}

    def scores(text: str) -> np.ndarray:
        query = read_query(text, model.vectorizer)
        script = query.reading.joins_scripts
        if script not in blocks:
            blocks[script] = list(searched_blocks(model.documents, query.reading))
        words = word_scores(query, blocks[script], len(model.documents))
        return combined(model, query, words, compact(encode([text]))[0] if encode else None)

    return scores


def false_alarms(model: Model, topics: int, seed: int) -> list[int]:
    """Return how many words are shown for each of some topics and random columns."""
    generator = np.random.default_rng(seed)
    rows = np.arange(len(model.documents))
    shown = []
    for topic in range(topics):
        for count in RANDOM_GROUPS:
            codes = generator.choice(count, len(rows), p=generator.dirichlet(np.ones(count)))
            groups = Grouping("random", [str(group) for group in range(count)], codes)
            shown.append(len(distinctive_words(model, topic, groups, rows).words))
    return shown


def compare(corpus: Labelled, options: argparse.Namespace) -> tuple[np.ndarray, list[int]]:
    """Return nDCG as kinds x searchers, and the false alarms of `--words`."""
    known = len(corpus.texts) - min(options.queries, len(corpus.texts) // 4)
    texts = corpus.texts[:known]
    estimator = TopicModel(topics=3 if options.smoke else 20, seed=options.seed, threads=1)
    model = estimator.fit(texts).model_
    searchers = [peer(texts, is_chinese(corpus)), ours(model)]
    if options.encoder:
        encode = load_encoder(find_encoder(options.encoder)).encode
        saved = options.vectors and options.vectors / f"{corpus.name}.npy"
        vectors = np.load(saved)[:known] if saved else options.encoder
        searchers.append(ours(estimator.fit(texts, embeddings=vectors).model_, encode))
    figures: dict[str, list[list[float]]] = {kind: [] for kind in KINDS}
    for kind, text, is_right in questions(corpus, known, options.queries, options.seed):
        figures[kind].append([ndcg(search(text), is_right) for search in searchers])
    means = [np.mean(figures[kind] or [[np.nan] * len(searchers)], axis=0) for kind in KINDS]
    return np.array(means), false_alarms(model, 1 if options.smoke else 10, options.seed)


def print_row(name: str, figures: np.ndarray, shown: list[int]) -> None:
    cells = (" / ".join(f"{each:.3f}" for each in kind).replace("nan", "-") for kind in figures)
    alarms = f"{np.count_nonzero(shown)} of {len(shown)}, {sum(shown)} words"
    print(report.table_line(name, *cells, alarms), flush=True)


def main() -> None:
    options = parse_options()
    logging.disable(logging.WARNING)
    print(f"bm25s {bm25s.__version__} / by words{' / with meaning' if options.encoder else ''}\n")
    print(report.table_head("Corpus", *KINDS, "random groups"))
    figures = []
    shown = []
    for path in options.tables:
        corpus = read_table(path, options.rows)
        own_figures, own_shown = compare(corpus, options)
        print_row(corpus.name, own_figures, own_shown)
        figures.append(own_figures)
        shown += own_shown
    if len(figures) > 1:
        print_row("mean", np.nanmean(figures, axis=0), shown)


if __name__ == "__main__":
    main()
