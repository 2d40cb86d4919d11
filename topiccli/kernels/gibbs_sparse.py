"""The sweep of `gibbs_dense.py` for many topics: it weighs those that a token's document holds.

The split into two terms is that of SparseLDA (Yao, Mimno and McCallum 2009), taken word by word.
A document's draws depend on no other document, so neither does it matter how they are shared out.
"""

from typing import Any, NamedTuple

import numpy as np

from topiccli.kernels.compiling import kernel
from topiccli.kernels.draws import LAST_LEVEL, drawn_lane, halve, mass_left, top_level, uniforms
from topiccli.kernels.gibbs_dense import LEAST_SHARE
from topiccli.kernels.lanes import larger, load, spread, store
from topiccli.kernels.layout import LANES
from topiccli.kernels.scalars import bump, get, get_bits, prefetch, put
from topiccli.kernels.tokens import Assignments, repeats_of
from topiccli.kernels.topic_lists import TopicLists, find_entry, only_lane, weigh_entries


class TokensByWord(NamedTuple):
    """The same tokens, word by word."""

    offsets: np.ndarray  # int64, words + 1
    documents: np.ndarray  # uint32
    places: np.ndarray  # uint32: each one's place in `Assignments`


@kernel
def order_by_word(tokens: Assignments, by_word: TokensByWord) -> None:
    """Fill `by_word`, whose offsets are all 0, by a counting sort."""
    offsets, documents, places = by_word
    for token in range(len(tokens.words)):
        bump(offsets, get(tokens.words, token), 1)
    for word in range(1, len(offsets)):
        bump(offsets, word, get(offsets, word - 1))
    for document in range(len(tokens.offsets) - 2, -1, -1):
        first = get(tokens.offsets, document)
        for token in range(get(tokens.offsets, document + 1) - 1, first - 1, -1):
            place = bump(offsets, get(tokens.words, token), -1)
            put(documents, place, document)
            put(places, place, token)


@kernel
def sweep_sparse(
    tokens: Assignments,
    by_word: TokensByWord,
    lists: TopicLists,
    alpha: np.ndarray,
    word_topic_counts: np.ndarray,
    beta: np.ndarray,
    extra: Any,
    inverses: np.ndarray,
    topic_count: int,
    scratch: np.ndarray,
    prior_sums: np.ndarray,
) -> None:
    """Draw each token's topic anew, and keep the documents' `lists` up to date.

        p(z = k) ∝ α[k] φ[w,k] + n[d,k] φ[w,k],  with the token itself out of every count

    The first term is summed once a word, lane by lane. `scratch` is float32, 2 x (width + 2 LANES).
    """
    width, stride, last_place = len(inverses), scratch.shape[1], len(by_word.places) - 1
    # `scratch` has φ of the word, and then the running sums of one draw.
    sums, first_level = stride, top_level(width)
    # This is LANES. LLVM cannot tell, and so leaves short loops whole, with fewer branches to miss.
    step = (stride - width) // 2

    def enter_word(word: int) -> Any:
        running = spread(0)
        for at in range(0, width, LANES):
            phi = load(word_topic_counts, word * width + at) + spread(get(beta, word))
            if extra is not None:
                phi = phi + load(extra, word * width + at)
            phi = phi * load(inverses, at)
            running = running + phi * load(alpha, at)
            store(scratch, at, phi)
            store(prior_sums, at, running)
        return running

    def ask_ahead(place: int) -> None:
        far, near = min(place + 10, last_place), min(place + 4, last_place)
        prefetch(lists.spans, 3 * get(by_word.documents, far), 1)
        prefetch(tokens.topics, get(by_word.places, far), 1)
        prefetch(tokens.repeats, get(by_word.places, far) * (len(tokens.repeats) > 1), 1)
        first = get(lists.spans, 3 * get(by_word.documents, near))
        prefetch(lists.topics, first, 32)
        prefetch(lists.counts, first, 32)

    def drawn_by_prior(lane: int, old: int, excess: float) -> int:
        """Return the topic in that lane of the first term, passing over the token's `excess`."""
        cell = sums + stride - LANES + lane
        left = get(scratch, cell)
        if lane == old & (LANES - 1) and left >= get(prior_sums, old) - excess:
            put(scratch, cell, left + excess)
        topic = lane
        for level in range(first_level, LAST_LEVEL - 1, -1):
            topic = halve(prior_sums, topic, level, get_bits(scratch, cell))
        return min(topic, topic_count - 1)

    for word in range(len(by_word.offsets) - 1):
        if get(by_word.offsets, word) == get(by_word.offsets, word + 1):
            continue
        prior_mass = enter_word(word)
        for place in range(get(by_word.offsets, word), get(by_word.offsets, word + 1)):
            ask_ahead(place)
            token, span = get(by_word.places, place), 3 * get(by_word.documents, place)
            old, size = get(tokens.topics, token), repeats_of(tokens.repeats, token)
            first, last = get(lists.spans, span), get(lists.spans, span + 1)

            own = np.float32(size) * get(inverses, old)
            own_phi = max(get(scratch, old) - own, np.float32(0))
            own_phi /= max(np.float32(1) - own, np.float32(LEAST_SHARE))
            excess = (get(scratch, old) - own_phi) * get(alpha, old)
            running = larger(prior_mass - only_lane(old, excess), spread(0))
            store(scratch, sums, running)

            own_entry, listed = first, 0
            while first + listed < last:
                weights, lane = weigh_entries(lists, first + listed, old, size, own_phi, scratch)
                own_entry = first + listed + lane if lane < LANES else own_entry
                running = running + weights
                listed += step
                store(scratch, sums + listed, running)

            lefts = mass_left(running, uniforms(get(lists.spans, span + 2) + token)[0])
            store(scratch, sums + stride - LANES, lefts)
            lane = drawn_lane(lefts)
            left = get_bits(scratch, sums + stride - LANES + lane)
            drawn, at = lane - LANES, 0
            while at < listed:
                drawn += LANES * (get_bits(scratch, sums + at + lane) <= left)
                at += step

            if drawn >= 0:
                entry = min(first + drawn, last - 1)
                new = get(lists.topics, entry)
            else:
                new = drawn_by_prior(lane, old, excess)
                entry, at = last, first
                while at < last:
                    lane = find_entry(lists, at, new)
                    entry = at + lane if lane < LANES else entry
                    at += step
                put(lists.topics, entry, new)
                last += entry == last
            bump(lists.counts, entry, size)
            if bump(lists.counts, own_entry, -size) == 0:
                last -= 1
                put(lists.topics, own_entry, get(lists.topics, last))
                put(lists.counts, own_entry, get(lists.counts, last))
                put(lists.topics, last, topic_count)
                put(lists.counts, last, 0)
            put(lists.spans, span + 1, last)
            put(tokens.topics, token, new)
