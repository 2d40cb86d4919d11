"""What a contender is asked to train, and the files in which it answers."""

import json
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

FIXED_ALPHA = 0.1
FIXED_BETA = 0.01


@dataclass(frozen=True)
class Job:
    corpus: str  # a document a line
    output: str
    algorithm: str  # as topiccli names them, or "warp" for topica's WarpLDA
    topics: int
    iterations: int  # 0 leaves topiccli to stop by its own rule
    threads: int
    seed: int
    fixed_priors: bool = False

    @classmethod
    def from_argv(cls) -> "Job":
        return cls(**json.loads(sys.argv[1]))

    def documents(self) -> Iterator[list[str]]:
        with Path(self.corpus).open(encoding="utf-8") as lines:
            yield from map(str.split, lines)

    def save_model(self, phi: np.ndarray, vocabulary: Iterable[str], alpha: np.ndarray) -> None:
        folder = Path(self.output)
        np.save(folder / "phi.npy", phi)
        np.save(folder / "alpha.npy", alpha)
        (folder / "vocabulary.txt").write_text("\n".join(vocabulary) + "\n", encoding="utf-8")

    def save_figures(self, loop_seconds: float, log_joint: float = float("nan")) -> None:
        """Record the time inside the training loop, and the final log joint per token."""
        figures = {"loop_seconds": loop_seconds, "log_joint": log_joint}
        (Path(self.output) / "figures.json").write_text(json.dumps(figures))


def load_model(folder: Path) -> tuple[np.ndarray, list[str], np.ndarray]:
    """Phi, vocabulary and alpha, as topiccli and `Job.save_model` write them."""
    vocabulary = (folder / "vocabulary.txt").read_text(encoding="utf-8").split()
    return np.load(folder / "phi.npy"), vocabulary, np.load(folder / "alpha.npy")
