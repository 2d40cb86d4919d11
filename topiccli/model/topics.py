"""Fitted topics as a value."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np


@dataclass(frozen=True)
class Topics:
    """K topics over V words. PLSA has no priors, so its `alpha` and `beta` are None."""

    vocabulary: list[str]
    phi: np.ndarray  # K x V float32; rows sum to 1, and no cell is 0
    alpha: np.ndarray | None  # K
    beta: np.ndarray | None  # V
    mass: np.ndarray  # K: the tokens in each topic, with the pseudo-counts of its seed words
    shares: np.ndarray  # K: each topic's share of the tokens
    labels: list[str]  # "" where a topic has none
    stability: np.ndarray | None = None  # K: how far each came back in the voters, from 0 to 1
    unnamed: frozenset[int] = frozenset()  # those whose label was found in their text, not given
    # Only as they are shown, and only if the text is in several languages: the columns of each
    # language's words, without its function words.
    languages: Mapping[str, np.ndarray] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.phi)

    @property
    def given_labels(self) -> list[str]:
        """The labels that came from a person or from seed words, with "" for the others."""
        return ["" if topic in self.unnamed else label for topic, label in enumerate(self.labels)]

    def word_counts(self, topic: int) -> np.ndarray:
        """n[k], the tokens of each word in one topic. Its posterior is Dir(n[k] + beta)."""
        phi = self.phi[topic].astype(np.float64)
        if self.beta is None:
            return phi * self.mass[topic]
        return np.maximum(phi * (self.mass[topic] + self.beta.sum()) - self.beta, 0)

    def stability_of(self, topic: int) -> float | None:
        return None if self.stability is None else round(float(self.stability[topic]), 4)

    def is_empty(self, topic: int) -> bool:
        return bool(self.mass[topic] < 0.5)
