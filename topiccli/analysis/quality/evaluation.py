"""Judging a model and each of its topics on a text, in one streaming pass."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from topiccli.analysis.quality.coherence import Cooccurrence, are_mixed, pair_scores
from topiccli.analysis.quality.diagnostics import Flag, exclusivity, model_flags
from topiccli.analysis.quality.perplexity import Completion, Likelihood
from topiccli.analysis.topics.matching import closest_topics
from topiccli.corpus.batches import Batch
from topiccli.corpus.build.segments import among
from topiccli.model.model import Model


@dataclass
class TextSize:
    documents: int = 0
    trained_on: int = 0  # those of the documents that the model learned from
    lacking_metadata: int = 0
    tokens: int = 0
    known_tokens: int = 0


class Evaluation(NamedTuple):
    """The scores of a model on a text. Each array and `flags` have an entry for each topic."""

    text: TextSize
    perplexity: float | None  # None if nothing can be scored
    is_held_out: bool  # whether the perplexity is of documents that the model has not seen
    npmi: np.ndarray
    umass: np.ndarray
    training_npmi: np.ndarray
    exclusivity: np.ndarray
    flags: list[list[Flag]]


def evaluate(model: Model, batches: Iterable[Batch], threads: int) -> Evaluation:
    """Return the scores. Documents that were trained on count in perplexity only if all were."""
    learned = np.sort(model.documents.fingerprints[~model.documents.held_out])
    completion = Completion(model, threads)
    cooccurrence = Cooccurrence(model.topics)
    text = TextSize()
    seen = Likelihood()
    unseen = Likelihood()
    for batch in batches:
        known_tokens = batch.counts.lengths()
        is_seen = among(batch.fingerprints, learned) & (known_tokens > 0)
        completed = completion.score(batch)
        seen.add(completed, is_seen)
        unseen.add(completed, ~is_seen)
        cooccurrence.add(batch.counts)
        text.documents += batch.documents
        text.trained_on += int(np.count_nonzero(is_seen))
        text.lacking_metadata += completed.lacking_metadata
        text.tokens += int(batch.tokens.sum())
        text.known_tokens += int(known_tokens.sum())

    flags = model_flags(model, closest_topics(model.topics))
    for topic in np.flatnonzero(are_mixed(cooccurrence)):
        flags[topic].append(Flag("mixed"))
    npmi, umass = pair_scores(cooccurrence).T
    return Evaluation(
        text=text,
        perplexity=unseen.perplexity or seen.perplexity,
        is_held_out=unseen.perplexity is not None,
        npmi=npmi,
        umass=umass,
        training_npmi=model.npmi,
        exclusivity=exclusivity(model.topics),
        flags=flags,
    )
