from itertools import islice, product

import numpy as np
import pytest

from topiccli.corpus.build.dedupe import find_originals, signatures_of_texts
from topiccli.text.tokenizer import Tokenizer


def originals(texts):
    return find_originals(signatures_of_texts(texts, Tokenizer())).tolist()


@pytest.mark.slow
@pytest.mark.parametrize(("letters", "length"), [(4, 1), (2, 2), (2, 3)])
def test_no_two_of_many_short_texts_are_copies(letters, length):
    words = list(map("".join, product("abcdefghijklmnopqrstuvwxyz", repeat=letters)))
    texts = list(map(" ".join, islice(product(words, repeat=length), 50_000)))
    assert originals(texts) == list(range(50_000))


def test_copies_are_found_at_any_length():
    words = np.random.default_rng(0).integers(0, 5000, 3000)
    long = " ".join(f"w{word}" for word in words)
    texts = [
        "late",
        "late again",
        long,
        "",
        "LATE!",
        "Late, again.",
        f"{long} more",
        "",
        "again late",
    ]
    assert originals(texts) == [0, 1, 2, 3, 0, 1, 2, 7, 8]
