"""Training over numbers of topics and seeds, on one split of one store."""

import json
import logging
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from topiccli.analysis.quality.selection import Trial, recommend
from topiccli.config.settings import AUTO, SECTION_OF, Given, full_name
from topiccli.corpus.transforms import capped
from topiccli.errors import InputError
from topiccli.model.model import Model
from topiccli.present.table import Findings
from topiccli.present.tables.evaluation import advice
from topiccli.progress import OnProgress
from topiccli.runtime.machine import usable_threads
from topiccli.storage.locks import hold
from topiccli.storage.manifest import fingerprint_of
from topiccli.storage.publish import claim
from topiccli.storage.snapshot import work_folder
from topiccli.training.request import make_request
from topiccli.training.resources import Resources
from topiccli.workflows.inputs import cluster_for, recorded_inputs, store_among
from topiccli.workflows.prepare import read_corpus
from topiccli.workflows.save import publish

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
            if is_new and not any(work.glob("trial-*")):  # nothing worth resuming
                shutil.rmtree(work)
            raise


def refuse_unused(overrides: Given) -> None:
    """A config file serves every stage, but what is given to this command must apply to it."""
    for key in overrides:
        if key == "topics" or SECTION_OF[key] == "gate":
            why = "give the counts with -k" if key == "topics" else "`train` alone has a gate"
            raise InputError(f"`sweep` does not take {full_name(key)}: {why}.")


def sweep(
    inputs: list[str],
    counts: Sequence[int] | None,
    seeds: int,
    given: Given,
    work: Path,
    output: Path | None,
    threads: int | None,
    progress: OnProgress,
    keep: Path | None = None,
    scheduler: str | None = None,
) -> Findings:
    """Try the ascending `counts`, or else search. `work` has what an unfinished sweep left."""
    from topiccli.training import sweep as training

    given = {k: v for k, v in given.items() if SECTION_OF[k] != "gate" and k != "topics"}
    store = store_among(inputs)
    request, *_ = [make_request({**given, "topics": k}, store) for k in counts or [AUTO]]
    config, models = request.config, dict[int, Model | None]()
    shutil.rmtree(scratch := work / "scratch", ignore_errors=True)
    scratch.mkdir()

    def record_of(topics: int) -> Path:
        asked = replace(request, config=config.changed({"topics": topics}))
        name = fingerprint_of(asked.fingerprint(corpus.fingerprint), seeds)
        return work / f"trial-{name[:16]}.json"

    def score(some: Sequence[int]) -> Iterator[Trial]:
        known = {topics: found for topics in some if (found := _recall(record_of(topics)))}
        for topics, found in known.items():
            log.info("%d topics: resuming with the scores of the interrupted sweep.", topics)
            yield found
        new = [topics for topics in some if topics not in known]
        for found, model in training.trials(corpus, config, new, seeds, resources):
            record_of(found.topics).write_text(json.dumps(found), "utf-8")
            log.info("%d topics: perplexity %.1f, NPMI %.3f.", *found[:3])
            models[found.topics] = model if keep else None
            yield found

    with ExitStack() as stack:
        claimed = stack.enter_context(claim(keep, "model")) if keep else None
        cluster = stack.enter_context(cluster_for(scheduler, inputs, scratch))
        resources = Resources(usable_threads(threads), progress, scratch, work, cluster)
        corpus = store or read_corpus(inputs, request.recipe, output, resources)
        corpus = training.split(capped(corpus, config.model.max_count, resources.draft("capped")))
        trials = sorted(score(counts)) if counts else training.search(corpus, config, score)
        if claimed:
            best, here = recommend(trials)[0], resources._replace(cluster=None)
            model = models.get(best) or training.fit(
                corpus, config.changed({"topics": best}), None, here
            )
            # It has not learned the documents that were held out, so it is not what `train` gives.
            marks = model.fingerprints | {"request": fingerprint_of(model.fingerprints, "sweep")}
            run = {"threads": resources.threads, "inputs": recorded_inputs(inputs, claimed.path)}
            publish(replace(model, fingerprints=marks), claimed, run)
    return advice(trials)


def _recall(record: Path) -> Trial | None:
    """A record that a kill cut short is not valid JSON."""
    try:
        return Trial(*json.loads(record.read_bytes()))
    except (FileNotFoundError, ValueError):
        return None
