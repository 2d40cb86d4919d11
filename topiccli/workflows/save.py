"""Publishing a model as the folder that every command reads."""

import logging
from typing import Any

from topiccli.model.model import Model, load
from topiccli.model.names import read_names
from topiccli.present.tables.topics import write_topic_files
from topiccli.storage import privacy
from topiccli.storage.manifest import NAMES, RETIRED_NAMES
from topiccli.storage.publish import Output, claim, seal
from topiccli.workflows.inputs import Location

log = logging.getLogger(__name__)


def save(model: Model, output: Location) -> Model:
    with claim(output, "model") as claimed:
        return publish(model, claimed, {})


def publish(model: Model, output: Output, run: dict[str, Any]) -> Model:
    """`run` has the facts for run.json. Gives the model as it is now read from `output`."""
    privacy.note(model.restrictions)
    model.save(output.staged)
    write_topic_files(output.staged, model.named_topics)
    details = model.details | {"labels": model.topics.labels}
    seal(output.staged, "model", model.sizes, model.fingerprints, details)
    output.publish(run, _pass_on_names(model, output))
    log.info("Wrote %s.", output.path)
    return load(output.path)


def _pass_on_names(model: Model, output: Output) -> dict[str, str]:
    """Names follow the topics' numbers. Gives the user's files that must be set aside."""
    names, old = model.names.data, output.old_manifest()
    if names is None:
        is_renumbered = not old or old.fingerprints["lineage"] != model.fingerprints["lineage"]
        return {NAMES: RETIRED_NAMES} if is_renumbered else {}
    if names == read_names(output.path).data:
        return {}
    (output.staged / NAMES).write_bytes(names)
    return {NAMES: RETIRED_NAMES}
