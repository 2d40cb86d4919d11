"""Theta by tomotopy's default inference. Arguments: model folder, text file, output, threads."""

import sys
from pathlib import Path

import numpy as np
import tomotopy


def main(folder: str, text: str, output: str, threads: str) -> None:
    model = tomotopy.LDAModel.load(f"{folder}/model.bin")
    with Path(text).open(encoding="utf-8") as lines:
        documents = [model.make_doc(line.split()) for line in lines]
    theta, _ = model.infer(documents, workers=int(threads))
    np.savetxt(output, theta, fmt="%.6g", delimiter=",")


if __name__ == "__main__":
    main(*sys.argv[1:])
