"""Training over numbers of topics and seeds, on one split of one store."""

import json
import logging
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import numpy as np

from topiccli import __version__
from topiccli.config.settings import SECTION_OF, TEXT_SECTIONS, Config, Given, full_name
from topiccli.corpus.counts import Counts
from topiccli.corpus.holdout import chosen_batches, held_out
from topiccli.corpus.store import Store, open_store
from topiccli.errors import InputError
from topiccli.folders.locks import hold
from topiccli.folders.manifest import RUN, fingerprint_of
from topiccli.folders.output import claim
from topiccli.folders.snapshot import work_folder
from topiccli.machine import usable_threads
from topiccli.metrics.perplexity import perplexity, recounted
from topiccli.metrics.selection import Trial, stability
from topiccli.model.folder import Model
from topiccli.present.evaluation import advice
from topiccli.present.table import Findings, short
from topiccli.progress import OnProgress
from topiccli.workflows.prepare import as_inputs, build_store, request_fingerprint, store_among
from topiccli.workflows.train import train

log = logging.getLogger(__name__)


@contextmanager
def workspace(output: Path | None) -> Iterator[Path]:
    """A locked folder beside the output file, or else here. It stays until the block succeeds."""
    is_file = output and str(output) != "-" and (output.is_file() or not output.exists())
    work = work_folder(output if output and is_file else Path("topiccli-sweep"))
    is_new = not work.exists()
    with hold(work, output if output and is_file else Path(work.name)):
        try:
            yield work
        except InputError:
            if is_new and not any(work.glob("runs-*/*.json")):  # nothing worth resuming
                shutil.rmtree(work)
            raise


def refuse_unused(overrides: Given) -> None:
    """A config file serves every stage, but what is given to this command must apply to it."""
    for key in overrides:
        if key == "topics" or SECTION_OF[key] == "gate":
            why = "give the counts with -k" if key == "topics" else "it publishes no model"
            raise InputError(f"`sweep` does not take {full_name(key)}: {why}.")


def sweep(
    inputs: list[str],
    counts: Sequence[int],
    seeds: int,
    given: Given,
    work: Path,
    output: Path | None,
    threads: int | None,
    progress: OnProgress,
) -> Findings:
    """Try each of the ascending `counts`, using what an unfinished sweep has left in `work`."""
    given = {k: v for k, v in given.items() if SECTION_OF[k] != "gate" and k != "topics"}
    store = store_among(as_inputs(inputs))
    if store is None:
        store = _store(inputs, Config().changed(given), work / "store", output, threads, progress)
        given = {k: v for k, v in given.items() if SECTION_OF[k] not in TEXT_SECTIONS}
    request = fingerprint_of(__version__, store.manifest.fingerprint, given, seeds)
    runs = work / f"runs-{request[:16]}"
    for other in set(work.glob("runs-*")) - {runs}:
        shutil.rmtree(other)
    split = _Split(store)
    first_seed = Config().changed(given).model.seed

    def fit(topics: int, number: int) -> Model:
        stage = f"{topics} topics, model {number + 1} of {seeds}"
        settings = {**given, "topics": topics, "seed": first_seed + number}
        return train(
            store.path,
            runs / str(topics) / str(number),
            threads=threads,
            progress=lambda record: progress(record._replace(stage=stage)),
            max_perplexity=1e12,  # a gate that holds out the split and always passes
            **settings,
        )

    trials = []
    for topics in counts:
        record = runs / f"{topics}.json"
        if trial := _recall(record):
            log.info("%d topics: resuming with the scores of the interrupted sweep.", topics)
        else:
            with _warnings_only():
                models = [fit(topics, number) for number in range(seeds)]
            trial = _score(models, split, threads)
            record.write_text(json.dumps(trial), "utf-8")
            log.info("%d topics: perplexity %.1f, NPMI %.3f.", *trial[:3])
        shutil.rmtree(runs / str(topics), ignore_errors=True)
        trials.append(trial)
    return advice(trials)


def _store(
    inputs: list[str],
    config: Config,
    path: Path,
    output: Path | None,
    threads: int | None,
    progress: OnProgress,
) -> Store:
    """The store of the input, in which the sweep's own last `output` is no document."""
    output, threads = output or path, usable_threads(threads)
    with claim(path, "store") as claimed:
        made = (current := claimed.current()) and current.manifest.fingerprints["request"]
        if not made or made != request_fingerprint(inputs, config, output):
            build_store(inputs, config, claimed.staged, output, threads=threads, progress=progress)
            claimed.publish({})
    return open_store(path)


class _Split:
    """The held-out documents of a store, without the words that no other document has."""

    def __init__(self, store: Store) -> None:
        self._counts, self._held = store.counts, held_out(row[0] for row in store.documents())
        self._known = np.zeros(self._counts.vocabulary_size, bool)
        for batch in chosen_batches(self._counts, ~self._held):
            self._known[batch.words] = True
        if not any((batch.lengths() > 1).any() for batch in self.batches()):
            raise InputError(
                "There is too little text to sweep: a tenth of the documents is held out, and"
                f" none of those has two known words (documents in all: {len(self._held):,})."
                " Give more documents, or cut long ones with --lines or --chunk N."
            )

    def batches(self) -> Iterator[Counts]:
        for batch in chosen_batches(self._counts, self._held):
            yield recounted(batch, batch.counts * self._known[batch.words])


@contextmanager
def _warnings_only() -> Iterator[None]:
    """Training's notes would speak of a gate and of folders that the user never asked for."""
    logger = logging.getLogger(__package__)
    level = logger.level
    logger.setLevel(logging.WARNING)
    try:
        yield
    finally:
        logger.setLevel(level)


def _score(models: list[Model], split: _Split, threads: int | None) -> Trial:
    scores = [perplexity(m.topics, split.batches(), usable_threads(threads)) for m in models]
    seconds = [json.loads((m.path / RUN).read_bytes())["seconds"]["total"] for m in models]
    steadiness = stability([model.topics for model in models])
    return Trial(
        len(models[0].topics),
        short(median(filter(None, scores))),
        short(median(model.coherence[:, 0].mean() for model in models)),
        steadiness and short(steadiness),
        round(median(seconds), 2),
    )


def _recall(record: Path) -> Trial | None:
    """A record that a kill cut short is not valid JSON, and its models are still there."""
    try:
        return Trial(*json.loads(record.read_bytes()))
    except (FileNotFoundError, ValueError):
        return None
