"""Choosing a number of topics from the scores of a sweep.

Stability: Greene, O'Callaghan and Cunningham (2014), How many topics? Here it is by cosine.
"""

from collections.abc import Sequence
from itertools import combinations
from math import log, sqrt
from statistics import fmean
from typing import NamedTuple

from topiccli.analysis.topics.matching import best_pairs, similarities
from topiccli.model.topics import Topics

PERPLEXITY_MARGIN = 0.01  # relative
TOPIC_COST = 0.002
"""The share by which each further topic must lower the perplexity."""
FIRST_COUNTS, RESOLUTION = (3, 6, 12, 24), 1.12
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
    worthwhile = min(trials, key=lambda trial: log(trial.perplexity) + TOPIC_COST * trial.topics)
    lowest = worthwhile.perplexity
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
        is_best = lowest == min(trial.perplexity for trial in trials)
        best = "the best" if is_best else f"where a topic more gains under {TOPIC_COST:.1%}"
        reasons = [
            f"{chosen.topics} is the fewest topics with a perplexity within"
            f" {PERPLEXITY_MARGIN:.0%} of {best}"
            + (", and fewer are not clearly more coherent." if chosen != trials[0] else ".")
        ]
    return chosen.topics, reasons + _doubts(chosen, trials)


def next_counts(trials: Sequence[Trial], fewest: int, most: int) -> list[int]:
    """What a search tries next: doubling while the most topics win, and then closing in."""
    tried = [trial.topics for trial in trials]
    if not trials:
        return sorted({min(max(count, fewest), most) for count in FIRST_COUNTS})
    best = recommend(trials)[0]
    if best == tried[-1] < most:
        return [min(2 * best, most)]
    place = tried.index(best)
    others = [*(tried[place - 1 : place] or [fewest - 1]), *tried[place + 1 : place + 2]]
    wide = [other for other in others if max(best, other) > RESOLUTION * min(best, other)]
    between = {max(round(sqrt(best * other)), fewest) for other in wide}
    return sorted(between - set(tried))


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
