"""The documents that stand for each length on the scale, and cutting long ones down to it."""

from typing import NamedTuple

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.kernels.randomness import key_of, random_bits
from topiccli.model.fit.scale import LENGTHS
from topiccli.runtime.ragged import offsets_of

_NEAR = 1.2
"""A document within this factor of a length stands for it as it is."""
_LONGEST_CUT = 128
"""Past so many tokens, length has little effect on how much scores vary."""
_FEWEST, _ENOUGH, _MOST = 50, 300, 1000  # documents for one length
_TOKENS = 2**13  # for one length, unless that is not enough documents
_MOST_CUTS = 4  # of one document to one length
_LONGEST_SHUFFLE = 8
"""From a document over so many times as long as its cut, tokens are drawn with replacement."""


class Samples(NamedTuple):
    """Each field has an entry for each sample. They are in the order of their documents."""

    rows: np.ndarray
    steps: np.ndarray  # the place of its length in `LENGTHS`
    is_cut: np.ndarray

    def by_length(self, scores: np.ndarray) -> list[np.ndarray]:
        """Return the samples' scores for each length in turn."""
        return [scores[self.steps == step] for step in range(self.steps.max() + 1)]


def choose_samples(tokens: np.ndarray, is_eligible: np.ndarray, may_cut: bool = True) -> Samples:
    """Return, for each length that enough documents reach, the shortest of those that do."""
    eligible = np.flatnonzero(is_eligible)
    by_chance = random_bits(key_of(0, "fit samples"), eligible)
    by_length = eligible[np.lexsort([by_chance, tokens[eligible]])]
    firsts = np.searchsorted(tokens[by_length], LENGTHS / _NEAR)

    parts = []
    for step, (length, first) in enumerate(zip(LENGTHS.tolist(), firsts.tolist(), strict=True)):
        if len(by_length) - first < min(_FEWEST, len(by_length) / 2):
            break
        wanted = min(max(_TOKENS // length, _ENOUGH), _MOST)
        near = np.searchsorted(tokens[by_length[first:]], length * _NEAR, "right")
        rows = by_length[first : first + max(wanted, near)]
        cuts = may_cut and length <= _LONGEST_CUT
        if cuts and near < len(rows) / 2:
            rows = np.tile(rows, min(max(wanted // len(rows), 1), _MOST_CUTS))
        is_cut = (tokens[rows] > length * _NEAR) & cuts
        parts.append(Samples(rows, np.full(len(rows), step), is_cut))
    rows = np.concatenate([part.rows for part in parts])
    steps = np.concatenate([part.steps for part in parts])
    is_cut = np.concatenate([part.is_cut for part in parts])
    order = np.argsort(rows, kind="stable")
    return Samples(rows[order], steps[order], is_cut[order])


def cut_down(
    counts: Counts, tokens: np.ndarray, rows: np.ndarray, lengths: np.ndarray, key: int
) -> tuple[Counts, np.ndarray]:
    """Return so many random tokens of each of these rows, and the cell that each cell came from.

    `tokens` counts a document's unknown words too, which are drawn like the others.
    """
    is_shuffled = tokens[rows] <= _LONGEST_SHUFFLE * lengths
    pools = np.where(is_shuffled, tokens[rows], lengths)
    sample = np.repeat(np.arange(len(rows)), pools)
    place = np.arange(len(sample)) - offsets_of(pools)[sample]
    chance = (random_bits(key, np.arange(len(sample))) >> np.uint64(32)).astype(np.int64)
    drawn = np.argsort(sample << 32 | chance, kind="stable")[place < lengths[sample]]

    sample = sample[drawn]
    place = np.where(is_shuffled[sample], place[drawn], chance[drawn] % tokens[rows[sample]])
    ends = offsets_of(counts.counts)
    positions = ends[counts.offsets[rows[sample]]] + place
    is_known = positions < ends[counts.offsets[rows[sample] + 1]]
    cells = np.searchsorted(ends, positions[is_known], "right") - 1

    stride = max(len(counts.words), 1)
    pairs, repeats = np.unique(sample[is_known] * stride + cells, return_counts=True)
    cells = pairs % stride
    offsets = offsets_of(np.bincount(pairs // stride, minlength=len(rows)))
    cut = Counts(offsets, counts.words[cells], repeats.astype(np.uint32), counts.vocabulary_size)
    return cut, cells
