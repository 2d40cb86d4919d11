"""What a fit knows before it sees the counts: priors, seed words and an earlier model."""

import logging
import re

import numpy as np

from topiccli.analysis.topics.matching import best_pairs
from topiccli.config.settings import named
from topiccli.config.small_files import as_text
from topiccli.corpus.alignment import align
from topiccli.corpus.corpus import Corpus
from topiccli.engines.document_priors import DocumentPriors
from topiccli.engines.engine import EngineSettings, StartKind, column_sums
from topiccli.engines.priors import HIGHEST_PRIOR, LOWEST_PRIOR
from topiccli.errors import InputError
from topiccli.kernels.layout import aligned_zeros, padded, width_of
from topiccli.messages import option
from topiccli.model.model import Model
from topiccli.training.request import Request

log = logging.getLogger(__name__)

SEED_WEIGHT = 0.5
"""A seed word's extra prior in its topic, as a share of its tokens in the corpus."""
SEED_SHARE = 0.02
"""A document is wholly on a seeded subject when this share of it is seed words."""
GUIDE_WEIGHT = 3
"""With --from, what a token of the earlier model counts for in a draw, against a new one."""
MOST_UNMATCHED = 0.1
"""With --from, a larger share of the earlier tokens is not left behind without a warning."""
_BETA_LINE = re.compile(
    r"""(.+?)\s*[\s,;:=]\s*"?([-+]?(?:\d+[.,]?\d*|\.\d+)(?:e[-+]?\d+)?)"?""", re.I
)


def engine_settings(
    request: Request, corpus: Corpus, document_priors: DocumentPriors | None = None
) -> EngineSettings:
    model, training, parent = request.config.model, request.config.training, request.parent
    beta = _word_beta(request, corpus) * inherited_scale(request)
    prior_counts = guide_counts = None
    if parent and request.is_update:
        kind = StartKind.UPDATE
        prior_counts = _counts_of(parent, corpus)
        prior_counts *= np.float32(1 - training.forgetting)
    elif parent:
        kind = StartKind.FROM_MODEL
        guide_counts = _parent_pseudocounts(parent, corpus)
        prior_counts = _seed_counts(request, corpus) if model.seed_words else None
    elif model.seed_words:
        kind = StartKind.SEEDED
        prior_counts = _seed_counts(request, corpus)
        guide_counts = _seed_cooccurrence_counts(prior_counts, len(model.seed_words), corpus)
    else:
        kind = StartKind.FRESH
    return EngineSettings(
        topics=model.topics,
        seed=model.seed,
        alpha=_starting_alpha(request),
        beta=beta,
        learn_priors=not model.fixed_priors,
        training=training,
        start_kind=kind,
        prior_counts=prior_counts,
        guide_counts=guide_counts,
        document_priors=document_priors,
    )


def _starting_alpha(request: Request) -> np.ndarray:
    """Return the α that an earlier model learned, unless another is asked for."""
    model, parent = request.config.model, request.parent
    if parent and parent.topics.alpha is not None and _inherits_priors(request):
        asks_for_another = model.alpha not in ((), parent.config.model.alpha)
        if not asks_for_another:
            return np.array(parent.topics.alpha)
    return np.resize(model.alpha or [min(0.1, 4 / model.topics)], model.topics)


def inherited_scale(request: Request) -> float:
    """What the config's beta is multiplied by at the start, as an earlier model learned it."""
    parent, model = request.parent, request.config.model
    if parent and _inherits_priors(request) and parent.config.model.beta == model.beta:
        return float(parent.provenance.beta_scale or 1)
    return 1.0


def _inherits_priors(request: Request) -> bool:
    return request.is_update or not request.config.model.fixed_priors


def _counts_of(parent: Model, corpus: Corpus) -> np.ndarray:
    """Its n[w,k] over the new vocabulary. The words of one stem share its counts by frequency."""
    topics, (old, new, terms) = parent.topics, align(parent.vectorizer, corpus.vectorizer)
    is_matched = np.isin(old, new)
    if not is_matched.any():
        raise InputError(f"{parent.name} shares no word with this text. Train without --from.")
    if (
        lost := np.average(~is_matched, weights=parent.vectorizer.term_frequencies)
    ) > MOST_UNMATCHED:
        message = "%.0f%% of the tokens of %s are of words that the new vocabulary lacks."
        log.warning(message, 100 * lost, parent.name)
    uses = np.maximum(corpus.vectorizer.term_frequencies, 1)
    portions = uses / np.bincount(new, uses)[new]
    table = aligned_zeros((len(new), width_of(len(topics))))
    for topic in range(len(topics)):
        counts = topics.word_counts(topic)
        counts[counts < 1e-6] = 0  # What is left of beta after float32's rounding.
        table[:, topic] = np.bincount(old, counts, terms)[new] * portions
    return table


def _parent_pseudocounts(parent: Model, corpus: Corpus) -> np.ndarray:
    """Its counts, as a prior. They are first scaled down if they outweigh the new text."""
    table = _counts_of(parent, corpus)
    old, new = (
        column_sums(table, len(parent.topics)).sum(),
        corpus.vectorizer.term_frequencies.sum(),
    )
    table *= np.float32(GUIDE_WEIGHT * min(1, new / old))
    return table


def seeded_topics(request: Request) -> list[int]:
    """The topic of each label: the first ones, or those of the parent that suit its words best."""
    seeds, parent = request.config.model.seed_words, request.parent
    if parent is None or not seeds:
        return list(range(len(seeds)))
    topics = parent.topics
    # Where the words say nothing, the smallest topic that has no label gives way.
    scores = np.tile(-1e-3 * (topics.shares + np.not_equal(topics.labels, "")), (len(seeds), 1))
    for row, (label, words) in zip(scores, seeds.items(), strict=True):
        known = [column for word in words for column in parent.vectorizer.columns_of(word)]
        uses = topics.phi[:, known] * topics.shares[:, None]
        row += (uses / uses.sum(axis=0)).sum(axis=1) / len(words)
        row += len(seeds) * np.equal(topics.labels, label)
    return [match.b for match in best_pairs(scores)]


def _seed_counts(request: Request, corpus: Corpus) -> np.ndarray:
    model = request.config.model
    table = aligned_zeros((corpus.sizes["words"], width_of(model.topics)))
    for topic, (label, words) in zip(seeded_topics(request), model.seed_words.items(), strict=True):
        found = {word: corpus.vectorizer.columns_of(word) for word in words}
        seeds = [column for some in found.values() for column in some]
        if not seeds and "seed_words" not in request.inherited:
            raise InputError(
                f"{named('seed_words')}: no word of '{label}' is in the vocabulary. Choose words"
                f" that the text has, or keep them with {option('user_words')}."
            )
        _report_unknown(f"Seed words of '{label}'", [word for word in words if not found[word]])
        table[seeds, topic] = np.maximum(corpus.vectorizer.term_frequencies[seeds] * SEED_WEIGHT, 5)
    return table


def _seed_cooccurrence_counts(seed_counts: np.ndarray, seeded: int, corpus: Corpus) -> np.ndarray:
    """The seed counts, plus the tokens that documents with seed words have beyond chance.

    A few words alone are too weak to decide which subject a topic takes up.
    """
    table, totals = padded(seed_counts), corpus.vectorizer.term_frequencies
    for topic in range(seeded):
        is_seed, company = seed_counts[:, topic] > 0, np.zeros(len(totals))
        for _, batch in corpus.counts.batches():
            documents = batch.cell_documents()
            seeds = np.bincount(documents, batch.counts * is_seed[batch.words], batch.documents)
            weights = np.minimum(seeds / np.maximum(SEED_SHARE * batch.lengths(), 1), 1)
            company += np.bincount(batch.words, batch.counts * weights[documents], len(totals))
        table[:, topic] += np.maximum(company - totals * (company.sum() / totals.sum()), 0)
    return table


def _word_beta(request: Request, corpus: Corpus) -> np.ndarray:
    beta, name = (
        np.full(corpus.sizes["words"], request.config.model.beta),
        request.config.model.beta_file,
    )
    text = as_text(request.beta_text or b"", str(name))
    unknown, started = [], False
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        entry = _BETA_LINE.fullmatch(line)
        if not line.strip(",;") or line.startswith("#") or not (entry or started):
            continue  # Lines above the first entry are a title or a header.
        value = float(entry[2].replace(",", ".")) if entry else 0
        if not entry or not LOWEST_PRIOR <= value <= HIGHEST_PRIOR:
            raise InputError(
                f"{name}, line {number}: write a word and its beta, from {LOWEST_PRIOR:g} to"
                f" {HIGHEST_PRIOR:g}, as in `oil 0.5`."
            )
        found = corpus.vectorizer.columns_of(entry[1].strip('"'))
        beta[found], started = value, True
        unknown += [] if found else [entry[1]]
    if text.strip() and not started:
        raise InputError(f"{name} has no line with a word and its beta, as in `oil 0.5`.")
    _report_unknown(f"Words of {name}", unknown)
    return beta


def _report_unknown(what: str, words: list[str]) -> None:
    if words:
        more = f" and {len(words) - 20:,} more" if len(words) > 20 else ""
        log.warning("%s that are not in the vocabulary: %s%s.", what, ", ".join(words[:20]), more)
