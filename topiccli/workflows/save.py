"""Publishing a model as the folder that every command reads."""

import logging
from typing import Any

import msgspec

from topiccli.messages import option
from topiccli.model.model import Model, load
from topiccli.model.names import Names, read_names
from topiccli.present.tables.topics import write_topic_files
from topiccli.runtime.system import relative_path
from topiccli.storage import privacy
from topiccli.storage.manifest import NAMES, RETIRED_NAMES, Manifest
from topiccli.storage.publish import Output, claim, seal
from topiccli.workflows.contents import what_it_holds
from topiccli.workflows.inputs import Location

log = logging.getLogger(__name__)


def save(model: Model, output: Location) -> Model:
    """Publish a model, and return it as it is read from there."""
    with claim(output, "model") as claimed:
        return publish(model, claimed, {})


def publish(model: Model, output: Output, run: dict[str, Any]) -> Model:
    """Publish a model at a claimed output, and return it as it is read from there.

    `run` has the facts for run.json.
    """
    privacy.note(model.restrictions)
    model.save(output.staged)
    write_topic_files(output.staged, model.named_topics)
    fingerprints = msgspec.to_builtins(model.fingerprints)
    seal(output.staged, "model", model.sizes, fingerprints, model.details())

    old, old_names = output.old_manifest(), read_names(output.path)
    if old and _would_lose_work(model, old, old_names):
        log.warning(
            "The model in %s had edits or names that this one lacks, so it is kept whole as %s."
            " Training with %s keeps them.",
            output.path,
            relative_path(output.set_aside()),
            option("start_from"),
        )
    names = _names_to_publish(model, old, old_names)
    if names.data == old_names.data:
        output.publish(run)
    else:
        if names.data is not None:
            (output.staged / NAMES).write_bytes(names.data)
        output.publish(run, retire={NAMES: RETIRED_NAMES})
    log.info("Wrote %s. %s", output.path, what_it_holds(model.config, model.documents))
    return load(output.path)


def _would_lose_work(model: Model, old: Manifest, old_names: Names) -> bool:
    """Return whether the published model has edits or names that `model` does not carry on."""
    edited_from = {record.parent for record in model.provenance.edits}
    if old.fingerprint in {model.fingerprints.parent, *edited_from}:
        return False
    lacks_edits = any(each["parent"] not in edited_from for each in old.details.get("edits", ()))
    is_renumbered = old.fingerprints["lineage"] != model.fingerprints.lineage
    return lacks_edits or (is_renumbered and old_names.data is not None)


def _names_to_publish(model: Model, old: Manifest | None, old_names: Names) -> Names:
    """Return the model's own names, or else those of the output while its numbers stand.

    A name that an edit has just given beats the one that the output had.
    """
    if model.names.data is not None:
        return model.names
    if old is None or old.fingerprints["lineage"] != model.fingerprints.lineage:
        return Names()
    edits = model.provenance.edits
    just_named = (
        edits[-1].edits.names if edits and edits[-1].parent == model.fingerprints.parent else {}
    )
    typed = old_names.over([""] * len(model.topics)) if just_named else []
    kept = ["" if topic in just_named else name for topic, name in enumerate(typed)]
    return old_names if kept == typed else old_names.rewritten(kept)
