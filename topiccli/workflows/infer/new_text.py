"""The files or store that a command reads against a model."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from topiccli.config.settings import Given
from topiccli.corpus.batches import Batch
from topiccli.corpus.vectors.encoded import Encoding
from topiccli.model.model import Model
from topiccli.workflows import reading


class NewText(NamedTuple):
    """Where new text is, and how to read it."""

    inputs: list[str]
    given: Given
    output: Path | None = None  # never read as input

    def batches(self, model: Model, encoding: Encoding) -> Iterator[Batch]:
        """Return its documents in the model's words."""
        return reading.read_batches(
            model.vectorizer, self.inputs, self.given, self.output, encoding=encoding
        )
