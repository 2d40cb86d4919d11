"""Compare topics with people's labels: `python -m benchmarks.labelled TABLE...`.

K is the number of labels, and a document's topic is its largest. topiccli has its defaults, and
the peers get its tokens. A cell is NMI / accuracy under the best one-to-one matching / the share of
documents that two runs put in matched topics, and the median time of the training process.
With --embeddings, the contenders are topiccli without and with the vectors, BERTopic, and UMAP
with k-means. All get the same vectors, and no time includes their encoding. The peers' times
then also leave out starting and compiling.
A run that is saved in --results is not repeated: delete its file when its tool has changed.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks import report
from benchmarks.bench import THREADS
from benchmarks.contenders import OURS, ROOT
from benchmarks.labelled.corpus import FOLDS, Labelled, read_table
from benchmarks.labelled.new_rows import accuracies
from benchmarks.labelled.runs import OURS_BY_MEANING, VECTOR_PEERS, WORD_PEERS, Result, Round
from benchmarks.labelled.scores import scores
from benchmarks.labelled.vectors import vectors_of
from benchmarks.peers import find_peers, install_peers
from benchmarks.process import CommandFailed

SMOKE_DOCUMENTS = 200
PEERS = WORD_PEERS | VECTOR_PEERS
WORD_TOOLS = [OURS, *WORD_PEERS]
VECTOR_TOOLS = [OURS_BY_MEANING, *VECTOR_PEERS]


def parse_options() -> argparse.Namespace:
    parser, home = argparse.ArgumentParser(description=__doc__), ROOT / "benchmarks"
    add = parser.add_argument
    add("tables", nargs="+", type=Path, help="shuffled label and text, as .tsv or .csv; may be .xz")
    add("--seeds", nargs="+", type=int, metavar="N", help="default: 103 104 105")
    add("--tools", nargs="+", choices=WORD_TOOLS + VECTOR_TOOLS)
    add("--embeddings", metavar="ENCODER", help="auto, or an encoder's name or folder")
    add("--new-rows", action="store_true", help="with --embeddings: only compare new rows with old")
    add("--rows", type=int, metavar="N", help="use only the first N rows of each table")
    add("--threads", type=int, default=THREADS, metavar="N")
    add("--results", type=Path, default=home / ".results", help="where runs are saved")
    add("--env", type=Path, default=home / ".env", help="the peers' environment")
    add("--smoke", action="store_true", help="a tiny run with the peers of this Python; not saved")
    options = parser.parse_args()
    options.seeds = seeds = options.seeds or ([0, 1] if options.smoke else [103, 104, 105])
    if not 2 <= len({seed % FOLDS for seed in seeds}) == len(seeds) <= FOLDS // 2 or min(seeds) < 0:
        parser.error(f"--seeds takes 2 to {FOLDS // 2} numbers from 0 up, unequal modulo {FOLDS}")
    options.tools = options.tools or ([OURS, *VECTOR_TOOLS] if options.embeddings else WORD_TOOLS)
    if not options.embeddings and (options.new_rows or set(options.tools) & set(VECTOR_TOOLS)):
        parser.error(f"--new-rows and the tools {', '.join(VECTOR_TOOLS)} need --embeddings")
    rows = SMOKE_DOCUMENTS if options.smoke else options.rows
    options.corpora = []
    for path in options.tables:
        try:
            options.corpora.append(read_table(path, rows))
        except (OSError, ValueError) as error:
            parser.error(f"cannot use {path}: {error}")
    return options


def compare(
    corpus: Labelled, tools: list[str], python: Path, options: argparse.Namespace
) -> np.ndarray:
    """For each tool, its three scores and its time. A new one leads each round."""
    runs: dict[str, list[Result]] = {tool: [] for tool in tools}
    for number, seed in enumerate(options.seeds):
        with tempfile.TemporaryDirectory() as work:
            results = Path(work) if options.smoke else options.results
            own = Round(
                corpus,
                seed,
                python,
                Path(work),
                results,
                options.smoke,
                options.threads,
                options.embeddings,
            )
            for tool in np.roll(tools, -number).tolist():
                runs[tool].append(own.result(tool))
    columns = (zip(*runs[tool], strict=True) for tool in tools)
    return np.array([[*scores(corpus.labels, found), np.median(times)] for found, times in columns])


def print_row(name: str, topics: object, figures: np.ndarray) -> None:
    cells = ("{:.3f} / {:.3f} / {:.2f}, {:.1f} s".format(*each) for each in figures)
    print(report.table_line(name, str(topics), *cells), flush=True)


def print_new_rows(options: argparse.Namespace) -> None:
    print(report.table_head("Corpus", "Accuracy of rows trained on", "Of new rows"), flush=True)
    for corpus in options.corpora:
        vectors = vectors_of(corpus, options.embeddings, options.results)
        found = accuracies(corpus, vectors, options.seeds[0], options.threads)
        print(report.table_line(corpus.name, *(f"{each:.3f}" for each in found)), flush=True)


def main() -> None:
    options = parse_options()
    if options.new_rows:
        print_new_rows(options)
        return
    modules = {tool: PEERS[tool] for tool in options.tools if tool in PEERS}
    if options.smoke or not modules:
        peers = find_peers(Path(sys.executable))
    else:
        peers = install_peers(
            options.env.resolve(), need_speeches=False, need_mallet=False, modules=modules.values()
        )
    tools = [t for t in dict.fromkeys(options.tools) if t not in PEERS or peers.present(modules[t])]
    if not tools:
        sys.exit("None of these tools is installed.")
    versions = (f"{t} from {m} {peers.versions.get(m, '(absent)')}" for t, m in modules.items())
    print(
        f"NMI / accuracy / agreement between runs, and time. Seeds {options.seeds}. "
        f"Threads: {options.threads}.\n\nHardware: {report.hardware()}.\n\n"
        f"Peers: {', '.join(versions) or 'none'}.\n"
    )
    if options.smoke:
        print("This is a smoke run: too small for its figures to mean anything.\n")
    print(report.table_head("Corpus", "K", *tools), flush=True)
    rows = []
    for corpus in options.corpora:
        rows.append(compare(corpus, tools, peers.python, options))
        print_row(corpus.name, corpus.topics, rows[-1])
    if len(rows) > 1:
        print_row("mean", "", np.mean(rows, axis=0))


if __name__ == "__main__":
    try:
        main()
    except CommandFailed as error:
        sys.exit(str(error))
