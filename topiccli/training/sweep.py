"""Scoring numbers of topics on the documents that are held out, and searching among them."""

import logging
import shutil
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median
from typing import NamedTuple

from topiccli.analysis.quality.perplexity import held_out_batches, held_out_perplexity
from topiccli.analysis.quality.selection import Trial, next_counts, recommend, seed_agreement
from topiccli.config.settings import Config
from topiccli.corpus.corpus import Corpus, corpus_of
from topiccli.corpus.documents import held_by_id
from topiccli.errors import InputError
from topiccli.messages import option
from topiccli.model.model import Model
from topiccli.model.topics import Topics
from topiccli.progress import Progress
from topiccli.storage.blobs import Files, OnDisk
from topiccli.training.fitting import fit
from topiccli.training.request import Request
from topiccli.training.resources import Resources

log = logging.getLogger(__name__)

MOST_CHOSEN = 500
QUICK_RUNS, QUICK_SWEEPS, QUICK_PASSES = 4, 40, 3
"""The most that `-k auto` spends on a model that it only scores."""


class _Scored(NamedTuple):
    topics: Topics
    scores: tuple[float, float, float]  # perplexity, NPMI and seconds
    model: Model | None


def split(corpus: Corpus) -> Corpus:
    held = corpus.holding_out(held_by_id(corpus.documents.ids()))
    batches = held_out_batches(held, corpus.vectorizer.frequencies[:, 0])
    if not any((batch.counts.lengths() > 1).any() for batch in batches):
        raise InputError(
            "There is too little text to compare numbers of topics: a tenth of the documents is"
            " held out, and none of those has two known words (documents in all:"
            f" {len(corpus.documents):,}). Give more documents, or cut long ones with --lines or"
            " --chunk N."
        )
    return held


def trials(
    corpus: Corpus, config: Config, counts: Sequence[int], seeds: int, resources: Resources
) -> Iterator[tuple[Trial, Model | None]]:
    """For each count, the medians of `seeds` models of a corpus that `split` gave.

    With them comes the first of those models, unless a cluster has fitted it.
    """
    seeded = range(config.model.seed, config.model.seed + seeds)
    configs = [config.changed({"topics": k, "seed": seed}) for k in counts for seed in seeded]
    if resources.cluster and resources.scratch:
        if not (folder := resources.scratch.absolute() / "swept").exists():
            folder.mkdir()
            corpus.save(folder)
        facts = corpus.sizes, corpus.fingerprints, corpus.details
        models = resources.cluster(partial(_score_remotely, folder, facts), configs)
    else:
        models = map(partial(_score, corpus, resources), configs)
    for count in counts:
        runs, scores, (first, *_) = zip(*islice(models, seeds), strict=True)
        medians = (float(f"{median(each):.7g}") for each in zip(*scores, strict=True))
        (perplexity, npmi, seconds), steadiness = medians, seed_agreement(runs)
        steadiness = steadiness and round(steadiness, 7)
        yield Trial(count, perplexity, npmi, steadiness, round(seconds, 2)), first


def search(
    corpus: Corpus, config: Config, score: Callable[[list[int]], Iterable[Trial]]
) -> list[Trial]:
    """The trials that close in on the K to recommend, in ascending order."""
    most = min(MOST_CHOSEN, corpus.sizes["words"], max(len(corpus.documents), 2))
    fewest, found = max(min(2, most), len(config.model.seed_words)), list[Trial]()
    while counts := next_counts(found, fewest, max(most, fewest)):
        found = sorted([*found, *score(counts)])
    return found


def fit_chosen(request: Request, corpus: Corpus, resources: Resources) -> Model:
    """`-k auto`: a search over quick models, and then the model that `-k K` would give."""
    config, held, votes = request.config, split(corpus), request.algorithm.votes
    runs, sweeps = config.training.runs, config.training.iterations
    most = QUICK_SWEEPS * (1 if runs != 1 else 3) if votes else QUICK_PASSES
    quick = config.changed({"iterations": min(sweeps or most, most), "prevalence": None})
    quick = quick.changed({"runs": min(runs or QUICK_RUNS, QUICK_RUNS)} if votes else {})

    def score(counts: list[int]) -> Iterator[Trial]:
        for trial, _ in trials(held, quick, counts, 1, resources._replace(checkpoints=None)):
            if resources.scratch:
                shutil.rmtree(resources.scratch / _name(trial.topics, config), ignore_errors=True)
            yield trial

    found = search(corpus, config, score)
    topics = recommend(found).chosen.topics
    log.info(
        "Chose %s by perplexity on held-out text and by coherence, among %d numbers up to %d.",
        option("topics", topics),
        len(found),
        found[-1].topics,
    )
    model = fit(corpus, config.changed({"topics": topics}), resources=resources)
    asked = {"request": request.fingerprint(corpus.fingerprints["request"])}
    details = model.details | {"tried": [trial.topics for trial in found]}
    return replace(model, fingerprints=model.fingerprints | asked, details=details)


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
    model = fit(corpus, config, resources=own)
    seconds = time.monotonic() - started
    perplexity = held_out_perplexity(model, corpus, resources.threads)
    assert perplexity
    if scratch:
        shutil.rmtree(scratch / "learned", ignore_errors=True)
    return _Scored(model.topics, (perplexity, model.coherence[:, 0].mean(), seconds), model)


def _score_remotely(folder: Path, facts: tuple[dict, dict, dict], config: Config) -> _Scored:
    """A task may run twice, so each has a folder of its own."""
    corpus = corpus_of(Files({path.name: OnDisk(path) for path in folder.iterdir()}), *facts)
    scratch = folder.with_name(uuid.uuid4().hex)
    try:
        return _score(corpus, Resources(scratch=scratch), config)._replace(model=None)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
