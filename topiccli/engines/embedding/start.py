"""Where LDA starts when documents have vectors: layouts of their neighbours vote on the topics."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TypeVar

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.corpus.vectors.compact import unit_rows
from topiccli.engines.embedding.discriminant import Discriminant
from topiccli.engines.embedding.graph import WordVotes, graph_of, nearest_neighbours
from topiccli.engines.embedding.layout import layout_voter
from topiccli.engines.embedding.priors import EmbeddingPriors, vector_counts
from topiccli.engines.engine import EngineSettings, Start, StartKind, Vote, Workers
from topiccli.engines.inference import Inference
from topiccli.engines.signatures import NonzeroCells, Signatures
from topiccli.engines.start import pooling
from topiccli.engines.start.ballots import run_voters
from topiccli.engines.start.plan import LAYOUT_RUNS, runs_for
from topiccli.engines.start.sample import DocumentSample, rows_for_layouts
from topiccli.engines.start.vote import vote_of
from topiccli.engines.start.voters import mixture_voter
from topiccli.engines.state import Pause, carry_on
from topiccli.kernels.layout import LANES
from topiccli.progress import Progress
from topiccli.runtime.threads import in_turns

Result = TypeVar("Result")

WORD_WEIGHT = 0.3
"""The most that is added to the cosine of two documents that the words keep together."""
SHORT_TOKENS = (6, 12)
"""Words have all of their weight up to the first mean length, and none from the second on. In a few
words, one names the subject. Longer texts also share their phrasing, which says little of it."""
AGREEMENT = (0.05, 0.15)
"""Words have no weight up to the first agreement with the vectors, and all from the second on."""
_TESTED_DOCUMENTS = 2**10
_NO_CLUSTER = 2**16 - 1
_REFITS = 2


def embedding_start(
    counts: Counts, settings: EngineSettings, workers: Workers, pause: Pause = carry_on
) -> Start:
    """Return the start, with the priors that the vectors give. Its time is bounded by a sample."""
    priors = settings.document_priors
    assert isinstance(priors, EmbeddingPriors)
    if settings.start_kind is StartKind.UPDATE:
        return Start(settings.alpha)
    rows = rows_for_layouts(priors.is_learned, priors.anchors, settings.topics, settings.seed)
    sample = DocumentSample(counts.gather(rows), rows)
    vectors = priors.vectors[rows]
    if settings.start_kind is StartKind.FROM_MODEL:
        discriminant = _inherited(sample.counts, vectors, priors.discriminant, settings)
        return Start(settings.alpha, document_priors=replace(priors, discriminant=discriminant))

    anchors = np.full(len(rows), -1) if priors.anchors is None else priors.anchors[rows]
    runs = runs_for(settings.topics, settings.training.runs, LAYOUT_RUNS)
    if priors.is_multilingual:
        votes = WordVotes.none(len(rows))
    else:
        votes = _word_votes(sample, vectors, settings, workers, pause)
    # The layouts look for all topics but the rare ones, whose anchors are put in afterwards.
    sought = np.setdiff1d(np.arange(settings.topics), priors.rare_topics)
    if not len(sought):
        sought = np.arange(settings.topics)
    own_anchors = np.where(np.isin(anchors, sought), sought.searchsorted(anchors), -1)
    ballots = cast_ballots(
        vectors, votes, own_anchors, len(sought), settings.seed, runs, workers.threads, pause
    )
    clusters = _anchored(pooling.pool_documents(ballots, len(sought)), own_anchors, len(sought))
    topics = np.where(anchors >= 0, anchors, sought[clusters])
    is_rare = (anchors >= 0) & (own_anchors < 0)
    ballots = [np.where(is_rare, anchors, sought[each]).astype(each.dtype) for each in ballots]
    return Start(
        settings.alpha,
        word_topic_counts=pooling.count_words(sample.counts, topics, settings.topics),
        vote=_vote(ballots, sample, settings.topics) if runs > 1 else None,
        document_priors=replace(priors, discriminant=Discriminant.fit(vectors, topics)),
    )


def cast_ballots(
    vectors: np.ndarray,
    votes: WordVotes,
    anchors: np.ndarray,
    topics: int,
    seed: int,
    runs: int,
    threads: int = 1,
    pause: Pause = carry_on,
) -> list[np.ndarray]:
    """Return each document's cluster by each of so many layouts."""
    graph = graph_of(nearest_neighbours(vectors, votes, threads))
    points = unit_rows(vectors)
    points -= points.mean(axis=0, dtype=np.float64).astype(np.float32)
    voters = [layout_voter(graph, points, anchors, topics, seed, run) for run in range(runs)]
    return _collected(in_turns(voters, threads), "Voting", runs, pause)


def _word_votes(
    sample: DocumentSample,
    vectors: np.ndarray,
    settings: EngineSettings,
    workers: Workers,
    pause: Pause,
) -> WordVotes:
    """Return the clusters of mixtures of words, with the weight that this corpus earns them."""
    votes = WordVotes.none(len(vectors))
    lengths = sample.counts.lengths()
    has_words = lengths > 0
    weight = WORD_WEIGHT * (1 - _ramp(lengths.mean(), SHORT_TOKENS))
    if not weight or np.count_nonzero(has_words) <= settings.topics:
        return votes

    wordy = DocumentSample(sample.counts.take(np.flatnonzero(has_words)), sample.rows[has_words])
    turns = run_voters(mixture_voter, range(LANES), settings, wordy, workers)
    ballots = _collected(turns, "Starting", LANES, pause)
    clusters = np.stack([ballot.document_topics for ballot in ballots], axis=1)
    weight *= _ramp(_agreement(clusters, vectors[has_words]), AGREEMENT)
    votes.clusters[has_words] = clusters
    votes.clusters[~has_words] = _NO_CLUSTER
    votes.weights[has_words] = weight
    return votes


def _agreement(clusters: np.ndarray, vectors: np.ndarray) -> float:
    """Return how often the words keep a document with its neighbours, from 0 by chance up to 1.

    It is near 0 where the words follow something other than the subject, such as the language.
    """
    size = len(vectors)
    step = 1 + size // _TESTED_DOCUMENTS
    order = np.argsort(np.arange(size) % step, kind="stable")  # The first are evenly spread.
    nearest = nearest_neighbours(vectors[order], WordVotes.none(size), documents=size // step)
    clusters = clusters[order]
    together = (clusters[: len(nearest), None] == clusters[nearest]).mean()
    chance = np.mean([np.square(np.bincount(column) / size).sum() for column in clusters.T])
    return float((together - chance) / max(1 - chance, 1e-9))


def _ramp(value: float, ends: tuple[float, float]) -> float:
    """Return where a value lies between two ends, from 0 to 1."""
    low, high = ends
    return float(np.clip((value - low) / (high - low), 0, 1))


def _collected(turns: Iterable[list[Result]], stage: str, total: int, pause: Pause) -> list[Result]:
    """Return the results of all turns. They take seconds, so no checkpoint holds them."""
    results: list[Result] = []
    for more in turns:
        results += more
        pause(Progress(stage, len(results), total), None)
    return results


def _anchored(clusters: np.ndarray, anchors: np.ndarray, topics: int) -> np.ndarray:
    """Return the clusters renumbered to suit the anchors, and those documents moved there."""
    is_anchored = anchors >= 0
    if not is_anchored.any():
        return clusters
    from scipy.optimize import linear_sum_assignment

    cells = clusters[is_anchored] * topics + anchors[is_anchored]
    shared = np.bincount(cells, minlength=topics * topics).reshape(topics, topics)
    _, topic_of = linear_sum_assignment(shared / np.maximum(shared.sum(axis=0), 1), maximize=True)
    return np.where(is_anchored, anchors, topic_of[clusters])


def _vote(ballots: list[np.ndarray], sample: DocumentSample, topics: int) -> Vote:
    tables = (pooling.count_words(sample.counts, clusters, topics) for clusters in ballots)
    signatures = [Signatures.of(NonzeroCells.of(table), topics) for table in tables]
    return vote_of("layout", Signatures.joined(signatures), ballots, sample.rows)


def _inherited(
    counts: Counts, vectors: np.ndarray, earlier: Discriminant | None, settings: EngineSettings
) -> Discriminant:
    """Return the discriminant of the topics that an earlier model gives these documents."""
    assert settings.guide_counts is not None
    phi = settings.guide_counts[:, : settings.topics] + settings.beta[:, None]
    inference = Inference((phi / phi.sum(axis=0)).T, settings.alpha)
    lengths = counts.lengths()
    discriminant = earlier
    for _ in range(1 if earlier else 1 + _REFITS):
        alphas = None
        is_placed = (lengths > 0) | (not lengths.any())
        if discriminant:
            alphas = settings.alpha + vector_counts(discriminant, vectors, lengths, settings.topics)
            is_placed[:] = True
        topics = inference.theta(counts, 1, alphas).argmax(axis=1)
        discriminant = Discriminant.fit(vectors[is_placed], topics[is_placed])
    assert discriminant
    return discriminant
