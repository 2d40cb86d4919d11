"""Scoring numbers of topics on the documents that are held out, and searching among them."""

import logging
import shutil
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median
from typing import NamedTuple

from topiccli.analysis.quality.perplexity import held_out_batches, held_out_perplexity
from topiccli.analysis.quality.selection import (
    CLEAN_STABILITY,
    Trial,
    first_counts,
    next_counts,
    recommend,
    seed_agreement,
    short_documents,
)
from topiccli.config.settings import Config
from topiccli.config.values import ANY_NUMBER, TopicRange
from topiccli.corpus.corpus import Corpus
from topiccli.corpus.documents import held_by_id
from topiccli.errors import InputError
from topiccli.messages import option
from topiccli.model.model import Model
from topiccli.model.topics import Topics
from topiccli.progress import Progress
from topiccli.storage.blobs import Files, OnDisk
from topiccli.storage.manifest import Fingerprints
from topiccli.training.fitting import fit
from topiccli.training.request import Request
from topiccli.training.resources import Resources

log = logging.getLogger(__name__)

MOST_CHOSEN = 500
QUICK_RUNS, QUICK_SWEEPS, QUICK_PASSES = 4, 40, 3
"""The most that `-k auto` spends on a model that it only scores."""


class _Scored(NamedTuple):
    topics: Topics
    perplexity: float
    npmi: float
    seconds: float
    has_structure: bool
    model: Model | None


def split(corpus: Corpus) -> Corpus:
    """Return the corpus with a tenth of its documents held out, or refuse one that is too small."""
    held = corpus.holding_out(held_by_id(corpus.documents.ids()))
    batches = held_out_batches(held, corpus.vectorizer.term_frequencies)
    if not any((batch.counts.lengths() > 1).any() for batch in batches):
        raise InputError(
            "There is too little text to compare numbers of topics: a tenth of the documents is"
            " held out, and none of those has two known words (documents in all:"
            f" {len(corpus.documents):,}). Give more documents, or cut long ones with"
            f" {option('lines', True)} or {option('chunk')}."
        )
    return held


def trials(
    corpus: Corpus, config: Config, counts: Sequence[int], seeds: int, resources: Resources
) -> Iterator[tuple[Trial, Model | None]]:
    """Yield, for each count, the medians of `seeds` models of a corpus that `split` gave.

    With them comes the first of those models, unless a cluster has fitted it.
    """
    seeded = range(config.model.seed, config.model.seed + seeds)
    configs = [config.changed({"topics": k, "seed": seed}) for k in counts for seed in seeded]
    if resources.cluster and resources.scratch:
        if not (folder := resources.scratch.absolute() / "swept").exists():
            folder.mkdir()
            corpus.save(folder)
        models = resources.cluster(partial(_score_remotely, folder, corpus.fingerprints), configs)
    else:
        models = map(partial(_score, corpus, resources), configs)
    for count in counts:
        scored = list(islice(models, seeds))
        agreement = seed_agreement([each.topics for each in scored])
        has_structure = scored[0].has_structure
        if agreement and not has_structure:
            agreement = 0.0
        stability = scored[0].topics.stability
        trial = Trial(
            topics=count,
            perplexity=_median(each.perplexity for each in scored),
            npmi=_median(each.npmi for each in scored),
            seed_agreement=agreement and round(agreement, 7),
            seconds=round(_median(each.seconds for each in scored), 2),
            has_structure=has_structure,
            short_documents=short_documents(corpus.documents),
            is_clean=stability is None or bool(stability.min() >= CLEAN_STABILITY),
        )
        yield trial, scored[0].model


def _median(values: Iterable[float]) -> float:
    """Return it to the seven digits that single precision holds."""
    return float(f"{median(values):.7g}")


def search(
    corpus: Corpus, request: Request, score: Callable[[list[int]], Iterable[Trial]]
) -> list[Trial]:
    """Return the trials that close in on the K to recommend, in ascending order."""
    asked = request.choice or ANY_NUMBER
    most = min(asked.most, corpus.sizes["words"], max(len(corpus.documents), 2))
    fewest = max(asked.fewest, request.fewest_topics)
    if asked == ANY_NUMBER:
        most = min(most, MOST_CHOSEN)
        fewest = max(fewest, min(2, most))
    span = TopicRange(fewest, max(most, fewest))
    found = sorted(score(first_counts(span, short_documents(corpus.documents))))
    while counts := next_counts(found, span):
        found = sorted([*found, *score(counts)])
    return found


def choose_topics(
    request: Request, corpus: Corpus, resources: Resources
) -> tuple[int, tuple[int, ...]]:
    """Return the number of topics that a search over quick models recommends, and all it tried."""
    config, held = request.config, split(corpus)
    quick = _quick(request)

    def score(counts: list[int]) -> Iterator[Trial]:
        for trial, _ in trials(held, quick, counts, 1, resources._replace(checkpoints=None)):
            if resources.scratch:
                shutil.rmtree(resources.scratch / _name(trial.topics, config), ignore_errors=True)
            yield trial

    found = search(corpus, request, score)
    topics = recommend(found).chosen.topics
    tried = tuple(trial.topics for trial in found)
    scores = "perplexity on held-out text"
    scores += " and by the number of documents" if found[0].short_documents else " and by coherence"
    message = "Chose %s by %s, among %d numbers up to %d."
    log.info(message, option("topics", topics), scores, len(tried), max(tried))
    return topics, tried


def _quick(request: Request) -> Config:
    """Return the config of a model that is only scored."""
    training = request.config.training
    changes: dict[str, int | None] = {"prevalence": None, "themes": None}
    most = QUICK_PASSES
    if request.algorithm.votes:
        changes["runs"] = min(training.runs or QUICK_RUNS, QUICK_RUNS)
        most = 3 * QUICK_SWEEPS if training.runs == 1 else QUICK_SWEEPS
    changes["iterations"] = min(training.iterations or most, most)
    return request.config.changed(changes)


def _name(topics: int, config: Config) -> str:
    return f"trial-{topics}-{config.model.seed}"


def _score(corpus: Corpus, resources: Resources, config: Config) -> _Scored:
    def progress(record: Progress) -> None:
        stage = f"{config.model.topics} topics, seed {config.model.seed}"
        resources.progress(record._replace(stage=stage))

    scratch = resources.scratch and resources.scratch / _name(config.model.topics, config)
    if scratch:
        scratch.mkdir(parents=True, exist_ok=True)
    own, started = resources._replace(progress=progress, scratch=scratch), time.monotonic()
    model = fit(Request(config), corpus, own)
    seconds = time.monotonic() - started
    perplexity = held_out_perplexity(model, corpus, resources.threads)
    assert perplexity
    if scratch:
        shutil.rmtree(scratch / "learned", ignore_errors=True)
    return _Scored(
        topics=model.topics,
        perplexity=perplexity,
        npmi=float(model.npmi.mean()),
        seconds=seconds,
        has_structure=model.provenance.has_structure,
        model=model,
    )


def _score_remotely(folder: Path, fingerprints: Fingerprints, config: Config) -> _Scored:
    """Return the scores of one trial. A task may run twice, so each has a folder of its own."""
    files = Files({path.name: OnDisk(path) for path in folder.iterdir()})
    corpus = Corpus.of(files, fingerprints, {}, None)
    scratch = folder.with_name(uuid.uuid4().hex)
    try:
        return _score(corpus, Resources(scratch=scratch), config)._replace(model=None)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
