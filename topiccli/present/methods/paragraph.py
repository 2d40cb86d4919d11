"""The paragraph as a whole, with its sentences on the fit."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from topiccli.analysis.quality.selection import short_documents
from topiccli.corpus.vectors.origin import origin_of
from topiccli.engines.embedding.priors import EXTRA_TOKENS
from topiccli.locales.translation import say, sentences
from topiccli.model.model import Model
from topiccli.present.methods.coding import coding
from topiccli.present.methods.corpus import preparation
from topiccli.present.methods.levels import level_shown, levels
from topiccli.present.methods.outcome import FINGERPRINT_DIGITS, edits_and_names, results, software
from topiccli.present.methods.references import REFERENCES
from topiccli.present.methods.regression import Analysis, regression_sentences
from topiccli.present.methods.wording import Settings, listed
from topiccli.present.writers.text import as_markdown, one_line

_LDA = "latent Dirichlet allocation (LDA; Blei, Ng and Jordan, 2003)"
_ALGORITHMS = {
    "lda": (_LDA, "collapsed Gibbs sampling (Griffiths and Steyvers, 2004)"),
    "plsa": (
        "probabilistic latent semantic analysis (PLSA; Hofmann, 1999)",
        "expectation maximization",
    ),
    "lda-vb": (_LDA, "batch variational inference"),
    "lda-online": (_LDA, "online variational inference (Hoffman, Blei and Bach, 2010)"),
}


class Methods(NamedTuple):
    paragraph: str
    works: list[str]  # the references of those that it cites


def methods(model: Model, is_markdown: bool = False, analysis: Analysis | None = None) -> str:
    """Return the paragraph, with the regression of `analysis`, and then each work that it cites."""
    told = methods_of(model, analysis)
    blocks = [told.paragraph, "References"]
    if is_markdown:
        blocks = [as_markdown(told.paragraph), "## References"]
    return "\n\n".join(blocks + told.works) + "\n"


def methods_of(model: Model, analysis: Analysis | None = None) -> Methods:
    """Return the paragraph in the current language, and its references."""
    shown, model = model, model.finer or model
    given = Settings(model.config)
    told: list[str] = []
    for part in (preparation, _fit, _priors, _embeddings, coding, edits_and_names, levels):
        told += part(model, given)
    told += given.others()
    told += results(model)
    if shown is not model:
        told.append(level_shown(shown))
    if analysis and any(analysis):
        told += regression_sentences(shown, analysis)
    told.append(software(model))
    text = one_line(sentences(*told))
    return Methods(text, [work for cited, work in REFERENCES.items() if cited in text])


def _fit(model: Model, given: Settings) -> Iterator[str]:
    algorithm = given.algorithm
    family, estimator = _ALGORITHMS[algorithm]
    yield say(
        "We fitted {family} with {n} {n|topic|topics} by {estimator}, for {iterations}"
        " with seed {seed}.",
        family=say(family),
        n=_first_topic_count(model, given),
        estimator=say(estimator),
        iterations=_iterations(model, given),
        seed=str(given.seed),
    )
    if tried := model.provenance.tried:
        is_short = short_documents(model.documents)
        yield say(
            "The number of topics was chosen among {counts}, by the perplexity of quick fits"
            " on a held-out tenth of the documents, and by {other}.",
            counts=listed(map(str, tried)),
            other=say("the size of the corpus") if is_short else say("the fits' coherence"),
        )
    if most := given.max_count:
        yield say("A word counted at most {n} {n|time|times} in a document.", n=most)
    if algorithm == "lda":
        yield from _vote(model, given)
        yield say("Estimates are averages of samples from the last 30% of the iterations.")
    elif not _earlier(model):
        yield say("The fit started from a short run of Gibbs sampling.")
    if algorithm == "lda-online":
        size = f"({given.tau:g} + t)^−{given.kappa:g}"
        if given.batch_size:
            size += say(", on minibatches of {n} documents", n=given.batch_size)
        yield say("Step t had the size {size}.", size=size)
    if parent := _earlier(model):
        decay = ""
        if given.forgetting:
            decay = say(
                ", whose counts were first reduced by {share}", share=f"{given.forgetting:.0%}"
            )
        yield say(
            "This run built on an earlier model ({parent}){decay}.",
            parent=parent[:FINGERPRINT_DIGITS],
            decay=decay,
        )
    if added := model.provenance.added_topics:
        yield say(
            "Later runs added the {n|topic|topics} {topics}, each for a group of new documents"
            " that the earlier topics did not account for.",
            n=len(added),
            topics=listed(map(str, sorted(added))),
        )
    if seeds := given.seed_words:
        told = (
            say("“{label}” ({words})", label=label, words=say(", ").join(words))
            for label, words in seeds.items()
        )
        yield say(
            "Seed words steered the {n|topic|topics} {topics}.", n=len(seeds), topics=listed(told)
        )


def _first_topic_count(model: Model, given: Settings) -> int:
    """Return the number of topics before any was added or edited."""
    edits, growth, topics = model.provenance.edits, model.provenance.growth, given.topics
    if growth and (not edits or growth[0].edits == 0):
        return growth[0].topics
    return edits[0].topics if edits else int(topics)


def _iterations(model: Model, given: Settings) -> str:
    """Return how long training ran, with the limits that were set."""
    done = model.provenance.iterations
    limits = []
    if given.iterations and given.iterations != done:
        limits.append(say("of at most {n}", n=given.iterations))
    if given.tolerance is not None:
        limits.append(say("tolerance {tolerance}", tolerance=f"{given.tolerance:g}"))
    run = say("{n} {n|iteration|iterations}", n=done)
    return say("{run} ({limits})", run=run, limits=say(", ").join(limits)) if limits else run


def _earlier(model: Model) -> str | None:
    """Return the fingerprint of the model that training built on. An edit's parent is none."""
    parent = model.fingerprints.parent
    edits = model.provenance.edits
    return None if edits and edits[-1].parent == parent else parent


def _has_voted(model: Model, given: Settings) -> bool:
    return given.runs != 1 and model.provenance.runs is not None


def _vote(model: Model, given: Settings) -> Iterator[str]:
    from topiccli.engines.start.sample import VOTER_NONZEROS  # These load numba.
    from topiccli.engines.start.vote import SHORT_TOKENS, SHORT_WEIGHT

    if not _has_voted(model, given):
        return
    runs, voters = model.provenance.runs or 1, model.provenance.voters
    if voters == "layout":
        yield say(
            "The sampler started from a consensus of the clusters in {n} {n|layout|layouts}"
            " of the graph of nearest embeddings, made in the manner of UMAP (McInnes, Healy"
            " and Melville, 2018).",
            n=runs,
        )
        return
    if voters == "mixture":
        yield say(
            "The sampler started from a consensus of {n} short {n|chain|chains} that gave"
            " each document one topic (Yin and Wang, 2014), whose clusters were pooled by the"
            " documents that they shared (Ward, 1963).",
            n=runs,
        )
    else:
        yield say(
            "The sampler started from a consensus of {n} short {n|chain|chains}, whose topics"
            " were pooled by their words (Ward, 1963).",
            n=runs,
        )
    tokens = model.documents.tokens[model.documents.is_learned & (model.documents.tokens > 0)]
    if voters == "mixture" and tokens.mean() < SHORT_TOKENS:
        yield say(
            "As documents averaged under {n} tokens, the consensus's word counts also weighed"
            " on every later draw, at {weight} of their size.",
            n=SHORT_TOKENS,
            weight=f"{SHORT_WEIGHT:.0%}",
        )
    if tokens.sum() > VOTER_NONZEROS:
        yield say("In a large corpus, those chains see a random sample of the documents.")


def _priors(model: Model, given: Settings) -> Iterator[str]:
    alpha = model.topics.alpha
    beta = model.topics.beta
    if alpha is None or beta is None:
        return
    ends = dict.fromkeys(f"{value:.2g}" for value in (alpha.min(), alpha.max()))
    values = say(
        "α = {alpha} for a topic in a document and β = {beta} for a word in a topic",
        alpha=say(" to ").join(ends),
        beta=f"{np.median(beta):.2g}",
    )
    starts = [f"α = {', '.join(f'{each:g}' for each in given.alpha)}"] if given.alpha else []
    starts.append(f"β = {given.beta:g}")
    if given.fixed_priors:
        yield say("The Dirichlet priors were fixed at {values}.", values=values)
    else:
        is_annealed = model.provenance.voters == "lda" and not _earlier(model)
        yield say(
            "The Dirichlet priors, given as {starts}, were {learned} from the data (Minka,"
            " 2000), and ended at {values}.",
            starts=listed(starts),
            learned=say("annealed and then learned") if is_annealed else say("learned"),
            values=values,
        )
    if given.prevalence:
        yield say(
            "Each document's α was further scaled by its metadata, by Dirichlet-multinomial"
            " regression (Mimno and McCallum, 2008) on the formula “{formula}”.",
            formula=given.prevalence,
        )
        if _has_voted(model, given):
            yield say("The consensus did not use the metadata.")
    if given.beta_file:
        yield say("A list gave some words their own β.")


def _embeddings(model: Model, given: Settings) -> Iterator[str]:
    origin = origin_of(model.vectorizer)
    if not given.embeddings or origin is None:
        return
    source = say("given with the text ({n} dimensions)", n=origin.dimensions)
    if origin.encoder:
        # A folder's path is the user's own affair, and its hash tells more.
        name = origin.encoder if origin.revision else Path(origin.encoder).name
        version = (origin.revision or origin.sha256 or "")[:FINGERPRINT_DIGITS]
        source = say("from the encoder {name} ({version})", name=name, version=version)
    yield say(
        "Each document also had a sentence embedding {source}. A linear discriminant"
        " (Fisher, 1936) turned it into probabilities of the topics, which were added to"
        " the document's α with the weight of its number of tokens plus {extra}.",
        source=source,
        extra=EXTRA_TOKENS,
    )
