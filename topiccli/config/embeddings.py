"""What the setting `embeddings` may name: an encoder, or the user's own vectors."""

import os
from pathlib import Path
from typing import Any, Self

AUTO_ENCODER = "auto"
OWN = "own"
"""What a folder records in place of the file or array that its vectors came from."""


class VectorsInMemory(str):
    """A Python caller's array, standing where the name of its file would."""

    array: Any

    @classmethod
    def of(cls, array: Any) -> Self:
        name = cls("array.npy")
        name.array = array
        return name


def names_vectors(value: str | None) -> bool:
    """Return whether the value is a file or an array of vectors."""
    return value is not None and value.lower().endswith(".npy")


def names_an_encoder(value: str | None) -> bool:
    """Return whether the value is `auto`, a name on the Hub or a folder."""
    return value not in (None, OWN) and not names_vectors(value)


def names_a_path(value: str, base: Path) -> bool:
    """Return whether the value is a file, or a folder that is found from `base`."""
    if value in (AUTO_ENCODER, OWN) or isinstance(value, VectorsInMemory):
        return False
    return names_vectors(value) or os.path.isdir(base / os.path.expanduser(value))  # noqa: PTH111, PTH112


def read_embeddings(value: Any) -> str | None:
    """Return the value as the setting holds it. `none` is for words alone."""
    if not isinstance(value, str) or not value.strip():
        raise ValueError("Give auto, an encoder's name or folder, a .npy file, or none")
    word = value.strip().lower()
    if word == "none":
        return None
    return word if word in (AUTO_ENCODER, OWN) else value
