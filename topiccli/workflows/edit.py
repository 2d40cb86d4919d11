"""`edit`: a model and its text to a repaired model."""

from pathlib import Path
from typing import Any

from topiccli.config.settings import Given, named
from topiccli.errors import InputError
from topiccli.model.edits import Edits
from topiccli.model.model import Model, load
from topiccli.progress import OnProgress
from topiccli.storage.blobs import Draft
from topiccli.storage.publish import claim
from topiccli.training.edit import apply as editing
from topiccli.training.edit.edits import checked_edits
from topiccli.training.inherited_settings import reading_settings
from topiccli.workflows.inputs import recorded_inputs, store_among, training_inputs
from topiccli.workflows.reading import read_batches
from topiccli.workflows.save import publish


def edit(
    path: Path, inputs: list[str], output: Path, given: Given, progress: OnProgress, **asked: Any
) -> tuple[Model, Model, Edits]:
    """Return the model before and after. Files are read as in training, where that suits them."""
    with claim(output, "model") as claimed:
        model, text = load(path), None
        edits = checked_edits(model, **asked)
        if inputs:
            if set(given.get("where", ())) == set(model.config.input.where):
                # The model knows those rows by their text, even without its table of metadata.
                given = {key: given[key] for key in given if key != "where"}
            usual = {} if store_among(inputs) else reading_settings(model, inputs, given)
            text = read_batches(
                model.vectorizer, inputs, {**usual, **given}, output, progress, needs_vectors=False
            )
        elif given:
            raise InputError(f"{named(next(iter(given)))} has no effect without INPUT. Drop it.")
        edited = editing.edit(model, edits, text, Draft(claimed.scratch))
        run = {"inputs": recorded_inputs(inputs or training_inputs(model), output)}
        return model, publish(edited, claimed, run), edits
