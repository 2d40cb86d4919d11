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
from topiccli.config.values import TopicRange
from topiccli.corpus.documents import DocumentTable
from topiccli.model.topics import Topics

TOPIC_COST = 0.002  # the share by which each further topic must lower the perplexity
PERPLEXITY_MARGIN = 0.01  # relative
NPMI_MARGIN = 0.02
AGREEMENT_MARGIN = 0.1
FIRST_COUNTS = (3, 6, 12, 24)
RESOLUTION = 1.12  # a search ends when the best count's neighbours are within this ratio of it
SHORT_TOKENS = 20  # a document, on average; in shorter ones, most pairs of top words never meet
MOST_USUAL = 20
DOCUMENTS_A_TOPIC = 20
CLEAN_STABILITY = 0.9


class Trial(NamedTuple):
    """One number of topics. Perplexity, NPMI and seconds are medians over the seeds."""

    topics: int
    perplexity: float
    npmi: float
    seed_agreement: float | None  # None with one seed
    seconds: float
    has_structure: bool = True  # of the text, so the same in every trial
    short_documents: int = 0  # how many documents there are, if they are short; likewise
    is_clean: bool = True  # no topic has a stability under `CLEAN_STABILITY`


class Recommendation(NamedTuple):
    chosen: Trial
    plateau: Trial  # past it, a further topic lowers the perplexity by less than `TOPIC_COST`
    is_plateau_lowest: bool  # whether no trial has a lower perplexity than the plateau
    predicts_enough: Trial  # the fewest topics within `PERPLEXITY_MARGIN` of the plateau
    more_coherent: Trial | None  # a trial whose NPMI is clearly above that of the chosen
    steadier: Trial | None  # a trial whose seeds agree clearly better
    is_fewest_tried: bool
    is_most_tried: bool
    useful: TopicRange | None  # what the choice was kept within, on short text


def seed_agreement(runs: Sequence[Topics]) -> float | None:
    """Return the mean distinctive cosine of matched topics, over all pairs of these runs."""
    cosines = [
        match.similarity
        for a, b in combinations(runs, 2)
        for match in best_pairs(distinctive_similarities(a, b))
    ]
    return fmean(cosines) if cosines else None


def short_documents(table: DocumentTable) -> int:
    """Return the number of different documents with words if they are short, and else 0."""
    tokens = table.tokens[~table.is_copy]
    documents = int((tokens > 0).sum())
    return documents if tokens.sum() < SHORT_TOKENS * documents else 0


def useful_range(documents: int) -> TopicRange:
    """Return the numbers of topics that suit so many short documents: from their cube root up."""
    fewest = max(count for count in range(1, MOST_USUAL + 1) if count**3 <= 1.25 * documents)
    return TopicRange(fewest, max(fewest, documents // DOCUMENTS_A_TOPIC))


def recommend(trials: Sequence[Trial]) -> Recommendation:
    """Return the trial to use, and what speaks against it. `trials` ascend in K.

    Topics are added while they help to predict held-out text and cost little coherence. On short
    text NPMI says little, and a few held-out words favour too few topics or too many. So there the
    choice keeps to a useful range, unless the text falls cleanly into another number of subjects.
    """
    first = trials[0]
    useful = None
    allowed = trials
    if first.short_documents and first.has_structure and not _predicting(trials)[1].is_clean:
        useful = useful_range(first.short_documents)
        allowed = _nearest_to(useful, trials)
    plateau, enough = _predicting(allowed)

    chosen = clearest = enough
    if not first.short_documents:
        candidates = trials[: trials.index(enough) + 1]
        least_npmi = max(trial.npmi for trial in candidates) - NPMI_MARGIN
        chosen = [trial for trial in candidates if trial.npmi >= least_npmi][-1]
        clearest = max(trials, key=lambda trial: trial.npmi)
    steadiest = max(trials, key=lambda trial: trial.seed_agreement or 0)
    is_steadier = (steadiest.seed_agreement or 0) > (chosen.seed_agreement or 0) + AGREEMENT_MARGIN
    return Recommendation(
        chosen=chosen,
        plateau=plateau,
        is_plateau_lowest=plateau.perplexity == min(trial.perplexity for trial in allowed),
        predicts_enough=enough,
        more_coherent=clearest if clearest.npmi > chosen.npmi + NPMI_MARGIN else None,
        steadier=steadiest if is_steadier else None,
        is_fewest_tried=chosen == trials[0],
        is_most_tried=chosen == trials[-1],
        useful=useful,
    )


def _predicting(trials: Sequence[Trial]) -> tuple[Trial, Trial]:
    """Return the trial where perplexity levels off, and the first that is about as good."""
    plateau = min(trials, key=lambda trial: log(trial.perplexity) + TOPIC_COST * trial.topics)
    limit = plateau.perplexity * (1 + PERPLEXITY_MARGIN)
    return plateau, next(trial for trial in trials if trial.perplexity <= limit)


def _nearest_to(span: TopicRange, trials: Sequence[Trial]) -> list[Trial]:
    """Return the trials within a range, or else the one nearest to it."""
    gaps = [max(span.fewest - trial.topics, trial.topics - span.most, 0) for trial in trials]
    return [trial for trial, gap in zip(trials, gaps, strict=True) if gap == min(gaps)]


def first_counts(span: TopicRange, short: int) -> list[int]:
    """Return what a search within this range starts with, given `short_documents`."""
    counts: Sequence[int] = FIRST_COUNTS
    if short:
        useful = useful_range(short)
        counts = [*FIRST_COUNTS[:2], useful.fewest, min(2 * useful.fewest, useful.most)]
    return sorted({min(max(count, span.fewest), span.most) for count in counts})


def next_counts(trials: Sequence[Trial], span: TopicRange) -> list[int]:
    """Return what a search tries next: it doubles while the most topics win, and then closes in."""
    tried = [trial.topics for trial in trials]
    advice = recommend(trials)
    counts = _around(advice.chosen.topics, tried, span)
    if advice.useful:
        counts = {
            min(count, advice.useful.most) for count in counts if count >= advice.useful.fewest
        }
        _, unbound = _predicting(trials)
        if unbound.topics <= advice.useful.fewest:  # A clean number may lie beside it.
            counts |= _around(unbound.topics, tried, span)
    return sorted(count for count in counts - set(tried) if count in span.numbers)


def _around(best: int, tried: list[int], span: TopicRange) -> set[int]:
    """Return twice the best count if it is the largest, or else those halfway to its neighbours."""
    if best == tried[-1] < span.most:
        return {min(2 * best, span.most)}
    place = tried.index(best)
    neighbours = [tried[place - 1] if place else span.fewest - 1]
    if best != tried[-1]:
        neighbours.append(tried[place + 1])
    far = [other for other in neighbours if max(best, other) > RESOLUTION * min(best, other)]
    return {max(round(sqrt(best * other)), span.fewest) for other in far}
