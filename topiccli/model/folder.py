"""The model folder, as read."""

import csv
import os
from functools import cached_property

import numpy as np

from topiccli.corpus.contents import Contents
from topiccli.folders.snapshot import Snapshot
from topiccli.model.topics import Topics

PHI, THETA = "phi.npy", "theta.npy"
ALPHA, BETA, MASS, SHARES = "alpha.npy", "beta.npy", "mass.npy", "shares.npy"
COHERENCE, HISTORY = "coherence.npy", "history.csv"


class Model(Contents):
    """A trained model. Its files are read on first use, all from the moment of `load`."""

    @cached_property
    def phi(self) -> np.ndarray:
        """Topics x words."""
        return self.snapshot.array(PHI)

    @cached_property
    def theta(self) -> np.ndarray:
        """Documents x topics."""
        return self.snapshot.array(THETA)

    @cached_property
    def topics(self) -> Topics:
        read = self.snapshot.array
        alpha, beta = (read(ALPHA), read(BETA)) if ALPHA in self.snapshot else (None, None)
        labels = self.manifest.details["labels"]
        return Topics(self.vocabulary, self.phi, alpha, beta, read(MASS), read(SHARES), labels)

    @cached_property
    def coherence(self) -> np.ndarray:
        """Topics x 2: NPMI and UMass of the top words in the text of the last training run."""
        return self.snapshot.array(COHERENCE)

    def history(self) -> list[tuple[int, float]]:
        """(iteration, objective per token) wherever training measured it."""
        rows = csv.DictReader(self.snapshot.text(HISTORY))
        return [(int(row["iteration"]), float(row["objective"])) for row in rows]


def load(path: str | os.PathLike[str]) -> Model:
    """Open a model folder."""
    return Model(Snapshot(path, "model"))
