"""From a corpus to a model that may be handed over. Both fronts train through `train`."""

import logging
from dataclasses import replace
from typing import NamedTuple

from msgspec import structs

from topiccli.analysis.quality.diagnostics import unsound_notes
from topiccli.analysis.quality.seeded import scarce_topics
from topiccli.config.settings import AUTO
from topiccli.config.values import ONE_A_CODE, TopicRange
from topiccli.corpus.corpus import Corpus
from topiccli.corpus.transforms import capped, private, without_dropped
from topiccli.messages import counted, option
from topiccli.model.model import Model
from topiccli.storage.privacy import restrictions_of_files
from topiccli.training import gate
from topiccli.training.calibration.calibrate import calibrated
from topiccli.training.coding.coded_fit import with_coded_rows
from topiccli.training.coding.examples import code_count
from topiccli.training.growth.growing import growing, report_added
from topiccli.training.inheritance import inheriting
from topiccli.training.priors.parent import warn_of_lost_words
from topiccli.training.request import Request
from topiccli.training.requesting import check_room
from topiccli.training.resources import Resources
from topiccli.training.suggestion import suggest_embeddings
from topiccli.training.sweep import MOST_CHOSEN, choose_topics
from topiccli.training.themes.assignment import with_theme_names
from topiccli.training.themes.levels import fit_with_themes
from topiccli.training.update import added_to_parent, inferred_only, with_summed_frequencies

log = logging.getLogger(__name__)


class Trained(NamedTuple):
    model: Model
    gate_figures: dict[str, float]  # those that the gate asked for


def train(
    request: Request, corpus: Corpus, replaced: Model | None, resources: Resources
) -> Trained:
    """Return the model, or raise if the gate refuses it. Drift is measured from `replaced`."""
    restrictions = restrictions_of_files(request.recipe.sources)
    corpus = as_trained_on(request, corpus, resources)
    corpus = gate.holding_out(request.config.gate, corpus)

    if request.updated and not corpus.documents.tokens[corpus.documents.is_learned].any():
        batch = with_coded_rows(inferred_only(request, corpus, resources), request, corpus)
        batch = replace(batch, restrictions=restrictions)
        return Trained(_handed_on(request, corpus, batch, resources), {})

    gate.check_corpus(request.config.gate, corpus)
    if request.parent and not request.is_update:
        warn_of_lost_words(request.parent, corpus)
    request = growing(request, corpus, resources)
    if request.config.model.topics == AUTO:
        model = _fit_with_chosen_topics(request, corpus, resources)
    else:
        model = fit_with_themes(request, corpus, resources)
    _report_fit(model)
    suggest_embeddings(request, corpus)

    if request.updated:
        model = with_summed_frequencies(request.updated, model)
    folder, workers = resources.draft("fit").folder, resources.workers(corpus.path)
    model = calibrated(model, corpus.counts, folder, request.updated, workers)
    model = _handed_on(request, corpus, replace(model, restrictions=restrictions), resources)
    figures = gate.check_model(request, corpus, model, replaced, resources.threads)
    report_added(request, model)
    return Trained(model, figures)


def as_trained_on(request: Request, corpus: Corpus, resources: Resources) -> Corpus:
    """Return the corpus without dropped words, surplus repeats, or text that must not be kept."""
    if request.parent:
        corpus = _with_parent_metadata(request, corpus)
        corpus = without_dropped(corpus, request.parent.vectorizer, resources.draft("dropped"))
    corpus = capped(corpus, request.config.model.max_count, resources.draft("capped"))
    return corpus if request.config.input.excerpts else private(corpus)


def _with_parent_metadata(request: Request, corpus: Corpus) -> Corpus:
    joined = request.with_parent_metadata(corpus)
    if joined is not corpus:
        log.info("Unchanged documents keep the cells that %s gave them.", option("metadata"))
    elif request.keeps_metadata and not corpus.vectorizer.config.input.metadata:
        log.info("The earlier table of %s adds nothing to these documents.", option("metadata"))
    return joined


def _fit_with_chosen_topics(request: Request, corpus: Corpus, resources: Resources) -> Model:
    """Return the very model that the chosen number of topics would give."""
    topics, tried = _number_of_topics(request, corpus, resources)
    model = fit_with_themes(
        replace(request, config=request.config.changed({"topics": topics})), corpus, resources
    )
    asked = request.fingerprints(corpus).request
    return replace(
        model,
        fingerprints=structs.replace(model.fingerprints, request=asked),
        provenance=structs.replace(model.provenance, tried=tried),
    )


def _number_of_topics(
    request: Request, corpus: Corpus, resources: Resources
) -> tuple[int, tuple[int, ...]]:
    """Return the number of topics, and those that were tried. Each code has one."""
    if not request.is_coded:
        return choose_topics(request, corpus, resources)
    assert request.choice
    codes, most = code_count(request, corpus), request.choice.most
    if request.choice == ONE_A_CODE:
        check_room(request, codes)
    if codes >= min(most, MOST_CHOSEN):
        return min(codes, most or codes), ()
    span = TopicRange(max(request.choice.fewest, codes), min(most, MOST_CHOSEN))
    return choose_topics(replace(request, choice=span), corpus, resources)


def _handed_on(request: Request, corpus: Corpus, model: Model, resources: Resources) -> Model:
    """Return the model with what it takes over from its parent."""
    if request.parent:
        model = inheriting(request.parent, model)
    if request.updated and corpus.plan:
        model = added_to_parent(request.updated, model, corpus.plan, resources)
    return with_theme_names(model, request.parent if request.keeps_themes else None)


def _report_fit(model: Model) -> None:
    last = model.history()[-1]
    log.info(
        "Trained %s by %s in %s (%.1f s); objective %.4f per token.",
        counted(len(model.topics), "topic"),
        model.provenance.algorithm,
        counted(last.iteration, "iteration"),
        sum((model.seconds or {}).values()),
        last.objective,
    )
    for topic in scarce_topics(model):
        log.info(
            "Topic %d, seeded as '%s', stays small: the text has little or nothing on its seeds.",
            topic,
            model.topics.labels[topic],
        )
    for note in unsound_notes(model):
        log.log(logging.INFO if model.provenance.has_structure else logging.WARNING, note)
