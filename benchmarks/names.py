"""A blind test of topics' names: can a reader tell which name goes with a sample of documents?

    python -m benchmarks.names ask TEXTS FOLDER --shown names --seed 1
    python -m benchmarks.names score FOLDER

`ask` trains on a file with a document a line, and writes `questions.txt` and `key.json`. The reader
opens only the first, and writes a letter for each sample to `answers.txt`. To test top words, give
`--shown words` and another seed, so that one test does not give the other away.
"""

import argparse
import json
import random
from pathlib import Path
from string import ascii_uppercase

import numpy as np

from topiccli import TopicModel

TOPICS, SAMPLES_A_TOPIC, DOCUMENTS_A_SAMPLE, BYTES_SHOWN = 20, 3, 3, 200


def ask(texts: list[str], folder: Path, shown: str, seed: int) -> None:
    """Write the candidates and the samples, each in a random order, and apart from them the key."""
    model = TopicModel(TOPICS, seed=seed).fit(texts)
    topics = model.top_words(3, wide=True)
    candidates = [each["label"] if shown == "names" else " ".join(each["words"]) for each in topics]
    chance = random.Random(seed)
    letters = chance.sample(ascii_uppercase[:TOPICS], TOPICS)
    leads = np.where(model.model_.has_top_topic, model.theta.argmax(axis=1), -1)
    samples = []
    for topic, letter in enumerate(letters):
        rows = np.flatnonzero(leads == topic).tolist()
        chance.shuffle(rows)
        for number in range(min(SAMPLES_A_TOPIC, len(rows) // DOCUMENTS_A_SAMPLE)):
            start = number * DOCUMENTS_A_SAMPLE
            samples.append((letter, rows[start : start + DOCUMENTS_A_SAMPLE]))
    chance.shuffle(samples)

    lines = sorted(f"{letter}: {text}" for letter, text in zip(letters, candidates, strict=True))
    for number, (_, rows) in enumerate(samples, 1):
        openings = [texts[row].encode()[:BYTES_SHOWN].decode(errors="ignore") for row in rows]
        lines.append(f"{number}. {' | '.join(openings)}")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "questions.txt").write_text("\n".join(lines) + "\n", "utf-8")
    (folder / "key.json").write_text(json.dumps([letter for letter, _ in samples]))


def score(folder: Path) -> str:
    """Return how many of the answers are right. Anything but capital letters is passed over."""
    key = json.loads((folder / "key.json").read_text())
    answers = [each for each in (folder / "answers.txt").read_text() if each in ascii_uppercase]
    right = sum(answer == letter for answer, letter in zip(answers, key, strict=True))
    return f"{right} of {len(key)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    asking = commands.add_parser("ask")
    asking.add_argument("texts", type=Path)
    asking.add_argument("folder", type=Path)
    asking.add_argument("--shown", choices=["names", "words"], default="names")
    asking.add_argument("--seed", type=int, default=1)
    commands.add_parser("score").add_argument("folder", type=Path)
    given = parser.parse_args()
    if given.command == "ask":
        texts = given.texts.read_text("utf-8").splitlines()
        ask(texts, given.folder, given.shown, given.seed)
    else:
        print(score(given.folder))


if __name__ == "__main__":
    main()
