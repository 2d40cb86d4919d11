"""What a model knows of the codes that it was trained with."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from topiccli.corpus.vectorizer import Vectorizer
from topiccli.engines.coding.priors import CODED_WEIGHT
from topiccli.engines.coding.words import Features, WordCoder
from topiccli.metadata.groups import group_key
from topiccli.model.regrouping import word_counts
from topiccli.model.topics import Topics
from topiccli.storage.blobs import Draft, Files
from topiccli.storage.layout import CODE_BIAS, CODE_NAMES, CODE_TOPICS


class Codes(NamedTuple):
    """A code has one topic, until an edit splits it, drops it or merges it with another's."""

    names: list[str]
    topics: np.ndarray  # bool, codes x topics
    bias: np.ndarray  # for each topic, the log of how much likelier it is before any word

    @classmethod
    def read(cls, files: Files) -> "Codes":
        names = list(files.records(CODE_NAMES, str))
        return cls(names, files.array(CODE_TOPICS), files.array(CODE_BIAS))

    def write(self, draft: Draft) -> None:
        draft.write_records(CODE_NAMES, self.names)
        draft.write_array(CODE_TOPICS, self.topics)
        draft.write_array(CODE_BIAS, self.bias)

    def regrouped(self, sources: Sequence[list[int]]) -> "Codes":
        """Return them for topics that are made of these old ones."""
        topics = np.stack([self.topics[:, group].any(axis=1) for group in sources], axis=1)
        return Codes(self.names, topics, np.array([self.bias[group].max() for group in sources]))

    def chances(self, document_codes: np.ndarray) -> np.ndarray:
        """Return the weights that hold documents to their codes, with zeros for the code -1."""
        shares = self.topics / np.maximum(self.topics.sum(axis=1, keepdims=True), 1)
        return CODED_WEIGHT * np.pad(shares, ((0, 1), (0, 0)))[document_codes]


def word_coder(topics: Topics, vectorizer: Vectorizer, documents: int, codes: Codes) -> WordCoder:
    """Return what gives new text its chances of each topic. It is made of the topics' counts."""
    features = Features(vectorizer.words, vectorizer.document_frequencies, documents)
    return WordCoder(
        features, features.of_topics(word_counts(topics, range(len(topics)))), codes.bias
    )


def topics_by_key(codes: Codes | None, given_names: Sequence[str]) -> dict[str, list[int]]:
    """Return the topics that each code or given name stands for, by its `code_key`."""
    found = {code_key(name): [topic] for topic, name in enumerate(given_names) if name}
    if codes:
        for name, is_own in zip(codes.names, codes.topics, strict=True):
            if is_own.any() or code_key(name) not in found:
                found[code_key(name)] = np.flatnonzero(is_own).tolist()
    return found


def code_key(code: str) -> str:
    """Return what the spellings of one code have in common, such as `Late fee` and `late  FEE`."""
    return group_key(" ".join(code.split()))
