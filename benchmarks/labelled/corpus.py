"""A table of labels and texts."""

import csv
import hashlib
import lzma
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

FOLDS = 20


class Labelled(NamedTuple):
    name: str
    labels: np.ndarray
    texts: list[str]  # each on one line

    @property
    def topics(self) -> int:
        return len(set(self.labels))

    @property
    def key(self) -> str:
        """Saved runs belong to these very texts and this K."""
        content = "\n".join([str(self.topics), *self.texts]).encode()
        return f"{self.name}-{hashlib.sha256(content).hexdigest()[:8]}"

    def kept(self, seed: int) -> np.ndarray:
        """Each seed leaves out another twentieth, so that ignoring the seed gains nothing."""
        return np.arange(len(self.texts)) % FOLDS != seed % FOLDS


def read_table(path: Path, most: int | None = None) -> Labelled:
    """A `.csv` file, or else tab-separated with no quoting. Either may be `.xz`."""
    opener = lzma.open if path.suffix == ".xz" else open
    csv.field_size_limit(2**31 - 1)
    with opener(path, "rt", encoding="utf-8-sig", newline="") as file:
        if ".csv" in path.suffixes:
            rows = csv.DictReader(file, restval="")
        else:
            rows = csv.DictReader(file, restval="", delimiter="\t", quoting=csv.QUOTE_NONE)
        if not {"label", "text"} <= set(rows.fieldnames or ()):
            raise ValueError("it needs the columns label and text")
        pairs = ((row["label"].strip(), " ".join(row["text"].split())) for row in rows)
        whole = list(islice(filter(all, pairs), most))
    name = Path(path.name.removesuffix(".xz")).stem
    corpus = Labelled(name, np.array([label for label, _ in whole]), [text for _, text in whole])
    if corpus.topics < 2 or len(whole) < FOLDS:
        raise ValueError(f"it needs two labels, and {FOLDS} rows with a label and a text")
    return corpus
