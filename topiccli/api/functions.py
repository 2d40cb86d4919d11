"""The commands as functions of paths."""

from collections.abc import Iterator
from typing import Any

from topiccli.api.estimator import TopicModel as TopicModel
from topiccli.api.views import Store
from topiccli.config.loading import given_settings
from topiccli.model import model as models
from topiccli.model.inferred import Inferred
from topiccli.runtime.machine import usable_threads
from topiccli.workflows import infer as inferring
from topiccli.workflows import prepare as preparing
from topiccli.workflows import train as training
from topiccli.workflows.inputs import Inputs, Location, as_inputs
from topiccli.workflows.reading import read_batches


def prepare(inputs: Inputs, output: Location, **settings: Any) -> Store:
    """Read text into a store. It takes `config`, `threads`, `force`, `scheduler` and settings."""
    return Store(preparing.prepare(inputs, output, **settings))


def train(inputs: Inputs, output: Location, **settings: Any) -> TopicModel:
    """Train a model and publish it. It takes what `prepare` does, `start_from` and `update`."""
    for key in ("start_from", "update"):
        if isinstance(parent := settings.get(key), TopicModel):
            settings[key] = parent.model_
    return TopicModel.of(training.train(inputs, output, **settings))


def load(path: Location) -> TopicModel:
    """Open a model folder."""
    return TopicModel.of(models.load(path))


def infer(
    model: TopicModel | Location, inputs: Inputs, *, threads: int | None = None, **settings: Any
) -> Iterator[Inferred]:
    """Yield each document's topics as it is read. `settings` say how to read, as `lines=True`."""
    fitted = model.model_ if isinstance(model, TopicModel) else models.load(model)
    batches = read_batches(fitted.vectorizer, as_inputs(inputs), given_settings(None, settings))
    inferred = inferring.infer(fitted, batches, usable_threads(threads))
    return (document for batch in inferred for document in batch.documents())
