"""The sentences on a regression of the topics' shares. The model has no record of one."""

from collections.abc import Iterator
from typing import NamedTuple

from topiccli.messages import counted
from topiccli.model.model import Model
from topiccli.present.methods.wording import listed


class Analysis(NamedTuple):
    """What `effects` was given."""

    formula: str | None = None
    cluster: str | None = None
    date_order: str | None = None


def regression_sentences(model: Model, analysis: Analysis) -> Iterator[str]:
    """Run the regression again, and yield what it did."""
    from topiccli.analysis.effects.estimates import effects  # It loads SciPy.
    from topiccli.analysis.effects.verdicts import CLEAR_BELOW

    found = effects(model, analysis.formula, analysis.cluster, analysis.date_order)
    support = found.support
    documents = counted(support.documents, "document")
    if support.left_out:
        documents += f" (without {support.left_out:,} that lacked a value)"
    yield (
        f"We regressed each topic's share of {documents} on the formula “{support.formula}”, by"
        " least squares with each document weighted by its tokens."
    )
    if references := [f"“{level}” for {name}" for name, level in found.references.items()]:
        yield f"The reference was {listed(references)}."
    yield (
        "Shares were first corrected for their shrinkage towards the prior, by a parametric"
        " bootstrap, and 30% of the correction was added as a standard error."
    )
    for unit in support.units:
        which = f" of {unit.constant}" if len(support.units) > 1 else ""
        if unit.column:
            clusters = counted(unit.clusters, "cluster")
            yield f"Standard errors{which} were clustered by {unit.column} ({clusters})."
        else:
            yield "Documents were taken as independent."
    yield (
        "Each variance was the larger of the bias-reduced sandwich's (CR2; Bell and McCaffrey,"
        " 2002) and a random-effects model's, with Satterthwaite's degrees of freedom."
    )
    yield (
        f"We called an effect clear at a false discovery rate of {CLEAR_BELOW} across the topics"
        " (Benjamini and Hochberg, 1995), if the joint test of its term passed as well"
        " (Simes, 1986)."
    )
    for curve in found.curves:
        yield (
            f"A topic's course along {curve.points.column} was read from its curve at"
            f" {len(curve.points.values)} values, and tested jointly on their differences."
        )
