"""Where the default LDA starts: short chains vote on the topics.

The voters are mixtures if the documents each keep to one subject, and chains of LDA otherwise.
"""

from collections.abc import Sequence

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.engines.engine import EngineSettings, Start, StartKind, Vote, VoterKind, Workers
from topiccli.engines.signatures import Signatures
from topiccli.engines.start import pooling
from topiccli.engines.start.ballots import Ballot, Ballots, Voter, run_voters
from topiccli.engines.start.plan import LDA_RUNS, MIXTURE_RUNS, runs_for, trial_runs
from topiccli.engines.start.sample import DocumentSample, sample_for_voters
from topiccli.engines.start.voters import LdaBallot, MixtureBallot, lda_voter, mixture_voter
from topiccli.engines.state import Pause, State, carry_on
from topiccli.kernels.layout import padded
from topiccli.kernels.randomness import key_of, shuffled
from topiccli.progress import Progress

FEWEST_DOCUMENTS_A_TOPIC = 10
MOST_MEAN_WORDS = 300
"""Mixtures are tried only on enough documents, of at most so many different words on average."""
FILLED_FROM = 0.1
"""A mixture has filled a topic that holds over this part of an even share of the documents."""
LEAST_FILLED = 0.55
"""Mixtures suit a corpus if they fill this share of their topics."""
SHORT_TOKENS = 12
SHORT_WEIGHT = 0.5
"""In documents of fewer tokens on average, a chain would drift away from the voted topics. So its
draws lean on the vote's counts, at this weight."""
KEPT_DOCUMENTS = 2**13
"""The votes on so many documents are kept, to measure the stability of the topics."""


def voted_start(
    counts: Counts,
    settings: EngineSettings,
    workers: Workers,
    pause: Pause = carry_on,
    state: State | None = None,
) -> Start:
    """Return the start that the voters agree on, or with one run, a start from chance.

    It pauses between ballots. Given the `state` of such a pause, it casts only the missing ones.
    """
    asked_runs = settings.training.runs
    usual_runs = 1 if settings.start_kind.inherits_topics else LDA_RUNS
    if runs_for(settings.topics, asked_runs, usual_runs) == 1:
        return Start(settings.alpha)
    sample = sample_for_voters(counts, settings.topics, settings.seed)
    ballots = Ballots() if state is None else Ballots.restored(state)

    def collect(voter: Voter[Ballot], cast: list[Ballot], runs: int) -> list[Ballot]:
        """Return the first so many ballots of one kind, after adding to `cast` those it lacks."""
        total = len(ballots) + runs - len(cast)
        # A run's number seeds it, and the numbers go on from one kind of voter to the next.
        missing = range(len(ballots), total)
        for more in run_voters(voter, missing, settings, sample, workers):
            cast += more
            pause(Progress("Voting", len(ballots), total), ballots.state if ballots else None)
        return cast[:runs]

    if _may_suit_mixtures(sample.counts, settings):
        trials = collect(mixture_voter, ballots.mixture, trial_runs(settings.topics))
        if _fill_their_topics(trials, settings.topics):
            runs = runs_for(settings.topics, asked_runs, MIXTURE_RUNS)
            mixtures = collect(mixture_voter, ballots.mixture, runs)
            return _start_from_mixtures(mixtures, sample, counts, settings)
    chains = collect(lda_voter, ballots.lda, runs_for(settings.topics, asked_runs))
    return _start_from_chains(chains, sample, settings)


def vote_of(
    voters: VoterKind,
    signatures: Signatures,
    clusterings: Sequence[np.ndarray],
    rows: np.ndarray,
    pseudocounts: np.ndarray | None = None,
) -> Vote:
    """Return what is kept of the ballots, given each voter's topic for each of these `rows`."""
    topic_count = len(signatures.words) // len(clusterings)
    most = min(max(KEPT_DOCUMENTS, FEWEST_DOCUMENTS_A_TOPIC * topic_count), len(rows))
    kept = np.sort(shuffled(key_of(0, "kept votes"), len(rows), np.arange(most)))
    document_topics = np.array([clusters[kept] for clusters in clusterings], np.uint16)
    return Vote(voters, signatures, rows[kept], document_topics, pseudocounts)


def _may_suit_mixtures(counts: Counts, settings: EngineSettings) -> bool:
    has_enough = counts.documents >= FEWEST_DOCUMENTS_A_TOPIC * settings.topics
    is_brief = len(counts.words) <= MOST_MEAN_WORDS * counts.documents
    return has_enough and is_brief and settings.start_kind is StartKind.FRESH


def _fill_their_topics(ballots: list[MixtureBallot], topics: int) -> bool:
    """Return whether the documents fall into about K kinds. A mixture leaves spare topics empty."""
    sizes = np.array([np.bincount(ballot.document_topics, minlength=topics) for ballot in ballots])
    is_filled = sizes > FILLED_FROM * sizes.mean()
    return bool(is_filled.mean() >= LEAST_FILLED)


def _start_from_mixtures(
    ballots: list[MixtureBallot], sample: DocumentSample, counts: Counts, settings: EngineSettings
) -> Start:
    clusterings = [ballot.document_topics for ballot in ballots]
    document_topics = pooling.pool_documents(clusterings, settings.topics)
    table = pooling.count_words(sample.counts, document_topics, settings.topics)
    pseudocounts = None
    sampled_tokens = sample.counts.counts.sum()
    if sampled_tokens < SHORT_TOKENS * sample.counts.documents:
        weight = SHORT_WEIGHT * counts.word_totals().sum() / sampled_tokens
        pseudocounts = padded(table * weight)
    vote = vote_of(
        "mixture", pooling.signatures_of(ballots), clusterings, sample.rows, pseudocounts
    )
    return Start(settings.alpha, word_topic_counts=table, vote=vote)


def _start_from_chains(
    ballots: list[LdaBallot], sample: DocumentSample, settings: EngineSettings
) -> Start:
    table = pooling.pool_topics(ballots, len(settings.beta), _pinned_topics(settings))
    clusterings = [ballot.document_topics for ballot in ballots]
    vote = vote_of("lda", pooling.signatures_of(ballots), clusterings, sample.rows)
    return Start(settings.alpha, word_topic_counts=table, vote=vote)


def _pinned_topics(settings: EngineSettings) -> int:
    """Return how many of the first topics mean the same to every voter."""
    if settings.start_kind.inherits_topics:
        return settings.topics
    return int(np.count_nonzero(settings.prior_totals()))  # those with seed words
