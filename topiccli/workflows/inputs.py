"""What the commands take as input: paths of text, standard input, or one store."""

import os
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from topiccli.corpus.corpus import Corpus, open_store
from topiccli.errors import InputError
from topiccli.readers.sources import STDIN
from topiccli.runtime.cluster import DaskCluster, connect
from topiccli.runtime.system import relative_path
from topiccli.runtime.wildcards import expanded
from topiccli.storage.guard import trained_on
from topiccli.storage.snapshot import Snapshot, locate

if TYPE_CHECKING:
    from topiccli.model.model import Model

Location = str | os.PathLike[str]
Inputs = Location | Iterable[Location]


def as_inputs(inputs: Inputs) -> list[str]:
    """Return the inputs as names, with the files that each wildcard stands for."""
    given = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    return expanded(os.fspath(each) for each in given)


def store_among(inputs: list[str]) -> Corpus | None:
    """Return the store if the input is one, and None if it is text."""
    for name in inputs:
        if name not in (STDIN, "") and locate(Path(name)):
            store = open_store(name)
            if len(inputs) > 1:
                raise InputError(f"{name} is a store, so it must be the only input.")
            return store
    return None


def recorded_inputs(inputs: list[str], model: Path) -> list[str]:
    """Return the inputs for run.json: relative to the model, so that a project can be moved."""
    if _has_pipe(inputs):
        return []
    relative = (relative_path(Path(name).resolve(), model.resolve()) for name in inputs)
    return list(dict.fromkeys(relative))


def training_inputs(model: "Model") -> list[str]:
    """Return where the model's text was, if it is on record and still there."""
    try:
        paths = trained_on(model.path) if model.path else []
        return [relative_path(path.resolve(strict=True)) for path in paths]
    except (OSError, ValueError):
        return []


def open_folder(path: Location, themes: bool = False) -> "Corpus | Model":
    """Return the store or model in a folder, or the model of its `themes`."""
    from topiccli.model.model import load  # `prepare` starts sooner without these.
    from topiccli.model.themes import theme_model

    if themes:
        return theme_model(load(path))
    snapshot = Snapshot(path)
    return load(snapshot) if snapshot.manifest.kind == "model" else open_store(snapshot)


def cluster_for(
    scheduler: str | None, inputs: list[str], folder: Path
) -> AbstractContextManager[DaskCluster | None]:
    """Connect to the cluster, if one is named. Its workers must see the inputs and `folder`."""
    if not scheduler:
        return nullcontext()
    if _has_pipe(inputs):
        raise InputError("A cluster cannot read standard input or a pipe. Save it as a file first.")
    shared = [Path(name).absolute() for name in inputs]
    return connect(scheduler, [*shared, folder.absolute()])


def _has_pipe(inputs: list[str]) -> bool:
    return any(name == STDIN or Path(name).is_fifo() for name in inputs)
