"""The encoder's speed beside sentence-transformers, on the same model, texts and threads.

    python -m benchmarks.encoding TEXTS.txt --peer ENV/bin/python

TEXTS has a text a line, and ENV has sentence-transformers. Each side loads its model once and warms
up. They then take turns, and the ratio is the median of the rounds'. Texts are cut to one window
first, so that both read the same word pieces; the last column shows that the vectors agree.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np

from benchmarks.process import thread_limits
from topiccli.corpus.vectors.compact import unit_rows
from topiccli.corpus.vectors.encoded import EncodedVectors, Encoding
from topiccli.text.encoders.files import ENGLISH, EncoderFiles, find_encoder
from topiccli.text.encoders.libraries import piece_tokenizer

DRIVER = Path(__file__).parent / "drivers/sentence_transformers_encode.py"


class Seconds(NamedTuple):
    cpu: float
    wall: float


def within_window(texts: list[str], files: EncoderFiles) -> list[str]:
    """Return the distinct texts, each less the last words that would not fit in one window."""
    tokenizer = piece_tokenizer(files.tokenizer)
    window = files.usage.window
    fitting = []
    for text in texts:
        words = text.split()[:window]
        while len(tokenizer.encode(" ".join(words))) > window:
            words.pop()
        fitting.append(" ".join(words))
    return list(dict.fromkeys(filter(None, fitting)))


def timed(encoder: EncodedVectors, texts: list[str]) -> tuple[Seconds, np.ndarray]:
    cpu, wall = time.process_time(), time.perf_counter()
    vectors = encoder.encode(texts)
    return Seconds(time.process_time() - cpu, time.perf_counter() - wall), vectors


class Peer:
    """sentence-transformers in a process of its own, which encodes a file of texts when asked."""

    def __init__(self, python: str, model: str, threads: int, stack: ExitStack) -> None:
        self._folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self._process = stack.enter_context(
            subprocess.Popen(
                [python, str(DRIVER), model, str(threads), str(self._folder)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
                env=os.environ | thread_limits(threads),
            )
        )

    def timed(self, texts: list[str]) -> tuple[Seconds, np.ndarray]:
        assert self._process.stdin and self._process.stdout
        print(json.dumps(texts), file=self._process.stdin, flush=True)
        seconds = Seconds(**json.loads(self._process.stdout.readline()))
        return seconds, np.load(self._folder / "vectors.npy")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, metavar="TEXTS")
    parser.add_argument("--peer", metavar="PYTHON", help="without it, only topiccli is timed")
    parser.add_argument("--encoder", default=ENGLISH)
    parser.add_argument("--peer-model", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--smoke", action="store_true", help="one round of a few texts")
    given = parser.parse_args()

    files = find_encoder(given.encoder)
    encoder = EncodedVectors(files, Encoding(given.threads))
    print("| Text | Texts | Texts a CPU second | Peer's | CPU ratio | Wall ratio | Least cosine |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    with ExitStack() as stack:
        peer = Peer(given.peer, given.peer_model, given.threads, stack) if given.peer else None
        for path in given.files:
            lines = path.read_text("utf-8").split("\n")
            texts = within_window(lines[:4] if given.smoke else lines, files)
            rounds = 1 if given.smoke else given.rounds
            print("|", " | ".join([path.stem, *_figures(encoder, peer, texts, rounds)]), "|")
            sys.stdout.flush()


def _figures(
    encoder: EncodedVectors, peer: Peer | None, texts: list[str], rounds: int
) -> list[str]:
    ours, theirs = [], []
    encoder.encode(texts[:8])
    if peer:
        peer.timed(texts[:8])
    for _ in range(rounds):
        seconds, vectors = timed(encoder, texts)
        ours.append(seconds)
        if peer:
            seconds, peer_vectors = peer.timed(texts)
            theirs.append(seconds)

    figures = [f"{len(texts):,}", f"{len(texts) / median(each.cpu for each in ours):,.0f}"]
    if not peer:
        return [*figures, "", "", "", ""]
    pairs = list(zip(ours, theirs, strict=True))
    return [
        *figures,
        f"{len(texts) / median(each.cpu for each in theirs):,.0f}",
        f"{median(other.cpu / own.cpu for own, other in pairs):.2f}",
        f"{median(other.wall / own.wall for own, other in pairs):.2f}",
        f"{(unit_rows(vectors) * peer_vectors).sum(axis=1).min():.4f}",
    ]


if __name__ == "__main__":
    main()
