import numpy as np
import pytest

from tests.handmade import topics_of
from topiccli.analysis.topics import matching
from topiccli.analysis.topics.matching import (
    best_pairs,
    closest_topics,
    nearest_topics,
    similarities,
)
from topiccli.corpus.alignment import Alignment


def sides(a, b):
    terms = sorted({*a.vocabulary, *b.vocabulary})
    first, second = (np.array([*map(terms.index, side.vocabulary)]) for side in (a, b))
    return a, b, Alignment(first, second, len(terms))


def test_cosines_match_words_by_key_and_count_the_unshared(monkeypatch):
    monkeypatch.setattr(matching, "_BLOCK_CELLS", 2)
    a = topics_of({"x": 3, "y": 4}, {"z": 1}, beta=1e-9)
    b = topics_of({"new": 4, "y": 3}, {"y": 4, "x": 3}, beta=1e-9)
    np.testing.assert_allclose(similarities(*sides(a, b)), [[12 / 25, 1], [0, 0]], atol=1e-6)
    assert not similarities(*sides(a, topics_of({"other": 1}))).any()


def test_the_match_is_the_best_overall_not_the_greedy_one():
    a = topics_of({"x": 10, "y": 9}, {"x": 10, "z": 10})
    b = topics_of({"x": 1}, {"y": 1}, {"w": 1})
    assert similarities(*sides(a, b)).argmax() == 0
    assert [match[:2] for match in best_pairs(similarities(*sides(a, b)))] == [(0, 1), (1, 0)]


def test_nearest_topics_leave_out_the_topic_itself_and_empty_ones():
    topics = topics_of({"x": 3, "y": 4}, {"x": 1}, {}, {"y": 1}, beta=1e-9)
    found = nearest_topics(topics, 0, 5)
    assert [(m.b, m.similarity) for m in found] == [
        (3, pytest.approx(0.8)),
        (1, pytest.approx(0.6)),
    ]


def test_among_many_topics_the_closest_is_found_without_all_pairs(monkeypatch):
    topics = topics_of(*({f"w{k // 2}": 9, f"own{k}": 3, "said": 1} for k in range(40)), {})
    exact = closest_topics(topics)
    monkeypatch.setattr(matching, "_ALL_PAIRS", 10)
    quick = closest_topics(topics)
    assert [own[0].b for own in quick[:40]] == [k ^ 1 for k in range(40)]
    assert quick[3][0].similarity == pytest.approx(exact[3][0].similarity)
    assert (quick[40], exact[40], len(exact[0])) == ([], [], 39)
    assert max(map(len, quick)) < 12
