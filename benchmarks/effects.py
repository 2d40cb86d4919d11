"""How often the intervals of `effects` hold the truth: `python -m benchmarks.effects`."""

import argparse
import logging
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from benchmarks import planted_effects as planted
from benchmarks.report import table_head, table_line
from topiccli import TopicModel
from topiccli.analysis.effects.estimates import effects


class Trials(NamedTuple):
    """Corpora x true topics."""

    plain: np.ndarray  # the difference of the groups' mean θ
    plain_margin: np.ndarray
    estimate: np.ndarray
    margin: np.ndarray


def trials(make: Callable[[int], planted.Planted], corpora: int, **settings: Any) -> Trials:
    rows = []
    for seed in range(corpora):
        corpus = make(seed)
        model = TopicModel(planted.TOPICS, seed=seed, threads=1, max_share=1, **settings)
        model.fit(corpus.counts, metadata=corpus.metadata)
        found = effects(model.model_, "group", "cluster")
        a, b = (model.theta[np.equal(corpus.metadata["group"], group)] for group in "ab")
        margin = 1.96 * np.sqrt(a.var(axis=0) / len(a) + b.var(axis=0) / len(b))
        figures = b.mean(axis=0) - a.mean(axis=0), margin, found.estimate[1], found.high[1]
        row = np.array(figures)[:, corpus.order(model.phi, model.vocabulary)]
        row[3] -= row[2]
        rows.append(row)
    return Trials(*np.array(rows).transpose(1, 0, 2))


def coverage(estimate: np.ndarray, margin: np.ndarray) -> tuple[float, float]:
    """The mean size of the two planted effects, and how often an interval held the truth."""
    holds = np.abs(estimate - planted.EFFECT) <= margin
    return float((estimate[:, :2] * [1, -1]).mean()), float(holds[:, :2].mean())


def false_alarms(estimate: np.ndarray, margin: np.ndarray) -> float:
    return float((np.abs(estimate) > margin).mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=int, default=50)
    parser.add_argument("--tokens", type=int, nargs="*", default=[10, 20, 40, 100])
    parser.add_argument("--clusters", type=int, nargs="*", default=[16, 40])
    parser.add_argument("--algorithm", default="lda")
    given = parser.parse_args()
    logging.disable(logging.WARNING)

    def effect(name: str, tokens: int, **settings: Any) -> None:
        make = partial(planted.with_effect, tokens=tokens)
        found = trials(make, given.corpora, algorithm=given.algorithm, **settings)
        pairs = (coverage(*pair) for pair in (found[:2], found[2:]))
        print(table_line(name, *(f"{a:.3f}, covers {b:.0%}" for a, b in pairs)), flush=True)

    def null(name: str, make: Callable[..., planted.Planted], **settings: Any) -> None:
        make = partial(make, tokens=20)
        found = trials(make, given.corpora, algorithm=given.algorithm, **settings)
        shares = (false_alarms(*pair) for pair in (found[:2], found[2:]))
        print(table_line(name, *(f"{share:.1%} false alarms" for share in shares)), flush=True)

    print(table_head("Corpus", "Regressing θ", "`effects`"))
    for tokens in given.tokens:
        effect(f"An effect of .20, {tokens} tokens", tokens)
    for count in given.clusters:
        null(f"Only {count} clusters differ", partial(planted.with_clusters, clusters=count))
    null("Only the lengths differ", planted.with_lengths)
    null("A shuffled column", planted.with_shuffled_groups)
    if given.algorithm == "lda":
        null("The same, in `--prevalence`", planted.with_shuffled_groups, prevalence="group")
        effect("An effect of .20, 20 tokens, in `--prevalence`", 20, prevalence="group")


if __name__ == "__main__":
    main()
