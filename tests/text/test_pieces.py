import random

import pytest

from topiccli.text import pieces


@pytest.mark.parametrize("block", [1, 40, 2**20])
def test_pieces_are_those_of_split_numbered_by_first_use(monkeypatch, block):
    monkeypatch.setattr(pieces, "BLOCK", block)
    chance = random.Random(0)
    spaces = [chr(code) for code in range(0x10000) if chr(code).isspace()]
    words = [
        "a" * size + end for size in range(18) for end in ("a", "b", "\0", "é", "天", "\udcff")
    ]
    texts = [
        "".join(chance.choice(chance.choice([words, spaces])) for _ in range(chance.randrange(20)))
        for _ in range(100)
    ] + [" ".join(words * 2), ""]
    numbers = pieces.numbering()
    sequence, offsets = pieces.split_and_number(texts, numbers)
    expected = [piece for text in texts for piece in text.split()]
    assert list(numbers) == list(dict.fromkeys(expected))
    assert sequence.tolist() == [numbers[piece] for piece in expected]
    assert (offsets[1:] - offsets[:-1]).tolist() == [len(text.split()) for text in texts]
