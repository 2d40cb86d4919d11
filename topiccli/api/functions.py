"""The commands as functions of paths."""

from collections.abc import Iterator
from typing import Any

from topiccli.api.estimator import TopicModel as TopicModel
from topiccli.api.views import Store
from topiccli.config.loading import given_settings
from topiccli.corpus.corpus import open_store
from topiccli.corpus.vectors.encoded import Encoding
from topiccli.errors import InputError
from topiccli.model import model as models
from topiccli.model.inferred import Inferred
from topiccli.runtime.machine import usable_threads
from topiccli.workflows import prepare as preparing
from topiccli.workflows import train as training
from topiccli.workflows.infer import documents as inferring
from topiccli.workflows.inputs import Inputs, Location, as_inputs
from topiccli.workflows.reading import read_batches


def prepare(
    inputs: Inputs,
    output: Location,
    *,
    config: Location | None = None,
    threads: int | None = None,
    force: bool = False,
    scheduler: str | None = None,
    **settings: Any,
) -> Store:
    """Read text into a store, and return it. `settings` are the keywords of `TopicModel`."""
    preparing.prepare(
        inputs, output, config=config, threads=threads, force=force, scheduler=scheduler, **settings
    )
    return Store(open_store(output))  # A run that is up to date may have closed it to others.


def train(
    inputs: Inputs,
    output: Location,
    *,
    config: Location | None = None,
    threads: int | None = None,
    force: bool = False,
    scheduler: str | None = None,
    start_from: TopicModel | Location | None = None,
    update: TopicModel | Location | None = None,
    **settings: Any,
) -> TopicModel:
    """Train a model, publish it and return it. `settings` are the keywords of `TopicModel`."""
    training.train(
        inputs,
        output,
        config=config,
        threads=threads,
        force=force,
        scheduler=scheduler,
        start_from=start_from.model_ if isinstance(start_from, TopicModel) else start_from,
        update=update.model_ if isinstance(update, TopicModel) else update,
        **settings,
    )
    return load(output)  # A run that is up to date may have closed it to others.


def load(path: Location) -> TopicModel:
    """Return the model in a folder."""
    return TopicModel.of(models.load(path))


def infer(
    model: TopicModel | Location, inputs: Inputs, *, threads: int | None = None, **settings: Any
) -> Iterator[Inferred]:
    """Yield each document's topics as it is read. `settings` say how to read, as `lines=True`."""
    fitted = model.model_ if isinstance(model, TopicModel) else models.load(model)
    given = given_settings(None, settings)
    if given.get("labels"):
        raise InputError("labels has no effect on infer. Give it to `TopicModel.agreement`.")
    encoding = Encoding(threads, earlier=[fitted])
    batches = read_batches(fitted.vectorizer, as_inputs(inputs), given, encoding=encoding)
    inferred = inferring.infer(fitted, batches, usable_threads(threads))
    return (document for batch in inferred for document in batch.documents())
