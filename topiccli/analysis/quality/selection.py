"""Choosing a number of topics from the scores of a sweep.

Agreement between seeds: Greene, O'Callaghan and Cunningham (2014), How many topics? Stability
analysis for topic models. Here it is by the cosine of what topics have beyond common words.
"""

from collections.abc import Sequence
from itertools import combinations
from math import log, sqrt
from statistics import fmean
from typing import NamedTuple

from topiccli.analysis.topics.matching import best_pairs, distinctive_similarities
from topiccli.model.topics import Topics

TOPIC_COST = 0.002  # the share by which each further topic must lower the perplexity
PERPLEXITY_MARGIN = 0.01  # relative
NPMI_MARGIN = 0.02
AGREEMENT_MARGIN = 0.1
FIRST_COUNTS = (3, 6, 12, 24)
RESOLUTION = 1.12  # a search ends when the best count's neighbours are within this ratio of it


class Trial(NamedTuple):
    """One number of topics. Perplexity, NPMI and seconds are medians over the seeds."""

    topics: int
    perplexity: float
    npmi: float
    seed_agreement: float | None  # None with one seed
    seconds: float
    has_structure: bool = True  # of the text, so the same in every trial


class Recommendation(NamedTuple):
    chosen: Trial
    plateau: Trial  # past it, a further topic lowers the perplexity by less than `TOPIC_COST`
    is_plateau_lowest: bool  # whether no trial has a lower perplexity than the plateau
    predicts_enough: Trial  # the fewest topics within `PERPLEXITY_MARGIN` of the plateau
    more_coherent: Trial | None  # a trial whose NPMI is clearly above that of the chosen
    steadier: Trial | None  # a trial whose seeds agree clearly better
    is_fewest_tried: bool
    is_most_tried: bool


def seed_agreement(runs: Sequence[Topics]) -> float | None:
    """Return the mean distinctive cosine of matched topics, over all pairs of these runs."""
    cosines = [
        match.similarity
        for a, b in combinations(runs, 2)
        for match in best_pairs(distinctive_similarities(a, b))
    ]
    return fmean(cosines) if cosines else None


def recommend(trials: Sequence[Trial]) -> Recommendation:
    """Return the trial to use, and what speaks against it. `trials` ascend in K.

    Topics are added while they help to predict held-out text and cost little coherence.
    """
    plateau = min(trials, key=lambda trial: log(trial.perplexity) + TOPIC_COST * trial.topics)
    limit = plateau.perplexity * (1 + PERPLEXITY_MARGIN)
    enough = next(trial for trial in trials if trial.perplexity <= limit)
    candidates = trials[: trials.index(enough) + 1]
    least_npmi = max(trial.npmi for trial in candidates) - NPMI_MARGIN
    chosen = [trial for trial in candidates if trial.npmi >= least_npmi][-1]

    clearest = max(trials, key=lambda trial: trial.npmi)
    steadiest = max(trials, key=lambda trial: trial.seed_agreement or 0)
    is_steadier = (steadiest.seed_agreement or 0) > (chosen.seed_agreement or 0) + AGREEMENT_MARGIN
    return Recommendation(
        chosen=chosen,
        plateau=plateau,
        is_plateau_lowest=plateau.perplexity == min(trial.perplexity for trial in trials),
        predicts_enough=enough,
        more_coherent=clearest if clearest.npmi > chosen.npmi + NPMI_MARGIN else None,
        steadier=steadiest if is_steadier else None,
        is_fewest_tried=chosen == trials[0],
        is_most_tried=chosen == trials[-1],
    )


def next_counts(trials: Sequence[Trial], fewest: int, most: int) -> list[int]:
    """Return what a search tries next: it doubles while the most topics win, and then closes in."""
    if not trials:
        return sorted({min(max(count, fewest), most) for count in FIRST_COUNTS})
    tried = [trial.topics for trial in trials]
    best = recommend(trials).chosen.topics
    if best == tried[-1] < most:
        return [min(2 * best, most)]
    place = tried.index(best)
    neighbours = [tried[place - 1] if place else fewest - 1]
    if best != tried[-1]:
        neighbours.append(tried[place + 1])
    far = [other for other in neighbours if max(best, other) > RESOLUTION * min(best, other)]
    between = {max(round(sqrt(best * other)), fewest) for other in far}
    return sorted(between - set(tried))
