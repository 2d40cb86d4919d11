"""Tokens in blocks that threads sample at once (Yan, Xu and Qi 2009), set by the corpus alone."""

import heapq
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.kernels.layout import LANES
from topiccli.runtime.ragged import offsets_of

MIN_BLOCK_TOKENS = 2**14
MAX_GROUPS = 128


class Partition(NamedTuple):
    """Tokens block by block, and the blocks in the order that a sweep takes them."""

    documents: np.ndarray  # of each token
    words: np.ndarray  # of each token
    starts: np.ndarray  # each block's first token
    stops: np.ndarray
    groups: int  # the side of the grid of document groups x word groups
    streams: int  # how many tokens of a block the dense kernel draws at once; one is exact
    repeats: np.ndarray  # as in `Assignments`
    lengths: np.ndarray  # the tokens of each document
    word_totals: np.ndarray  # the tokens of each word


def groups_for(tokens: int) -> int:
    """Return the side of the grid, which is also the number of threads that it can keep busy."""
    groups = 1
    while groups < MAX_GROUPS and tokens >= (2 * groups) ** 2 * MIN_BLOCK_TOKENS:
        groups *= 2
    return groups


def interleaving(size: int) -> np.ndarray:
    """Cut range(size) into LANES runs, longest first, and take from each in turn."""
    run, longer = divmod(size, LANES)
    streams = np.arange(LANES)
    firsts = streams * run + np.minimum(streams, longer)
    return (np.arange(run + 1)[:, None] + firsts).ravel()[:size]


def partition_cells(counts: Counts) -> Partition:
    """Return one block in which a word's tokens in a document, under 256, are drawn as one."""
    order = interleaving(len(counts.words))
    return Partition(
        documents=counts.cell_documents()[order],
        words=counts.words[order],
        starts=np.array([0]),
        stops=np.array([len(order)]),
        groups=1,
        streams=LANES,
        repeats=counts.counts.astype(np.uint8)[order],
        lengths=counts.lengths(),
        word_totals=counts.word_totals(),
    )


def partition_tokens(counts: Counts, groups: int = 0, *, by_word: bool) -> Partition:
    """Return a grid of blocks, of the side that suits the corpus unless `groups` gives one.

    Within a block, tokens come word by word, or else as interleaved streams of documents.
    """
    lengths = counts.lengths()
    word_totals = counts.word_totals()
    firsts = offsets_of(lengths)
    tokens = int(firsts[-1])
    groups = groups or groups_for(tokens)
    streams = 1 if by_word or groups == 1 else LANES
    document_cuts = np.searchsorted(firsts, np.arange(groups + 1) * tokens // groups)
    word_groups = _balanced_groups(word_totals, groups)

    documents = np.empty(tokens, np.uint32)
    words = np.empty(tokens, np.uint32)
    sizes = np.zeros((groups, groups), np.int64)
    for group, (start, stop) in enumerate(pairwise(document_cuts)):
        part = counts.rows(start, stop)
        span = slice(firsts[start], firsts[stop])
        cell_groups = word_groups[part.words]
        order = np.lexsort((part.words, cell_groups) if by_word else (cell_groups,))
        repeats = part.counts[order]
        documents[span] = np.repeat(part.cell_documents()[order] + np.uint32(start), repeats)
        words[span] = np.repeat(part.words[order], repeats)
        sizes[group] = np.bincount(cell_groups, part.counts, groups)
        counts.release()
        if streams > 1:
            for first, last in pairwise(firsts[start] + offsets_of(sizes[group])):
                order = interleaving(last - first)
                documents[first:last] = documents[first:last][order]
                words[first:last] = words[first:last][order]

    bounds = offsets_of(sizes.ravel())
    blocks = _blocks_by_round(groups)
    return Partition(
        documents=documents,
        words=words,
        starts=bounds[blocks],
        stops=bounds[blocks + 1],
        groups=groups,
        streams=streams,
        repeats=np.ones(1, np.uint8),
        lengths=lengths,
        word_totals=word_totals,
    )


def _blocks_by_round(groups: int) -> np.ndarray:
    """Return the cells of the grid, a diagonal for each round.

    The diagonals' shifts come in bit-reversed order, which has the even ones first, so that a word
    group seldom moves to another thread's cache.
    """
    side = np.arange(groups)
    shifts = np.array(sorted(range(groups), key=lambda shift: f"{shift:08b}"[::-1]))
    return (side * groups + (side + shifts[:, None]) % groups).ravel()


@cache
def block_orders(groups: int, threads: int) -> list[np.ndarray]:
    """Return for each thread the blocks in the order that it tries them.

    In each round its own document groups come first. Then it helps with the others, from the end.
    """
    side = np.arange(groups)
    threads = min(threads, groups)
    orders = [
        np.append(side[side % threads == thread], side[side % threads != thread][::-1])
        for thread in range(threads)
    ]
    return [(side[:, None] * groups + order).ravel() for order in orders]


def _balanced_groups(totals: np.ndarray, groups: int) -> np.ndarray:
    """Give each word, commonest first, to the group with the fewest tokens so far."""
    loads = [(0, group) for group in range(groups)]
    order = np.argsort(-totals, kind="stable")
    chosen = []
    for size in totals[order].tolist():
        load, group = loads[0]
        heapq.heapreplace(loads, (load + size, group))
        chosen.append(group)
    word_groups = np.empty(len(totals), np.uint8)
    word_groups[order] = chosen
    return word_groups
