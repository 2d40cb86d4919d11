"""Training over numbers of topics and seeds, on one split of one store."""

import json
import logging
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import structs

from topiccli.analysis.quality.selection import Trial, recommend
from topiccli.config.settings import ABOUT, Given, named
from topiccli.config.values import ANY_NUMBER, TopicRange, listed, read_range
from topiccli.corpus.build.from_store import narrowed_store
from topiccli.corpus.corpus import Corpus
from topiccli.corpus.vectors.sources import with_asked_vectors
from topiccli.errors import InputError
from topiccli.messages import on_command_line, option
from topiccli.model.model import Model
from topiccli.present.tables.sweep import sweep_view
from topiccli.present.view import View
from topiccli.progress import OnProgress
from topiccli.runtime.machine import usable_threads
from topiccli.storage.locks import hold
from topiccli.storage.manifest import fingerprint_of
from topiccli.storage.publish import claim
from topiccli.storage.results import refuse_unless_result
from topiccli.storage.snapshot import work_folder
from topiccli.training.request import Request
from topiccli.training.requesting import make_request
from topiccli.training.resources import Resources
from topiccli.workflows.inputs import cluster_for, recorded_inputs, store_among
from topiccli.workflows.prepare import read_corpus
from topiccli.workflows.save import publish

log = logging.getLogger(__name__)

_MOST_TRIED_IN_FULL = 8
"""In a longer range of numbers, a sweep searches."""


class Swept(NamedTuple):
    trials: list[Trial]  # in ascending order of topics
    models: dict[int, Model]  # by their number of topics
    corpus: Corpus  # with a part held out


@contextmanager
def workspace(output: Path | None) -> Iterator[Path]:
    """Give a locked folder beside the output file, or here. It stays until the block succeeds."""
    is_file = output and str(output) != "-" and (output.is_file() or not output.exists())
    if output and is_file:
        refuse_unless_result(output)
    work = work_folder(output if output and is_file else Path("topiccli-sweep"))
    is_new = not work.exists()
    with hold(work, output if output and is_file else Path(work.name)):
        try:
            yield work
        except InputError:
            if is_new and not any(work.glob("trial-*")):  # nothing worth resuming
                shutil.rmtree(work)
            raise


def topic_counts(counts: str | Iterable[Any]) -> list[int] | TopicRange:
    """Return the numbers of topics to try in ascending order, or a range to search in."""
    if isinstance(counts, str) and counts.strip().lower() == "auto":
        return ANY_NUMBER
    with suppress(ValueError):  # A range that goes down is refused below.
        if isinstance(counts, str) and (span := read_range(counts)) and len(span.numbers) > 1:
            return list(span.numbers) if len(span.numbers) <= _MOST_TRIED_IN_FULL else span
    parts = listed(counts) if isinstance(counts, str | int) else list(counts)
    numbers = {int(part) if re.fullmatch(r"\d{1,9}", str(part)) else 0 for part in parts}
    if len(numbers) < 2 or 0 in numbers:
        name = "topics" if on_command_line() else "counts"
        example = option(name, "10,20,40" if on_command_line() else [10, 20, 40])
        raise InputError(
            f"{option(name, counts)}: give two or more numbers of topics, as in {example}, a range"
            " or auto."
        )
    return sorted(numbers)


def sweep_settings(given: Given, counts: Sequence[int]) -> dict[str, Any]:
    """Return the settings that a sweep takes, with its first number of topics."""
    settings = {key: given[key] for key in given if "sweep" in ABOUT[key].commands}
    if len(settings.get("alpha", ())) > 1:
        raise InputError(f"In a sweep, {named('alpha')} must be one number for all topics.")
    return settings | {"topics": counts if isinstance(counts, TopicRange) else counts[0]}


def try_counts(
    request: Request,
    corpus: Corpus,
    counts: Sequence[int],
    seeds: int,
    resources: Resources,
    *,
    keep_models: bool = False,
) -> Swept:
    """Score the ascending `counts`, or search for the best if the request has a range.

    If `resources` has a folder for checkpoints, an interrupted sweep resumes from the scores there.
    """
    from topiccli.training import sweep as training
    from topiccli.training.train import as_trained_on

    if seeds < 1:
        raise InputError(f"{option('seeds')} must be 1 or more.")
    config = request.config
    corpus = training.split(as_trained_on(request, corpus, resources))
    models: dict[int, Model] = {}

    def record_of(topics: int) -> Path | None:
        if resources.checkpoints is None:
            return None
        asked = replace(request, config=config.changed({"topics": topics}), choice=None)
        name = fingerprint_of(asked.fingerprint(corpus.fingerprint), seeds)
        return resources.checkpoints / f"trial-{name[:16]}.json"

    def score(some: Sequence[int]) -> Iterator[Trial]:
        new = []
        for topics in some:
            record = record_of(topics)
            if record and (trial := _recall(record)):
                log.info("%d topics: resuming with the scores of the interrupted sweep.", topics)
                yield trial
            else:
                new.append(topics)
        for trial, model in training.trials(corpus, config, new, seeds, resources):
            if record := record_of(trial.topics):
                record.write_text(json.dumps(trial._asdict()), "utf-8")
            message = "%d topics: perplexity %.1f, NPMI %.3f."
            log.info(message, trial.topics, trial.perplexity, trial.npmi)
            if keep_models and model:
                models[trial.topics] = model
            yield trial

    trials = training.search(corpus, request, score) if request.choice else sorted(score(counts))
    return Swept(trials, models, corpus)


def sweep(
    inputs: list[str],
    counts: Sequence[int],
    seeds: int,
    given: Given,
    work: Path,
    output: Path | None,
    threads: int | None,
    progress: OnProgress,
    keep: Path | None = None,
    scheduler: str | None = None,
) -> View:
    """Return the advice of a sweep over text or a store. `work` has what an unfinished one left."""
    from topiccli.training.calibration.calibrate import calibrated
    from topiccli.training.fitting import fit

    store = store_among(inputs)
    request = make_request(sweep_settings(given, counts), store)
    scratch = work / "scratch"
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir()
    with ExitStack() as stack:
        claimed = stack.enter_context(claim(keep, "model")) if keep else None
        cluster = stack.enter_context(cluster_for(scheduler, inputs, scratch))
        resources = Resources(usable_threads(threads), progress, scratch, work, cluster)
        if store:
            corpus = with_asked_vectors(store, given, resources.draft("vectors"))
            corpus = narrowed_store(corpus, request.config, resources.draft("narrowed"))
        else:
            corpus = read_corpus(inputs, request.recipe, output, resources)
        swept = try_counts(request, corpus, counts, seeds, resources, keep_models=bool(keep))
        if claimed:
            best = recommend(swept.trials).chosen.topics
            config = request.config.changed({"topics": best})
            here = resources._replace(cluster=None)
            model = swept.models.get(best) or fit(Request(config), swept.corpus, here)
            model = calibrated(model, swept.corpus.counts, here.draft("fit").folder)
            # It has not learned the documents that were held out, so it is not what `train` gives.
            request_mark = fingerprint_of(model.fingerprints, "sweep")
            marks = structs.replace(model.fingerprints, request=request_mark)
            run = {"threads": resources.threads, "inputs": recorded_inputs(inputs, claimed.path)}
            publish(replace(model, fingerprints=marks), claimed, run)
    return sweep_view(swept.trials)


def _recall(record: Path) -> Trial | None:
    """Return a recorded trial, or None. One that a kill cut short is not valid JSON."""
    try:
        return Trial(**json.loads(record.read_bytes()))
    except (FileNotFoundError, ValueError):
        return None
