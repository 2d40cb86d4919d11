"""The view of a sweep: the scores of each number of topics, and the one to use with its reasons."""

from collections.abc import Iterator, Sequence
from typing import Annotated, NamedTuple

from topiccli.analysis.quality.diagnostics import NO_STRUCTURE
from topiccli.analysis.quality.selection import (
    NPMI_MARGIN,
    PERPLEXITY_MARGIN,
    TOPIC_COST,
    Recommendation,
    Trial,
    recommend,
)
from topiccli.present.table import Column, Number, Table
from topiccli.present.view import View


class TrialScores(NamedTuple):
    topics: Number
    perplexity: Annotated[float, ",.1f"]
    npmi: Annotated[float, ".3f"]
    stability: Annotated[float | None, ".2f"]
    seconds: Annotated[float, ",.1f"]


def sweep_view(trials: Sequence[Trial]) -> View:
    """Return the trials, which ascend in K, with the recommended one."""
    advice = recommend(trials)
    best = advice.chosen.topics
    has_structure = advice.chosen.has_structure
    sentences = [*_reasons(advice), *_doubts(advice)] if has_structure else [NO_STRUCTURE]
    records = [
        TrialScores(
            topics=trial.topics,
            perplexity=trial.perplexity,
            npmi=trial.npmi,
            stability=trial.seed_agreement,
            seconds=trial.seconds,
        )
        for trial in trials
    ]
    table = Table.of("results", TrialScores, records)

    def for_people() -> Iterator[Table]:
        mark = "recommended" if has_structure else ""
        marked = [[*record, mark if record.topics == best else ""] for record in records]
        title = "Lower perplexity is better, and higher NPMI and stability."
        yield Table("results", [*table.columns, Column("")], marked, title)
        heading = f"Recommended: -k {best}" if has_structure else "Nothing to recommend"
        yield Table("advice", [Column(heading)], [[each] for each in sentences])

    summary = {"recommended": best, "reason": " ".join(sentences)}
    return View(table, for_people=for_people, summary=summary)


def _reasons(advice: Recommendation) -> Iterator[str]:
    chosen = advice.chosen
    enough = advice.predicts_enough
    if chosen != enough:
        yield (
            f"{chosen.topics} is the most topics that stay coherent: NPMI is {chosen.npmi:.3f},"
            f" within {NPMI_MARGIN} of the best, and falls to {enough.npmi:.3f} at {enough.topics}."
        )
        yield (
            f"The scores disagree: perplexity is {1 - enough.perplexity / chosen.perplexity:.0%}"
            f" lower at {enough.topics}. Take that if programs, not people, will use the topics."
        )
        return
    if useful := advice.useful:
        yield (
            f"On so many short documents, {useful.fewest} to {useful.most:,} topics are useful, and"
            " the choice keeps as near to that as it can."
        )
    close = (
        f"{chosen.topics} is the fewest topics whose perplexity is within {PERPLEXITY_MARGIN:.0%}"
    )
    if advice.is_plateau_lowest:
        yield f"{close} of the best."
    else:
        yield (
            f"{close} of that at {advice.plateau.topics}. Beyond that, each further topic lowers it"
            f" by less than {TOPIC_COST:.1%}."
        )
    if not (advice.is_fewest_tried or chosen.short_documents):
        yield "Fewer topics are not clearly more coherent."


def _doubts(advice: Recommendation) -> Iterator[str]:
    chosen = advice.chosen
    if other := advice.more_coherent:
        yield (
            f"The scores disagree: NPMI is {other.npmi:.3f} at {other.topics},"
            f" against {chosen.npmi:.3f}."
        )
    if other := advice.steadier:
        yield (
            f"The scores disagree: topics depend less on the seed at {other.topics}"
            f" (stability {other.seed_agreement:.2f}, against {chosen.seed_agreement:.2f})."
        )
    if advice.is_most_tried:
        yield f"{chosen.topics} is at the upper end of the range. Try more topics too."
    elif advice.is_fewest_tried and chosen.topics > 1:
        yield f"{chosen.topics} is at the lower end of the range. Try fewer topics too."
