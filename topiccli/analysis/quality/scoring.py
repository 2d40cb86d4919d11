"""Scoring a model on text, in one streaming pass."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from topiccli.analysis.quality.coherence import are_mixed, cooccurrence, pair_scores
from topiccli.analysis.quality.perplexity import Completion
from topiccli.corpus.batches import Batch
from topiccli.corpus.build.segments import among
from topiccli.corpus.counts import Counts
from topiccli.model.model import Model


class TextScores(NamedTuple):
    documents: int
    trained_on: int
    tokens: int
    known_tokens: int
    perplexity: float | None
    coherence: np.ndarray
    is_mixed: np.ndarray


def score_text(model: Model, batches: Iterable[Batch], threads: int) -> TextScores:
    learned = np.sort(model.documents.fingerprints[~model.documents.held_out])
    completion, seen = Completion(model, threads), Counter[str]()

    def scored() -> Iterator[Counts]:
        for batch in batches:
            completion.add(batch)
            known = batch.counts.lengths()
            repeats = among(batch.fingerprints[known > 0], learned)
            seen.update(documents=len(known), trained_on=int(repeats.sum()))
            seen.update(tokens=int(batch.tokens.sum()), known=int(known.sum()))
            yield batch.counts

    found = cooccurrence(model.topics, scored())
    model.report_lacking(completion.lacking_metadata, seen["documents"])
    counted = seen["documents"], seen["trained_on"], seen["tokens"], seen["known"]
    return TextScores(*counted, completion.perplexity, pair_scores(found), are_mixed(found))
