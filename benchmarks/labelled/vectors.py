"""The vectors of a labelled corpus. They are encoded once, and every contender gets the same."""

import re
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from benchmarks.contenders import TOPICCLI
from benchmarks.labelled.corpus import Labelled
from benchmarks.process import measure


def folder_of(corpus: Labelled, encoder: str, results: Path) -> Path:
    """Return where an encoder's vectors are saved, with the runs that used them."""
    return results / corpus.key / re.sub(r"\W+", "-", encoder).strip("-")


def vectors_of(corpus: Labelled, encoder: str, results: Path) -> np.ndarray:
    path = folder_of(corpus, encoder, results) / "vectors.npy"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as work:
            text = write_texts(Path(work) / "texts.txt", corpus.texts)
            store = Path(work) / "store"
            measure([*TOPICCLI, "prepare", text, "--lines", "--embeddings", encoder, "-o", store])
            (store / "vectors.npy").replace(path)
    vectors: np.ndarray = np.load(path)
    return vectors


def write_texts(path: Path, texts: Iterable[str]) -> Path:
    path.write_text("".join(f"{text}\n" for text in texts), encoding="utf-8")
    return path
