"""Nights of documents drawn from planted subjects, each with words of its own."""

import numpy as np

USUAL = (0.25, 0.2, 0.2, 0.16, 0.16, 0.03)
"""The shares of the subjects that a model learns. Any with a higher number is new."""
SETTINGS = {"topics": 6, "iterations": 40, "threads": 1}
_OWN_WORDS, _COMMON_WORDS, _DIMENSIONS = 25, 60, 24
_LETTERS = "bcdfghjklm"


def word(subject, number):
    return "".join(f"{_LETTERS[int(digit)]}o" for digit in f"{subject:02}{number:02}")


def subjects_of(size, seed, shares=USUAL, **extra):
    """Return a subject for each document. `s6=30` puts 30 documents of subject 6 first."""
    first = [int(name[1:]) for name, count in extra.items() for _ in range(count)]
    drawn = np.random.default_rng(seed).choice(len(shares), size - len(first), p=shares)
    return np.array([*first, *drawn])


def texts_of(subjects, seed, length=10):
    """Return texts in which a third of the words are common to all subjects."""
    rng = np.random.default_rng(seed)
    ranks = 1 / np.arange(2, _OWN_WORDS + 2)
    own = rng.choice(_OWN_WORDS, (len(subjects), length - length // 3), p=ranks / ranks.sum())
    common = rng.integers(_COMMON_WORDS, size=(len(subjects), length // 3))
    return [
        " ".join([word(subject, n) for n in first] + [word(99, n) for n in second])
        for subject, first, second in zip(subjects, own, common, strict=True)
    ]


def vectors_of(subjects, seed):
    noise = np.random.default_rng(seed).normal(0, 0.15, (len(subjects), _DIMENSIONS))
    return np.eye(_DIMENSIONS)[subjects] + noise


def night(size, seed, shares=USUAL, **extra):
    return texts_of(subjects_of(size, seed, shares, **extra), seed)


def write_night(path, texts):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(f"{text}\n" for text in texts), "utf-8")
    return path


def subject_of(top_word):
    return 10 * _LETTERS.index(top_word[0]) + _LETTERS.index(top_word[2])
