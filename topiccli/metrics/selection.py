"""Choosing a number of topics from the scores of a sweep.

Stability: Greene, O'Callaghan and Cunningham (2014), How many topics? Here it is by cosine.
"""

from collections.abc import Sequence
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

from topiccli.metrics.matching import best_pairs, similarities
from topiccli.model.topics import Topics

PERPLEXITY_MARGIN = 0.01  # relative
NPMI_MARGIN = 0.02
STABILITY_MARGIN = 0.1


class Trial(NamedTuple):
    """One number of topics. Perplexity, NPMI and seconds are medians over the seeds."""

    topics: int
    perplexity: float
    npmi: float
    stability: float | None  # None with one seed
    seconds: float


def stability(runs: Sequence[Topics]) -> float | None:
    """The mean cosine of matched topics, over every pair of runs on one vocabulary."""
    cosines = [
        match.similarity
        for a, b in combinations(runs, 2)
        for match in best_pairs(similarities(a, b))
    ]
    return fmean(cosines) if cosines else None


def recommend(trials: Sequence[Trial]) -> tuple[int, list[str]]:
    """The K to use, with its reason and then any doubts. `trials` ascend in K.

    Topics are added while they help to predict held-out text and cost little coherence.
    """
    lowest = min(trial.perplexity for trial in trials)
    enough = next(t for t in trials if t.perplexity <= lowest * (1 + PERPLEXITY_MARGIN))
    useful = trials[: trials.index(enough) + 1]
    clearest = max(useful, key=lambda trial: trial.npmi)
    chosen = [trial for trial in useful if trial.npmi >= clearest.npmi - NPMI_MARGIN][-1]

    if chosen != enough:
        reasons = [
            f"{chosen.topics} is the most topics that stay coherent: NPMI is {chosen.npmi:.3f},"
            f" within {NPMI_MARGIN} of the best, and {enough.npmi:.3f} at {enough.topics}.",
            f"The scores disagree: perplexity is {1 - enough.perplexity / chosen.perplexity:.0%}"
            f" lower at {enough.topics}. Take that if programs, not people, will use the topics.",
        ]
    else:
        reasons = [
            f"{chosen.topics} is the fewest topics with a perplexity within"
            f" {PERPLEXITY_MARGIN:.0%} of the best"
            + (", and fewer are not clearly more coherent." if chosen != trials[0] else ".")
        ]
    return chosen.topics, reasons + _doubts(chosen, trials)


def _doubts(chosen: Trial, trials: Sequence[Trial]) -> list[str]:
    doubts = []
    clearest = max(trials, key=lambda trial: trial.npmi)
    if clearest.npmi > chosen.npmi + NPMI_MARGIN:
        doubts.append(
            f"The scores disagree: NPMI is {clearest.npmi:.3f} at {clearest.topics},"
            f" against {chosen.npmi:.3f}."
        )
    steadiest = max(trials, key=lambda trial: trial.stability or 0)
    if (steadiest.stability or 0) > (chosen.stability or 0) + STABILITY_MARGIN:
        doubts.append(
            f"The scores disagree: topics depend less on the seed at {steadiest.topics}"
            f" (stability {steadiest.stability:.2f}, against {chosen.stability:.2f})."
        )
    if chosen == trials[-1]:
        doubts.append(f"{chosen.topics} is at the upper end of the range. Try more topics too.")
    elif chosen == trials[0] and chosen.topics > 1:
        doubts.append(f"{chosen.topics} is at the lower end of the range. Try fewer topics too.")
    return doubts
