"""Measure topiccli on a corpus and on ten times as much, and print Markdown tables.

Needs Linux and the extra `cluster`. Work files go to TMPDIR: about 100 times the corpus's size.
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks import report, scorer
from benchmarks.scale import cluster, commands, corpora


def tables(documents: list[scorer.Document], work: Path, smoke: bool) -> Iterator[Iterator[str]]:
    small, large, topics = work / "small", work / "large", 5 if smoke else 100
    for folder, text in [(small, iter(documents)), (large, corpora.grown(documents, 10))]:
        folder.mkdir()
        corpora.write_lines(folder / "text.txt", text)
    sizes = {"corpus": small, "ten times": large}
    yield commands.growth(small, large, topics)
    yield commands.capped(large, topics)
    yield commands.shapes(documents, work, shrink=1000 if smoke else 1)
    yield cluster.training(sizes, topics, repeats=1 if smoke else 3)
    yield cluster.other_jobs(sizes, topics, repeats=1 if smoke else 3)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.scale", description=__doc__)
    parser.add_argument("corpus", type=Path, help="tokens, a document a line; may be .xz")
    parser.add_argument("--smoke", action="store_true", help="a tiny run")
    options = parser.parse_args()
    if not options.corpus.is_file():
        parser.error(f"{options.corpus} is not a file")
    documents = scorer.read_documents(options.corpus)[: 200 if options.smoke else None]
    print(f"Hardware: {report.hardware()}.")
    with tempfile.TemporaryDirectory() as work:
        for table in tables(documents, Path(work), options.smoke):
            print()
            for line in table:
                print(line, flush=True)


if __name__ == "__main__":
    main()
