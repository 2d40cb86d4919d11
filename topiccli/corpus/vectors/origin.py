"""The record of where a folder's vectors came from. Only those of one origin can be compared."""

import msgspec

from topiccli.corpus.vectorizer import Vectorizer
from topiccli.storage.layout import ORIGIN


class Origin(msgspec.Struct, frozen=True):
    dimensions: int
    encoder: str | None = None  # its name on the Hub or its folder; None for the user's own vectors
    revision: str | None = None  # on the Hub
    sha256: str | None = None  # of the encoder's files

    def matches(self, other: "Origin") -> bool:
        """Return whether their vectors can be compared, wherever the encoder's files lie."""
        return self.dimensions == other.dimensions and self.sha256 == other.sha256

    def __str__(self) -> str:
        if self.encoder is None:
            return f"your own vectors of {self.dimensions:,} dimensions"
        return f"vectors of the encoder {self.encoder}"


def origin_of(vectorizer: Vectorizer) -> Origin | None:
    """Return the origin of a store's or model's vectors, or None if it has none."""
    if ORIGIN not in vectorizer.files:
        return None
    return msgspec.json.decode(vectorizer.files[ORIGIN].open().read(), type=Origin)
