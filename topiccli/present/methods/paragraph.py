"""The paragraph as a whole, with its sentences on the fit, the edits and the software."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from topiccli.analysis.quality.diagnostics import UNSTABLE_BELOW
from topiccli.analysis.quality.selection import short_documents
from topiccli.corpus.vectors.origin import origin_of
from topiccli.engines.embedding.priors import EXTRA_TOKENS
from topiccli.messages import counted
from topiccli.model.fit.scale import LEAST_FIT
from topiccli.model.model import Model
from topiccli.present.methods.coding import coding
from topiccli.present.methods.corpus import libraries, preparation
from topiccli.present.methods.levels import level_shown, levels
from topiccli.present.methods.references import REFERENCES
from topiccli.present.methods.regression import Analysis, regression_sentences
from topiccli.present.methods.wording import Settings, listed, quoted
from topiccli.present.writers.text import as_markdown, one_line
from topiccli.storage.manifest import RUN
from topiccli.storage.publish import versions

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
_LIBRARIES = {"python": "Python", "numpy": "NumPy", "scipy": "SciPy", "numba": "Numba"}
_FINGERPRINT_DIGITS = 12


def methods(model: Model, is_markdown: bool = False, analysis: Analysis | None = None) -> str:
    """Return the paragraph, with the regression of `analysis`, and then each work that it cites."""
    shown, model = model, model.finer or model
    given = Settings(model.config)
    sentences: list[str] = []
    for part in (preparation, _fit, _priors, _embeddings, coding, _edits, levels):
        sentences += part(model, given)
    sentences += given.others()
    sentences += _result(model)
    if shown is not model:
        sentences.append(level_shown(shown))
    if analysis and any(analysis):
        sentences += regression_sentences(shown, analysis)
    sentences.append(_software(model))
    text = one_line(" ".join(sentences))
    works = [work for cited, work in REFERENCES.items() if cited in text]
    blocks = [as_markdown(text), "## References"] if is_markdown else [text, "References"]
    return "\n\n".join(blocks + works) + "\n"


def _fit(model: Model, given: Settings) -> Iterator[str]:
    algorithm = given.algorithm
    family, estimator = _ALGORITHMS[algorithm]
    edits = model.provenance.edits
    topics = counted(edits[0].topics if edits else given.topics, "topic")
    run = _iterations(model, given)
    yield f"We fitted {family} with {topics} by {estimator}, for {run} with seed {given.seed}."
    if tried := model.provenance.tried:
        other = (
            "the size of the corpus" if short_documents(model.documents) else "the fits' coherence"
        )
        yield (
            f"The number of topics was chosen among {listed(map(str, tried))}, by the perplexity of"
            f" quick fits on a held-out tenth of the documents, and by {other}."
        )
    if most := given.max_count:
        yield f"A word counted at most {counted(most, 'time')} in a document."
    if algorithm == "lda":
        yield from _vote(model, given)
        yield "Estimates are averages of samples from the last 30% of the iterations."
    elif not _earlier(model):
        yield "The fit started from a short run of Gibbs sampling."
    if algorithm == "lda-online":
        batches = f", on minibatches of {given.batch_size:,} documents" if given.batch_size else ""
        yield f"Step t had the size ({given.tau:g} + t)^−{given.kappa:g}{batches}."
    if parent := _earlier(model):
        sentence = f"This run built on an earlier model ({parent[:_FINGERPRINT_DIGITS]})"
        if given.forgetting:
            sentence += f", whose counts were first reduced by {given.forgetting:.0%}"
        yield f"{sentence}."
    if seeds := given.seed_words:
        told = (f"“{label}” ({', '.join(words)})" for label, words in seeds.items())
        noun = "topic" if len(seeds) == 1 else "topics"
        yield f"Seed words steered the {noun} {listed(told)}."


def _iterations(model: Model, given: Settings) -> str:
    """Return how long training ran, with the limits that were set."""
    done = model.provenance.iterations
    limits = []
    if given.iterations and given.iterations != done:
        limits.append(f"of at most {given.iterations:,}")
    if given.tolerance is not None:
        limits.append(f"tolerance {given.tolerance:g}")
    run = counted(done, "iteration")
    return f"{run} ({', '.join(limits)})" if limits else run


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
    if model.provenance.voters == "layout":
        layouts = counted(model.provenance.runs or 1, "layout")
        yield (
            f"The sampler started from a consensus of the clusters in {layouts} of the graph of"
            " nearest embeddings, made in the manner of UMAP (McInnes, Healy and Melville, 2018)."
        )
        return
    chains = counted(model.provenance.runs or 1, "short chain")
    if model.provenance.voters == "mixture":
        chains += " that gave each document one topic (Yin and Wang, 2014)"
        pooled = "whose clusters were pooled by the documents that they shared"
    else:
        pooled = "whose topics were pooled by their words"
    yield f"The sampler started from a consensus of {chains}, {pooled} (Ward, 1963)."
    tokens = model.documents.tokens[model.documents.is_learned & (model.documents.tokens > 0)]
    if model.provenance.voters == "mixture" and tokens.mean() < SHORT_TOKENS:
        yield (
            f"As documents averaged under {SHORT_TOKENS} tokens, the consensus's word counts also"
            f" weighed on every later draw, at {SHORT_WEIGHT:.0%} of their size."
        )
    if tokens.sum() > VOTER_NONZEROS:
        millions = round(VOTER_NONZEROS / 1e6)
        yield f"The chains saw at most about {millions} million (document, word) pairs."


def _priors(model: Model, given: Settings) -> Iterator[str]:
    alpha = model.topics.alpha
    beta = model.topics.beta
    if alpha is None or beta is None:
        return
    ends = dict.fromkeys(f"{value:.2g}" for value in (alpha.min(), alpha.max()))
    values = f"α = {' to '.join(ends)} for a topic in a document"
    values += f" and β = {np.median(beta):.2g} for a word in a topic"
    starts = [f"α = {', '.join(f'{each:g}' for each in given.alpha)}"] if given.alpha else []
    starts.append(f"β = {given.beta:g}")
    if given.fixed_priors:
        yield f"The Dirichlet priors were fixed at {values}."
    else:
        is_annealed = model.provenance.voters == "lda" and not _earlier(model)
        how = "annealed and then learned" if is_annealed else "learned"
        yield (
            f"The Dirichlet priors, given as {listed(starts)}, were {how} from the data"
            f" (Minka, 2000), and ended at {values}."
        )
    if given.prevalence:
        yield (
            "Each document's α was further scaled by its metadata, by Dirichlet-multinomial"
            f" regression (Mimno and McCallum, 2008) on the formula “{given.prevalence}”."
        )
        if _has_voted(model, given):
            yield "The consensus did not use the metadata."
    if given.beta_file:
        yield "A list gave some words their own β."


def _embeddings(model: Model, given: Settings) -> Iterator[str]:
    origin = origin_of(model.vectorizer)
    if not given.embeddings or origin is None:
        return
    source = f"given with the text ({origin.dimensions:,} dimensions)"
    if origin.encoder:
        # A folder's path is the user's own affair, and its hash tells more.
        name = origin.encoder if origin.revision else Path(origin.encoder).name
        version = (origin.revision or origin.sha256 or "")[:_FINGERPRINT_DIGITS]
        source = f"from the encoder {name} ({version})"
    yield (
        f"Each document also had a sentence embedding {source}. A linear discriminant (Fisher,"
        " 1936) turned it into probabilities of the topics, which were added to the document's α"
        f" with the weight of its number of tokens plus {EXTRA_TOKENS}."
    )


def _edits(model: Model, given: Settings) -> Iterator[str]:
    """Yield the sentences on edits, in the numbers of the model that each round started from."""
    rounds = []
    for record in model.provenance.edits:
        edits = record.edits
        told = [f"merged topics {listed(map(str, group))}" for group in edits.merges]
        told += [f"split topic {topic}" for topic in edits.splits]
        told += [f"dropped topic {topic}" for topic in edits.drops]
        if edits.words:
            told.append(f"dropped the words {quoted(edits.words)}")
        if told:
            rounds.append(listed(told))
    if rounds:
        left = counted(given.topics, "topic")
        yield f"After reading the topics, we {'; then '.join(rounds)}, which left {left}."
    seeded = {*given.seed_words, *(model.codes.names if model.codes else ())}
    if named := sum(bool(name) and name not in seeded for name in model.given_names):
        yield f"We named {counted(named, 'topic')} after fitting."
    if not all(model.given_names):
        which = "The other topics" if any(model.given_names) else "Topics"
        by = "a phrase that is common in their documents and rare in the others"
        if not model.documents.has_text:
            by = "their most distinctive words"
        yield f"{which} were named automatically, by {by}."


def _result(model: Model) -> Iterator[str]:
    yield (
        "The mean coherence of the topics' ten top words in the training text was"
        f" {np.nanmean(model.npmi):.3f} (NPMI; Lau, Newman and Baldwin, 2014)."
    )
    if unfit := int(np.count_nonzero(model.has_shares & ~model.has_top_topic)):
        yield (
            f"Counts of documents by topic leave out {counted(unfit, 'document')} whose"
            f" leave-one-out fit was in the lowest {LEAST_FIT:.0%} for their length."
        )
    if not model.provenance.has_structure:
        yield (
            "Words shared documents no more than in shuffled copies of the text, so the topics"
            " may reflect chance alone."
        )
    if (stability := model.topics.stability) is not None:
        is_own = model.provenance.runs is not None
        chains = "the short chains" if is_own else "the short chains of the first training"
        measure = f"its agreement with {chains} on documents and on distinctive words"
        if model.provenance.is_stability_by_words:
            measure = f"the share of {chains} that found it, by top words alone"
        unstable = counted(int(np.count_nonzero(stability < UNSTABLE_BELOW)), "topic")
        yield (
            f"A topic's stability, {measure}, had a mean of {stability.mean():.2f},"
            f" with {unstable} below {UNSTABLE_BELOW}."
        )


def _software(model: Model) -> str:
    used = _versions(model)
    names = _LIBRARIES | {name: name for name in libraries(model)}
    known = [f"{name} {used[key]}" for key, name in names.items() if key in used]
    release = model.manifest.release if model.manifest else used["topiccli"]
    software = f"topiccli {release}" + (f" with {listed(known)}" if known else "")
    fingerprint = model.fingerprint[:_FINGERPRINT_DIGITS]
    return f"We used {software}; the model's fingerprint is {fingerprint}."


def _versions(model: Model) -> dict[str, str]:
    """Return the versions of the libraries that made the model, as far as they are on record."""
    if model.path is None:
        return versions()
    with suppress(OSError, ValueError, LookupError, TypeError):
        return dict(json.loads((model.path / RUN).read_bytes())["versions"])
    return {}
