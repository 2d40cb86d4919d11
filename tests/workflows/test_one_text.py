"""One short text takes a shorter way to its counts than several do, and must get the same."""

import random

import numpy as np
import pytest

from topiccli import TopicModel
from topiccli.text.entries import Document
from topiccli.workflows.reading import document_batches

PIECES = """The the war hat der und ist nicht Häuser rates rate, interest interest rate #tag @ann RT
    u.s. 1,200 co-op idk no comment 房間 房间 7月 http://a.b/c <b> ann's Mr Darcy""".split()  # noqa: SIM905


def texts(seed, count):
    chance = random.Random(seed)
    return [
        chance.choice([" ", "-\n"]).join(chance.choices(PIECES, k=chance.randrange(12)))
        for _ in range(count)
    ]


@pytest.mark.parametrize(
    "settings",
    [
        {"language": "en", "social": False, "max_count": 2},
        {"language": "en,de", "social": True, "drop_names": True},
        {"language": "en", "pretokenized": True},
        {"language": "en", "stem": "en", "phrases": True},
    ],
)
def test_a_text_alone_is_counted_as_among_others(settings):
    model = TopicModel(topics=2, iterations=1, runs=1, min_docs=9, **settings).fit(texts(0, 60))
    vectorizer = model.model_.vectorizer
    new = ["", "no comment", *texts(1, 60)]
    documents = [Document(str(row), text, {}) for row, text in enumerate(new)]
    (together,) = document_batches(vectorizer, documents)
    for row, document in enumerate(documents):
        (alone,) = document_batches(vectorizer, [document])
        np.testing.assert_equal(alone, together.rows(row, row + 1))
    assert np.array_equal(model.transform(new[-1:])[0], model.transform(new)[-1])
