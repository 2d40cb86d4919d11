"""The treatment's effect in Gadarian and Albertson's survey: `python -m benchmarks.gadarian FILE`.

FILE is `datasets/_data/gadarian.csv` of the `topica` package.
"""

import csv
import logging
import sys
from pathlib import Path

import numpy as np

from topiccli import TopicModel

FORMULA, SEEDS = "treatment + pid_rep", 10


def main(path: Path) -> None:
    logging.disable(logging.WARNING)
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    texts = [row["open.ended.response"] for row in rows]
    metadata = {name: [float(row[name]) for row in rows] for name in ("treatment", "pid_rep")}
    design = np.column_stack([np.ones(len(rows)), *metadata.values()])
    print("| Model | Regressing θ | `effects` | Range over seeds |\n|---|---|---|---|")
    for name, prevalence in (("LDA", None), ("`--prevalence`", FORMULA)):
        found = []
        for seed in range(SEEDS):
            model = TopicModel(3, seed=seed, stem="en", prevalence=prevalence, threads=1)
            records = model.fit(texts, metadata=metadata).effects(FORMULA)
            own = (each for each in records if each["term"] == "treatment")
            most = max(own, key=lambda each: each["estimate"])
            used = model.model_.documents.tokens > 0
            plain = np.linalg.lstsq(design[used], model.theta[used, most["topic"]])[0][1]
            found.append([plain, most["estimate"], most["low"], most["high"]])
        plain, size, low, high = np.median(found, axis=0)
        sizes = [each[1] for each in found]
        cells = f"{plain:.2f} | {size:.2f} ({low:.2f} to {high:.2f})"
        print(f"| {name} | {cells} | {min(sizes):.2f} to {max(sizes):.2f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
