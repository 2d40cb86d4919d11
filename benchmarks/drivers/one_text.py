"""Serve texts singly. Arguments: tool, model folder, text file, and a `.npy` for the times."""

import sys
from collections.abc import Callable
from pathlib import Path
from time import perf_counter

import numpy as np


def server(tool: str, folder: str) -> Callable[[str], np.ndarray]:
    if tool == "tomotopy":
        import tomotopy

        peer = tomotopy.LDAModel.load(f"{folder}/model.bin")
        return lambda text: peer.infer(peer.make_doc(text.split()), workers=1)[0]
    import topiccli

    model = topiccli.load(folder)
    return lambda text: model.transform([text])[0]


def main(tool: str, folder: str, texts: str, output: str) -> None:
    serve, lines = server(tool, folder), Path(texts).read_text(encoding="utf-8").splitlines()
    serve(lines[-1])  # loads what a server would hold already
    seconds = []
    for line in lines:
        start = perf_counter()
        serve(line)
        seconds.append(perf_counter() - start)
    np.save(output, seconds)


if __name__ == "__main__":
    main(*sys.argv[1:])
