"""Train the default on a generated store of 10^9 tokens, under a cap on memory.

    python -m benchmarks.scale.billion STORE WORK

The store is copies of STORE's documents, without their text. WORK needs about 12 GB of disk.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

from msgspec import to_builtins

from benchmarks import report
from benchmarks.scale.running import cell, record, run, sizes
from topiccli.corpus.build.pipeline import vectorize
from topiccli.corpus.build.recipe import Recipe
from topiccli.corpus.build.segments import Segment, stored_segments
from topiccli.corpus.corpus import open_store
from topiccli.storage.blobs import Draft
from topiccli.storage.publish import claim, seal

CAP = 8 * 10**9


def write_copies(source: Path, target: Path, tokens: int) -> None:
    """Write a store of so many copies of another that it has at least these tokens."""
    store = open_store(source)
    tokenizer = store.vectorizer.tokenizer
    segments = list(stored_segments(store, tokenizer))

    def read() -> Iterator[Segment]:
        for copy in range(-(-tokens // store.sizes["tokens"])):
            for segment in segments:
                blank = [""] * len(segment.ids)
                ids = [f"{copy}:{name}" for name in segment.ids]
                yield segment._replace(ids=ids, texts=blank, excerpts=blank)

    config = store.vectorizer.config.changed({"excerpts": False})
    recipe = Recipe(config, tokenizer, metadata=None, seed_words=(), sources=[], is_of_store=True)
    with claim(target, "store") as claimed:
        corpus = vectorize(
            read, f"{tokens} tokens", recipe, None, Draft(claimed.scratch / "copies")
        )
        corpus.save(claimed.staged)
        seal(
            claimed.staged, "store", corpus.sizes, to_builtins(corpus.fingerprints), corpus.tallies
        )
        claimed.publish({})


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.scale.billion", description=__doc__)
    parser.add_argument("store", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--tokens", type=int, default=10**9)
    parser.add_argument("--topics", type=int, default=100)
    options = parser.parse_args()
    store, model = options.work / "store", options.work / "model"
    if not store.exists():
        options.work.mkdir(parents=True, exist_ok=True)
        write_copies(options.store, store, options.tokens)
    print(f"Hardware: {report.hardware()}. Store: {sizes(store)}.", flush=True)
    line = ["train", store, "-k", options.topics, "--seed", 101, "--threads", 2, "-o", model]
    usage = run(*line, "--force", cap=CAP)
    print(f"{cell(usage)}; {record(model, 'run.json')['iterations']} sweeps.")


if __name__ == "__main__":
    main()
