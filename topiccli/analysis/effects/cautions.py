"""What a reader of effects must know: the documents left out, and intervals that are rough."""

from collections.abc import Iterator

import numpy as np

from topiccli.analysis.effects.estimates import Effects, Unit
from topiccli.analysis.effects.shrinkage import TRUSTED_TOKENS
from topiccli.messages import some_of
from topiccli.metadata.formulas.coefficients import INTERCEPT
from topiccli.metadata.formulas.design import missing_counts

TRUSTED_CLUSTERS = 16
TRUSTED_DEGREES_OF_FREEDOM = 3


def cautions(found: Effects) -> Iterator[str]:
    """Yield a sentence for each reason to read the effects with care."""
    support = found.support
    if support.missing:
        yield (
            f"Left out {support.left_out:,} of {support.left_out + support.documents:,} documents:"
            f" {missing_counts(support.missing)}."
        )
    for unit in support.units:
        yield from _of_unit(found, unit)
    for column in support.centred:
        yield f"The other effects are given at the mean of '{column}', as 0 is far from its values."
    if support.median_tokens < TRUSTED_TOKENS:
        yield (
            f"The median document has {support.median_tokens:g} tokens. Below {TRUSTED_TOKENS},"
            " sizes and intervals are not to be trusted, though p-values are. Join short texts,"
            " as by author or thread."
        )


def _of_unit(found: Effects, unit: Unit) -> Iterator[str]:
    terms = np.array(found.terms)[unit.terms]
    is_effect = terms != INTERCEPT
    has_interval = ~np.isnan(found.std_error[unit.terms]).any(axis=1)
    if lone := terms[is_effect & ~has_interval].tolist():
        yield f"No interval for {some_of(lone)}: a single one of the {unit} decides it."
    is_weak = found.support.degrees_of_freedom[unit.terms] < TRUSTED_DEGREES_OF_FREEDOM
    if unit.clusters < TRUSTED_CLUSTERS:
        few = f"Only {unit.clusters} {unit}"
        yield f"{few}: with fewer than {TRUSTED_CLUSTERS}, intervals are rough."
    elif weak := terms[is_effect & has_interval & is_weak].tolist():
        yield f"Very few of the {unit} bear on {some_of(weak)}: its interval is rough."
