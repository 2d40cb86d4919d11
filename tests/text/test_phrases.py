import random
from collections import Counter
from itertools import pairwise
from math import log

import pytest

from topiccli.text import phrases
from topiccli.text.tokenizer import Tokenizer
from topiccli.text.tokens import tokenize


def test_phrases_join_only_true_neighbours_from_the_left():
    texts = ["oil price rise oil-price", "oil, price oil the price oil", "price rise"]
    tokens = tokenize(texts, Tokenizer(stop_words=frozenset({"the"})))
    joined = phrases.join_phrases(tokens, frozenset({("oil", "price"), ("price", "rise")}))
    found = [
        " ".join(filter(None, (joined.keys[word] for word in joined.sequence[start:stop])))
        for start, stop in pairwise(joined.offsets)
    ]
    assert found == ["oil_price rise oil_price", "oil price oil price oil", "price_rise"]


@pytest.mark.parametrize("memory", [2**22, 100])
def test_learned_phrases_equal_a_plain_calculation(monkeypatch, memory):
    monkeypatch.setattr(phrases, "_PAIRS_IN_MEMORY", memory)
    rng = random.Random(0)
    units = [f"w{n}" for n in range(40) for _ in range(40 // (n + 1))] + [
        f"w{n} x{n % 7}" for n in range(25)
    ]
    texts = [" ".join(rng.choices(units, k=12)) for _ in range(100)] + ["one book " * 9]
    uses = Counter(" ".join(texts).split())
    pairs = Counter(pair for text in texts for pair in pairwise(text.split()))
    documents = Counter(pair for text in texts for pair in set(pairwise(text.split())))
    total = uses.total()
    expected = {
        (a, b)
        for (a, b), n in pairs.items()
        if n >= 5 and documents[a, b] >= 2
        if log(n * total / (uses[a] * uses[b])) / -log(n / total) >= 0.4
    }
    parts = [tokenize(texts[start : start + 30], Tokenizer()) for start in range(0, 101, 30)]
    assert 0 < len(expected) < sum(n >= 5 for n in pairs.values()) - 5
    assert phrases.learn_phrases(lambda: parts, 2) == expected
