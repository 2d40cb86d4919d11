"""Large inputs made from one corpus."""

from collections.abc import Iterator
from itertools import chain, cycle, islice
from pathlib import Path

import numpy as np

from benchmarks.scorer import Document

TAIL_SHARE, TAIL_EXPONENT = 0.02, 1.8
"""So many tokens become rare words, whose ranks follow Zipf's law beyond the vocabulary."""
_LETTERS = str.maketrans("0123456789", "bcdfghjkmn")


def grown(documents: list[Document], times: int) -> Iterator[Document]:
    """Copies of the corpus, with a vocabulary that keeps growing as Heaps' law has it."""
    rng, words = np.random.default_rng(0), len(set(chain.from_iterable(documents)))
    for document in documents * times:
        copy = list(document)
        places = np.flatnonzero(rng.random(len(copy)) < TAIL_SHARE)
        ranks = words * rng.pareto(TAIL_EXPONENT - 1, len(places))
        for place, rank in zip(places, ranks, strict=True):
            copy[place] = f"rare{int(rank)}".translate(_LETTERS)
        yield copy


def pieces(documents: list[Document], length: int, count: int) -> Iterator[Document]:
    tokens = cycle(chain.from_iterable(documents))
    return (list(islice(tokens, length)) for _ in range(count))


def write_lines(path: Path, documents: Iterator[Document]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(" ".join(tokens) + "\n" for tokens in documents)
    return path


def write_files(folder: Path, documents: Iterator[Document]) -> Path:
    for number, tokens in enumerate(documents):
        path = folder / str(number // 1000) / f"{number}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(" ".join(tokens), encoding="utf-8")
    return folder
