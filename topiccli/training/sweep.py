"""Scoring one number of topics, over several seeds, on the documents that are held out."""

import time
from statistics import median

from topiccli.config.settings import Config
from topiccli.corpus.corpus import Corpus
from topiccli.corpus.documents import held_by_id
from topiccli.errors import InputError
from topiccli.metrics.perplexity import held_out_batches, held_out_perplexity
from topiccli.metrics.selection import Trial, stability
from topiccli.progress import Progress
from topiccli.training.fitting import fit
from topiccli.training.resources import Resources


def split(corpus: Corpus) -> Corpus:
    held = corpus.holding_out(held_by_id(corpus.documents.ids()))
    batches = held_out_batches(held, corpus.vectorizer.frequencies[:, 0])
    if not any((batch.lengths() > 1).any() for batch in batches):
        raise InputError(
            "There is too little text to sweep: a tenth of the documents is held out, and"
            f" none of those has two known words (documents in all: {len(corpus.documents):,})."
            " Give more documents, or cut long ones with --lines or --chunk N."
        )
    return held


def trial(corpus: Corpus, config: Config, seeds: int, resources: Resources) -> Trial:
    """The medians of `seeds` models of a corpus that `split` gave."""
    runs, scores = [], []
    for number in range(seeds):
        stage = f"{config.model.topics} topics, model {number + 1} of {seeds}"

        def progress(record: Progress, stage: str = stage) -> None:
            resources.progress(record._replace(stage=stage))

        seeded, started = config.changed({"seed": config.model.seed + number}), time.monotonic()
        model = fit(corpus, seeded, resources=resources._replace(progress=progress))
        seconds = time.monotonic() - started
        perplexity = held_out_perplexity(model, corpus, resources.threads)
        runs.append(model.topics)
        scores.append((perplexity, model.coherence[:, 0].mean(), seconds))
    perplexity, npmi, seconds = (float(f"{median(each):.7g}") for each in zip(*scores, strict=True))
    steadiness = stability(runs)
    return Trial(
        config.model.topics,
        perplexity,
        npmi,
        steadiness and round(steadiness, 7),
        round(seconds, 2),
    )
