"""`TopicModel`: the commands' work on Python's collections, in memory."""

import html
import math
from collections.abc import Iterable
from copy import copy
from functools import partial
from typing import Any, Self

import numpy as np

from topiccli.analysis.topics.explanations import Extras
from topiccli.api.frames import collected, is_counts, own_columns
from topiccli.api.intake import Intake, intake, suited_columns, unsuited_to
from topiccli.api.keywords import Keywords
from topiccli.api.scikit import Transformer, feature_names
from topiccli.api.views import ModelViews
from topiccli.config.loading import given_settings
from topiccli.config.settings import ABOUT, Config, Given
from topiccli.config.values import SWEEP_COUNTS, SWEEP_SEEDS
from topiccli.corpus.build.pipeline import vectorize_documents
from topiccli.corpus.corpus import Corpus
from topiccli.corpus.vectors.encoded import Encoding
from topiccli.errors import InputError
from topiccli.model.model import Model
from topiccli.model.themes import theme_model
from topiccli.present.tables.sweep import sweep_view
from topiccli.present.tables.topics import topics_view
from topiccli.present.view import Records, View
from topiccli.present.writers.text import readable_pages
from topiccli.runtime.machine import usable_threads
from topiccli.storage.blobs import Draft
from topiccli.training.inherited_settings import is_fixed, portable_settings
from topiccli.training.request import Request
from topiccli.training.requesting import make_request
from topiccli.training.resources import Resources
from topiccli.workflows import sweep as sweeping
from topiccli.workflows.alerts import alerts_of_documents
from topiccli.workflows.evaluate import evaluate
from topiccli.workflows.infer.documents import fit_of, infer_documents, theta_of
from topiccli.workflows.inputs import Location
from topiccli.workflows.reading import document_batches
from topiccli.workflows.save import save

_FEW_DOCUMENTS = 64  # so few are done before the cores could be counted
_LONGEST_ARGUMENT = 60


class TopicModel(Keywords, Transformer, ModelViews):
    """Topics of texts, tokens or counts, as a scikit-learn estimator. Settings are keywords.

    >>> model = TopicModel(topics=20, min_docs=5)
    >>> theta = model.fit_transform(frame.text, metadata=frame[["party", "year"]])
    """

    _fitted_with: Given | None = None  # the keywords at the last fit
    _matrix_words: list[str] | None = None  # the columns of the count matrix that was fitted

    @classmethod
    def of(cls, model: Model) -> Self:
        """Return a fitted estimator whose keywords are the model's settings."""
        estimator = cls(**portable_settings(model))
        estimator._model = model
        estimator._fitted_with = estimator._given
        return estimator

    def fit(
        self,
        X: Any,
        y: Any = None,
        *,
        metadata: Any = None,
        vocabulary: Any = None,
        embeddings: Any = None,
        start_from: "TopicModel | None" = None,
    ) -> Self:
        """Train, and return the model. Nothing is written to disk. `y` is only for pipelines."""
        self._fit_anew(X, metadata, vocabulary, embeddings, start_from)
        return self

    def partial_fit(
        self,
        X: Any,
        y: Any = None,
        *,
        metadata: Any = None,
        vocabulary: Any = None,
        embeddings: Any = None,
    ) -> Self:
        """Add only these documents to what the model knows, as `train --update` does."""
        parent, given = self._model, self._settings()
        if parent is None:
            given = {key: given[key] for key in given if not ABOUT[key].needs_update}
        else:
            # The model hands these on itself, its lists by content, unless they have been changed.
            for key, value in (self._fitted_with or {}).items():
                if key in ABOUT and is_fixed(key, True) and self._given[key] is value:
                    del given[key]
            vocabulary = self._words_for(X, vocabulary)
        given |= _given_embeddings(embeddings)
        request, found = self._request(given, X, metadata, vocabulary, parent, parent is not None)
        if corpus := request.corpus_to_learn(partial(self._corpus, request, found)):
            self._train(request, corpus, found)
        return self

    def fit_transform(
        self,
        X: Any,
        y: Any = None,
        *,
        metadata: Any = None,
        vocabulary: Any = None,
        embeddings: Any = None,
        start_from: "TopicModel | None" = None,
    ) -> Any:
        """Fit, and return θ with a row a text. Under `chunk` or `where` it is inferred."""
        found = self._fit_anew(X, metadata, vocabulary, embeddings, start_from)
        settings = self.model_.config.input
        if not (settings.chunk or settings.where):
            return self._output(self.model_.theta.copy(), X)
        own = self._settings().get("embeddings") if embeddings is None else embeddings
        return self._output(self._theta(found, own), X)

    def transform(
        self, X: Any, *, metadata: Any = None, vocabulary: Any = None, embeddings: Any = None
    ) -> Any:
        """Return θ with a row a text. It is safe to call from several threads."""
        return self._output(self._theta(self._new_text(X, metadata, vocabulary), embeddings), X)

    def document_fit(
        self, X: Any = None, *, metadata: Any = None, vocabulary: Any = None, embeddings: Any = None
    ) -> np.ndarray:
        """Return the fit of each row of `transform(X)`, or with no `X`, of each row of `theta`.

        It runs from 0 to 1. A row with a fit under 0.05 fits no topic, whatever its shares.
        """
        if X is None:
            return self.model_.fit.copy()
        documents = self._new_text(X, metadata, vocabulary).documents
        return fit_of(self.model_, documents, self._resources().threads, _setting(embeddings))

    def infer(
        self,
        X: Any,
        *,
        metadata: Any = None,
        embeddings: Any = None,
        top: int = 0,
        explain: bool = False,
        predict: int = 0,
        similar: int = 0,
        keep_columns: bool = False,
    ) -> Records:
        """Return the records of `infer --format jsonl`, a document each."""
        extras = Extras(top=top, explain=explain, predict=predict, similar=similar)
        X = collected(X)
        documents = self._new_text(X, metadata).documents
        own = own_columns(X) if keep_columns else None
        threads = self._resources().threads
        view = infer_documents(self.model_, documents, extras, threads, own, _setting(embeddings))
        return view.nested_records()

    def alerts(
        self, X: Any, *, metadata: Any = None, vocabulary: Any = None, embeddings: Any = None
    ) -> Records:
        """Return a record for each new subject in `X`, and each topic far above its usual share."""
        documents = self._new_text(X, metadata, vocabulary).documents
        given, threads = _given_embeddings(embeddings), self._resources().threads
        return alerts_of_documents(self.model_, documents, given, threads).records()

    def evaluate(
        self, X: Any, *, metadata: Any = None, embeddings: Any = None, labels: str | None = None
    ) -> Records:
        """Return each topic's scores on text that it has not seen, beside the whole model's."""
        return self._evaluation(X, metadata, embeddings, labels).records()

    def agreement(
        self, X: Any, labels: str, *, metadata: Any = None, embeddings: Any = None
    ) -> dict[str, Any]:
        """Return `accuracy`, `kappa` and `nmi` with a column, its `labels` and the `confusions`."""
        return dict(self._evaluation(X, metadata, embeddings, labels).remarks["agreement"])

    def _evaluation(self, X: Any, metadata: Any, embeddings: Any, labels: str | None) -> View:
        documents = self._new_text(X, metadata).documents
        batches = document_batches(
            self.model_.vectorizer,
            documents,
            _setting(embeddings),
            encoding=self._encoding(self.model_),
        )
        return evaluate(self.model_, batches, self._resources().threads, labels=labels)

    def score(
        self, X: Any, y: Any = None, *, metadata: Any = None, embeddings: Any = None
    ) -> float:
        """Return the mean log-probability of a held-out token: minus the log of the perplexity."""
        scores = self.evaluate(X, metadata=metadata, embeddings=embeddings)
        return -math.log(scores[0]["perplexity"])

    def sweep(
        self,
        X: Any,
        counts: Iterable[int] | str = SWEEP_COUNTS,
        seeds: int = SWEEP_SEEDS,
        *,
        metadata: Any = None,
        vocabulary: Any = None,
        embeddings: Any = None,
    ) -> Records:
        """Return the scores of these numbers of topics, and the one to use. No model is kept."""
        numbers = sweeping.topic_counts(counts)
        given = sweeping.sweep_settings(self._settings() | _given_embeddings(embeddings), numbers)
        request, found = self._request(given, X, metadata, vocabulary)
        corpus = self._corpus(request, found)
        swept = sweeping.try_counts(request, corpus, numbers, seeds, self._resources())
        return sweep_view(swept.trials).records()

    def edit(self, X: Any = None, *, embeddings: Any = None, **edits: Any) -> Self:
        """Return a repaired copy. `X` is what was fitted, and is not needed for `name` alone.

        The model has the vectors of `X`, so `embeddings` are only checked for their shape.

        >>> model.edit(texts, merge=[1, 3], split=7, drop=0, drop_words="mr", name={2: "Treaties"})
        """
        from topiccli.training.edit.apply import edit
        from topiccli.training.edit.edits import checked_edits

        asked = checked_edits(self.model_, **edits)
        batches = None
        if X is not None:
            documents = self._new_text(X).documents
            setting = _setting(embeddings)
            batches = document_batches(
                self.model_.vectorizer, documents, setting, needs_vectors=bool(setting)
            )
        edited = copy(self)
        edited._model = edit(self.model_, asked, batches, Draft())
        old, new = self.model_.config, edited.model_.config
        changed = {key: new.get(key) for key in ABOUT if new.get(key) != old.get(key)}
        edited._fitted_with = {**(self._fitted_with or {}), **changed}
        return edited.set_params(**changed)

    def as_themes(self) -> Self:
        """Return a model whose topics are this one's themes, for any view, figure or export."""
        return self.of(theme_model(self.model_))

    def save(self, path: Location) -> Self:
        """Write the folder that every command reads, and return the model."""
        self._model = save(self.model_, path)
        return self

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return feature_names(len(self.model_.topics))

    def _fit_anew(
        self,
        X: Any,
        metadata: Any,
        vocabulary: Any,
        embeddings: Any,
        start_from: "TopicModel | None",
    ) -> Intake:
        parent = None if start_from is None else start_from.model_
        given = self._settings() | _given_embeddings(embeddings)
        request, found = self._request(given, X, metadata, vocabulary, parent)
        self._train(request, self._corpus(request, found), found)
        return found

    def _request(
        self,
        given: Given,
        X: Any,
        metadata: Any,
        vocabulary: Any,
        parent: Model | None = None,
        is_update: bool = False,
    ) -> tuple[Request, Intake]:
        """Return what is asked for, and the documents to train on."""
        asked = Config().changed(given)
        for key in self._keywords():
            if ABOUT[key].needs_files and asked.differs(key):
                raise InputError(f"{key} is for reading files. Give it to `train`.")
        X, metadata = collected(X), collected(metadata)
        suited = suited_columns(parent.config.input, X, metadata) if parent else {}
        columns = suited | {key: given[key] for key in ("text_column", "id_column") if key in given}
        found = intake(X, metadata, vocabulary, is_addition=is_update, **columns)
        if found.is_tokenized and not is_update:
            given = {**given, "pretokenized": True}
        unsuited = partial(unsuited_to, found, suited)
        return make_request(given, None, parent, is_update, unsuited), found

    def _corpus(self, request: Request, found: Intake) -> Corpus:
        encoding = self._encoding(request.parent or self._model)
        return vectorize_documents(found.documents, request.recipe, request.updated, encoding)

    def _encoding(self, earlier: Model | None) -> Encoding:
        return Encoding(self._given.get("threads"), earlier=[earlier] if earlier else [])

    def _train(self, request: Request, corpus: Corpus, found: Intake) -> None:
        from topiccli.training.train import train

        replaced = request.parent or self._model
        self._model = train(request.for_corpus(corpus), corpus, replaced, self._resources()).model
        self._fitted_with = self._given
        self._matrix_words = found.vocabulary

    def _new_text(self, X: Any, metadata: Any = None, vocabulary: Any = None) -> Intake:
        """Return documents to infer, by the model's columns where the data has them."""
        X, metadata = collected(X), collected(metadata)
        config = self.model_.config
        known = None if config.tokens.pretokenized else self.model_.vectorizer.column_of
        columns = suited_columns(config.input, X, metadata)
        return intake(X, metadata, self._words_for(X, vocabulary), known_words=known, **columns)

    def _words_for(self, X: Any, vocabulary: Any) -> Any:
        """Return a matrix's words: those given, or of the one that was fitted, or of `phi`."""
        if vocabulary is None and is_counts(X):
            return self._matrix_words or self.vocabulary
        return vocabulary

    def _theta(self, found: Intake, embeddings: Any = None) -> np.ndarray:
        threads = 1 if len(found.documents) <= _FEW_DOCUMENTS else self._resources().threads
        return theta_of(self.model_, found.documents, threads, _setting(embeddings))

    def _resources(self) -> Resources:
        return Resources(usable_threads(self._given.get("threads")))

    def __getattr__(self, name: str) -> Any:
        """A setting is an attribute, except that `topics` gives the topics once there are some."""
        if name == "topics" and self._model is not None:
            return self._model.topics
        return super().__getattr__(name)

    def __sklearn_is_fitted__(self) -> bool:
        return self._model is not None

    def __repr__(self) -> str:
        arguments = [_shortened(f"{key}={value!r}") for key, value in self._given.items()]
        call = f"TopicModel({', '.join(arguments)})"
        if self._model is None:
            return call
        sizes = self._model.sizes
        facts = ", ".join(f"{sizes[name]:,} {name}" for name in ("topics", "documents", "words"))
        return f"{call} fitted: {facts}"

    def _repr_html_(self) -> str:
        def row(tag: str, cells: Iterable[str]) -> str:
            opening = f'<{tag} style="text-align:left">'
            return "<tr>" + "".join(f"{opening}{html.escape(c)}</{tag}>" for c in cells) + "</tr>"

        caption = f"<code>{html.escape(repr(self))}</code>"
        if self._model is None:
            return caption
        (table,) = topics_view(self._model).tables_for_people()
        rows = [row("th", (column.name for column in table.header()))]
        rows += (row("td", cells) for page in readable_pages(table) for cells in page)
        return f"{caption}<table>{''.join(rows)}</table>"


def _given_embeddings(embeddings: Any) -> dict[str, Any]:
    """Return a method's `embeddings` as a setting, or no setting if it was left out."""
    return {} if embeddings is None else given_settings(None, {"embeddings": embeddings})


def _setting(embeddings: Any) -> str | None:
    return _given_embeddings(embeddings).get("embeddings")


def _shortened(text: str) -> str:
    return text if len(text) < _LONGEST_ARGUMENT else text[: _LONGEST_ARGUMENT - 3] + "..."
