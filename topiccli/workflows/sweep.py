"""Training over numbers of topics and seeds, on one split of one store."""

import json
import logging
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from topiccli.config.settings import SECTION_OF, Given, full_name
from topiccli.errors import InputError
from topiccli.folders.locks import hold
from topiccli.folders.manifest import fingerprint_of
from topiccli.folders.snapshot import work_folder
from topiccli.metrics.selection import Trial
from topiccli.present.evaluation import advice
from topiccli.present.table import Findings
from topiccli.progress import OnProgress
from topiccli.runtime.machine import usable_threads
from topiccli.training.request import make_request
from topiccli.training.resources import Resources
from topiccli.workflows.inputs import store_among
from topiccli.workflows.prepare import read_corpus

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
    from topiccli.training.sweep import split, trial

    given = {k: v for k, v in given.items() if SECTION_OF[k] != "gate" and k != "topics"}
    corpus = store_among(inputs)
    requests = [make_request({**given, "topics": topics}, corpus) for topics in counts]
    shutil.rmtree(scratch := work / "scratch", ignore_errors=True)
    scratch.mkdir()
    resources = Resources(usable_threads(threads), progress, scratch, work)
    corpus = split(corpus or read_corpus(inputs, requests[0].recipe, output, resources))
    trials = []
    for request in requests:
        asked = fingerprint_of(request.fingerprint(corpus.fingerprint), seeds)
        record = work / f"trial-{asked[:16]}.json"
        if found := _recall(record):
            log.info("%d topics: resuming with the scores of the interrupted sweep.", found.topics)
        else:
            found = trial(corpus, request.config, seeds, resources)
            record.write_text(json.dumps(found), "utf-8")
            log.info("%d topics: perplexity %.1f, NPMI %.3f.", *found[:3])
        trials.append(found)
    return advice(trials)


def _recall(record: Path) -> Trial | None:
    """A record that a kill cut short is not valid JSON."""
    try:
        return Trial(*json.loads(record.read_bytes()))
    except (FileNotFoundError, ValueError):
        return None
