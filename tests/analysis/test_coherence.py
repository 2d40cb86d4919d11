from itertools import combinations
from math import log

import numpy as np
import pytest

from tests.handmade import counts_of, topics_of
from topiccli.analysis.quality.coherence import coherence
from topiccli.analysis.topics.top_words import top_spellings, top_words


def random_case(documents, density):
    rng = np.random.default_rng(1)
    topics = topics_of(*({f"w{w}": rng.uniform(1, 99) for w in range(30)} for _ in range(4)))
    present = rng.random((documents, 30)) < density * rng.random((documents, 1))
    return topics, present * rng.integers(1, 4, present.shape)


@pytest.mark.parametrize(("documents", "density"), [(60, 0.3), (5000, 0.2)])
def test_equals_a_count_with_sets_however_the_text_is_batched(documents, density):
    topics, table = random_case(documents, density)
    holders = [set(np.flatnonzero(column)) for column in table.T]
    total = len(set.union(*holders))

    def scores(a, b):
        both = len(a & b)
        npmi = log(total * both / len(a) / len(b)) / log(total / both) if both else -1
        return npmi, log((both + 1) / len(a))

    tops = ([holders[word] for word in top_words(topics, k, 10)] for k in range(4))
    expected = [np.mean([scores(*pair) for pair in combinations(top, 2)], axis=0) for top in tops]
    whole = coherence(topics, [counts_of(table)])
    np.testing.assert_allclose(whole, expected, rtol=1e-10)
    assert np.array_equal(whole, coherence(topics, map(counts_of, np.array_split(table, 7))))


def test_npmi_equals_gensim_with_the_document_as_its_window():
    from gensim.corpora import Dictionary
    from gensim.models import CoherenceModel

    topics, table = random_case(300, 0.8)
    texts = [[topics.vocabulary[w] for w in np.flatnonzero(row)] for row in table if row.any()]
    peer = CoherenceModel(
        topics=[top_spellings(topics, k, 10) for k in range(4)],
        texts=texts,
        dictionary=Dictionary(texts),
        coherence="c_npmi",
        window_size=30,
        topn=10,
        processes=1,
    )
    ours = coherence(topics, [counts_of(table)])[:, 0]
    np.testing.assert_allclose(ours, peer.get_coherence_per_topic(), atol=1e-8)


def test_every_corner_has_a_finite_score():
    topics = topics_of({"a": 2, "b": 1}, {"c": 2, "d": 1}, {"a": 3, "b": 2, "e": 1}, {"a": 1}, {})
    table = np.array([[1, 1, 1, 0, 0], [1, 1, 0, 1, 0], [0, 0, 0, 0, 0]])
    always, never, no_pair = [1, log(3 / 2)], [-1, 0], [0, log(1 / 2)]
    found = coherence(topics, [counts_of(table)])
    np.testing.assert_allclose(found, [always, never, always, no_pair, no_pair], atol=1e-12)
    assert not coherence(topics, []).any()
