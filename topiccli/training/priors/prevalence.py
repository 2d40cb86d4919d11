"""The metadata of a corpus as a fit takes it, and the coefficients that the fit learns."""

import logging

import numpy as np

from topiccli.config.settings import named
from topiccli.corpus.corpus import Corpus
from topiccli.engines.document_priors import DocumentPriors
from topiccli.engines.prevalence import PriorRegression
from topiccli.errors import InputError
from topiccli.metadata.dates import DateOrderError
from topiccli.metadata.formulas.design import frame_of, missing_counts
from topiccli.model.prevalence import Prevalence
from topiccli.training.request import Request

log = logging.getLogger(__name__)


def starting_prevalence(request: Request, corpus: Corpus) -> tuple[Prevalence, PriorRegression]:
    """Return the formula's design, and the priors that it gives the corpus's documents.

    An update keeps its model's coefficients. Any other fit learns them, starting from 0.
    """
    table, model = corpus.documents, request.config.model
    has_words = table.tokens > 0
    if request.updated and (kept := request.updated.prevalence):
        covariates = kept.of_table(table)
        kept.report_lacking(int((covariates.places[has_words] < 0).sum()), int(has_words.sum()))
        return kept, PriorRegression(covariates, kept.coefficients, is_fixed=True)
    try:
        frame = frame_of(model.prevalence or "", table.column, has_words)
    except DateOrderError as error:  # Training takes no order of day and month.
        raise InputError(
            f"{named('prevalence')}: {error.cause} Write them as 2024-03-04."
        ) from None
    except InputError as error:
        raise InputError(f"{named('prevalence')}: {error}") from None
    if frame.missing:
        message = "Documents that lack a value have the prior of the whole corpus: %s."
        log.warning(message, missing_counts(frame.missing))
    design = frame.design.for_prior(len(table))
    prevalence = Prevalence(design, np.zeros((sum(design.widths()), model.topics)))
    return prevalence, PriorRegression(prevalence.of_table(table), prevalence.coefficients)


def learned_prevalence(
    starting: Prevalence, priors: DocumentPriors | None, order: np.ndarray
) -> Prevalence:
    """Return it with the coefficients that a chain learned, for the topics in the given order."""
    assert isinstance(priors, PriorRegression)
    return starting._replace(coefficients=priors.coefficients[:, order])
