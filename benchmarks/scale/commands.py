"""Every command at two sizes, under a memory cap, and on inputs of awkward shapes."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.report import table_head, table_line
from benchmarks.scale import corpora
from benchmarks.scale.running import cell, run, same_bytes, sizes
from benchmarks.scorer import Document

CAP = 10**9
STREAMING = ("prepare", "train -a lda-online", "infer")


def command_lines(folder: Path, topics: int) -> dict[str, list[object]]:
    """Each works on `text.txt` in the folder, or on what an earlier one wrote."""
    text, store, model = [folder / "text.txt", "--lines"], folder / "store", folder / "lda"

    def train(algorithm: str, *more: object) -> list[object]:
        return ["train", store, "-k", topics, "-a", algorithm, *more, "-o", folder / algorithm]

    return {
        "prepare": ["prepare", *text, "-o", store],
        "train": train("lda"),
        "train -a plsa": train("plsa"),
        "train -a lda-vb": train("lda-vb"),
        "train -a lda-online": train("lda-online"),
        "infer": ["infer", model, *text, "-o", folder / "theta.csv"],
        "topics": ["topics", model],
        "topics --topic 0": ["topics", model, "--topic", 0],
        "evaluate": ["evaluate", model, store],
        "sweep -k 5,10 --seeds 1 --iterations 10": [
            *("sweep", store, "-k5,10", "--seeds=1", "--iterations=10", "-o", folder / "sweep.csv")
        ],
        "report": ["report", model, "-o", folder / "report.html"],
        "export": ["export", model, "-o", folder / "tables"],
        "compare": ["compare", model, folder / "plsa"],
        "verify": ["verify", model],
    }


def growth(small: Path, large: Path, topics: int) -> Iterator[str]:
    yield table_head("Command", "Corpus", "Ten times", "Time grows", "Memory grows")
    larger = command_lines(large, topics)
    for name, line in command_lines(small, topics).items():
        before, after = run(*line), run(*larger[name])
        ratios = (
            f"{after.seconds / before.seconds:.1f}x",
            f"{after.peak_bytes / before.peak_bytes:.1f}x",
        )
        yield table_line(f"`{name}`", cell(before), cell(after), *ratios)
    yield f"\nCorpus: {sizes(small / 'store')}. Ten times: {sizes(large / 'store')}."


def capped(large: Path, topics: int) -> Iterator[str]:
    yield table_head("Command", "Ten times, capped at 1 GB", "Same bytes")
    for name in STREAMING:
        *line, output = command_lines(large, topics)[name]
        assert isinstance(output, Path)
        again = output.with_stem(f"capped-{output.stem}")
        usage = run(*line, again, cap=CAP)
        yield table_line(f"`{name}`", cell(usage), same_bytes(output, again))


def shapes(documents: list[Document], work: Path, shrink: int) -> Iterator[str]:
    lines, files, topics = 10**6 // shrink, 200_000 // shrink, max(2000 // shrink, 2)
    short = corpora.write_lines(work / "lines.txt", corpora.pieces(documents, 12, lines))
    folder = corpora.write_files(work / "files", corpora.pieces(documents, 25, files))
    whole = corpora.write_lines(work / "whole.txt", iter(documents))
    yield table_head("Input", "`prepare`", "`train --iterations 50`", "`infer`")
    cases: list[tuple[str, list[object], int]] = [
        (f"{lines:,} one-line documents, K=20", [short, "--lines"], 20),
        (f"{files:,} files, K=20", [folder], 20),
        (f"the corpus, K={topics:,}", [whole, "--lines"], topics),
    ]
    for name, text, k in cases:
        store, model = work / "shape-store", work / "shape-model"
        usages = [
            run("prepare", *text, "-o", store),
            run("train", store, "-k", k, "--iterations", 50, "-o", model),
            run("infer", model, *text, "--top", 3),
        ]
        yield table_line(name, *map(cell, usages))
