"""`TopicModel`: a scikit-learn estimator that does not import scikit-learn."""

import html
import math
from collections.abc import Iterable, Iterator
from copy import copy
from importlib import import_module
from itertools import chain
from typing import Any, Self

import numpy as np

from topiccli.analysis.topics.explanations import MAIN_TOPICS
from topiccli.api.frames import Intake, intake, own_columns
from topiccli.api.views import ModelViews, Records
from topiccli.config.loading import check_keys, given_settings
from topiccli.config.settings import READING_KEYS, SECTION_OF, Config, full_name
from topiccli.corpus.batches import Batch
from topiccli.corpus.build.pipeline import has_new_documents, vectorize_documents
from topiccli.corpus.build.recipe import portable_settings
from topiccli.corpus.corpus import Corpus
from topiccli.corpus.transforms import capped
from topiccli.errors import InputError
from topiccli.model.model import Model
from topiccli.present.table import Table
from topiccli.present.tables.evaluation import advice, evaluation
from topiccli.present.tables.inferred import Extras, Layout
from topiccli.present.tables.topics import topics_table
from topiccli.present.writers.text import readable_cells
from topiccli.progress import ignore
from topiccli.runtime.machine import usable_threads
from topiccli.storage.blobs import Draft
from topiccli.training.request import Request, make_request
from topiccli.training.resources import Resources
from topiccli.workflows.infer import pages_of, reported, theta_of
from topiccli.workflows.inputs import Location
from topiccli.workflows.reading import document_batches
from topiccli.workflows.save import save

_DEFAULTS = {key: Config().get(key) for key in SECTION_OF} | {"config": None, "threads": None}
_FEW_DOCUMENTS = 64  # so few are done before the cores could be counted


class TopicModel(ModelViews):
    """Topics of texts, token lists or counts. It takes any setting, `config` and `threads`.

    >>> model = TopicModel(topics=20, min_docs=5)
    >>> theta = model.fit_transform(frame.text, metadata=frame[["party", "year"]])
    """

    def __init__(self, topics: Any = ..., **settings: Any) -> None:
        self._given: dict[str, Any] = {}
        self._fitted_with: dict[str, Any] = {}
        self._matrix_words: list[str] | None = None
        self._frames: str | None = None
        self.set_params(**({} if topics is ... else {"topics": topics}), **settings)

    @classmethod
    def of(cls, model: Model) -> Self:
        estimator = cls(**portable_settings(model.vectorizer, model.path))
        estimator._model, estimator._fitted_with = model, dict(estimator._given)
        return estimator

    def fit(
        self,
        X: Any,
        y: Any = None,
        *,
        metadata: Any = None,
        vocabulary: Any = None,
        start_from: "TopicModel | None" = None,
    ) -> Self:
        """Nothing is written to disk. `y` is for pipelines, and is not used."""
        parent = start_from.model_ if start_from else None
        return self._fit(*self._corpus(self._given, X, metadata, vocabulary, parent))

    def partial_fit(
        self, X: Any, y: Any = None, *, metadata: Any = None, vocabulary: Any = None
    ) -> Self:
        """Add only these documents to what the model knows, as `train --update` does."""
        parent, given = self._model, self._given
        if parent is None:
            given = {key: given[key] for key in given if key != "forgetting"}
        else:  # Its words and priors stand, so only a change of them is passed on, to be refused.
            given = {
                key: value
                for key, value in given.items()
                if SECTION_OF.get(key) not in ("tokens", "model")
                or value is not self._fitted_with.get(key)
            }
            vocabulary = self._words_for(X, vocabulary)
        request, corpus, found = self._corpus(given, X, metadata, vocabulary, parent, bool(parent))
        if parent and not has_new_documents(corpus, parent, request.config.gate):
            return self
        return self._fit(request, corpus, found)

    def fit_transform(self, X: Any, y: Any = None, **options: Any) -> Any:
        """Fit, and give `theta`. Under `chunk`, that has passages, so the texts are inferred."""
        model = self.fit(X, **options).model_
        if model.config.input.chunk:
            return self.transform(X, metadata=options.get("metadata"))
        return self._output(model.theta.copy(), X)

    def transform(self, X: Any, *, metadata: Any = None, vocabulary: Any = None) -> Any:
        """θ, a row a document. Safe from several threads."""
        documents = self._intake(X, metadata, vocabulary).documents
        threads = 1 if len(documents) <= _FEW_DOCUMENTS else self._resources().threads
        return self._output(theta_of(self.model_, documents, threads), X)

    def infer(
        self,
        X: Any,
        *,
        metadata: Any = None,
        top: int = 0,
        explain: bool = False,
        predict: int = 0,
        similar: int = 0,
        keep_columns: bool = False,
    ) -> Records:
        """The records of `infer --format jsonl`, a document each."""
        extras = Extras(top, MAIN_TOPICS * explain, predict, similar)
        X = list(X) if isinstance(X, Iterator) else X
        layout = Layout(self.model_, extras, "jsonl", keep_columns)
        batches = self._batches(X, metadata, is_whole=keep_columns)
        pages = pages_of(self.model_, layout, batches, self._resources().threads)
        inferred = chain.from_iterable(reported(self.model_, pages, ignore))
        own = own_columns(X) if keep_columns else {}
        rows = zip(*own.values(), inferred, strict=True)
        return Table("", layout.after(own), ([*cells, *row] for *cells, row in rows)).records()

    def evaluate(self, X: Any, *, metadata: Any = None) -> Records:
        """Each topic's scores on text that it has not seen, beside those of the whole model."""
        batches = self._batches(X, metadata)
        return evaluation(self.model_, batches, self._resources().threads).flat().records()

    def score(self, X: Any, y: Any = None, *, metadata: Any = None) -> float:
        """Mean log-probability of a held-out token: minus the logarithm of the perplexity."""
        return -math.log(self.evaluate(X, metadata=metadata)[0]["perplexity"])

    def sweep(
        self, X: Any, counts: Iterable[int] = (10, 20, 40, 80), seeds: int = 3, **options: Any
    ) -> Records:
        """The scores of these numbers of topics, and the one to use. This model is not changed."""
        from topiccli.training.sweep import split, trials

        given = self._given | {"topics": max(ks := sorted(set(counts)))}
        request, corpus, _ = self._corpus(given, X, **options)
        held = split(capped(corpus, request.config.model.max_count, Draft()))
        found = trials(held, request.config, ks, seeds, self._resources())
        return advice([trial for trial, _ in found]).flat().records()

    def edit(self, X: Any = None, **edits: Any) -> Self:
        """A repaired copy. `X` is what was fitted, and is not needed for `name` alone.

        >>> model.edit(texts, merge=[1, 3], split=7, drop=0, drop_words="mr", name={2: "Treaties"})
        """
        from topiccli.training.edit.apply import edit
        from topiccli.training.edit.edits import checked_edits

        asked, text = checked_edits(self.model_, **edits), None if X is None else self._batches(X)
        edited = copy(self)
        edited._model = edit(self.model_, asked, text, Draft())
        changed = {
            key: edited.config.get(key)
            for key in ("topics", "alpha", "seed_words")
            if edited.config.get(key) != self.config.get(key)
        }
        edited._given, edited._fitted_with = self._given | changed, self._fitted_with | changed
        return edited

    def save(self, path: Location) -> Self:
        """Write the folder that every command reads."""
        self._model = save(self.model_, path)
        return self

    def _corpus(
        self,
        given: dict[str, Any],
        X: Any,
        metadata: Any = None,
        vocabulary: Any = None,
        parent: Model | None = None,
        is_update: bool = False,
    ) -> tuple[Request, Corpus, Intake]:
        keywords = {key: value for key, value in given.items() if key in SECTION_OF}
        settings = given_settings(given.get("config"), keywords)
        asked = Config().changed(settings)
        for key in set(keywords) & set(READING_KEYS) - {"text_column", "id_column"}:
            if asked.differs(key):
                raise InputError(f"{full_name(key)} is for reading files. Give it to `train`.")
        columns = asked.input.text_column, asked.input.id_column
        found = intake(X, metadata, vocabulary, *columns, is_update)
        if found.is_tokenized and not is_update:
            settings["pretokenized"] = True
        request = make_request(settings, None, parent, is_update)
        return request, vectorize_documents(found.documents, request.recipe, request.updated), found

    def _fit(self, request: Request, corpus: Corpus, found: Intake) -> Self:
        from topiccli.training.gate import gated_fit

        replaced = request.parent or self._model
        self._model, _ = gated_fit(request, corpus, replaced, self._resources())
        self._fitted_with, self._matrix_words = dict(self._given), found.vocabulary
        return self

    def _intake(self, X: Any, metadata: Any = None, vocabulary: Any = None) -> Intake:
        settings = self.model_.config.input
        texts = settings.text_column if hasattr(X, "columns") else ()
        return intake(X, metadata, self._words_for(X, vocabulary), texts)

    def _words_for(self, X: Any, vocabulary: Any) -> Any:
        """A matrix has the columns of the one that was fitted, or else those of `phi`."""
        is_matrix = getattr(X, "ndim", 1) == 2 and getattr(X, "dtype", np.dtype("O")).kind in "biuf"
        if vocabulary is None and is_matrix:
            return self._matrix_words or self.vocabulary
        return vocabulary

    def _batches(self, X: Any, metadata: Any = None, is_whole: bool = False) -> Iterator[Batch]:
        """Read as the commands read a file, and so cut into passages under `chunk`."""
        documents = self._intake(X, metadata).documents
        return document_batches(self.model_.vectorizer, documents, as_passages=not is_whole)

    def _resources(self) -> Resources:
        return Resources(usable_threads(self._given.get("threads")))

    # What scikit-learn asks of an estimator

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return _DEFAULTS | self._given

    def set_params(self, **settings: Any) -> Self:
        check_keys(key for key in settings if key not in _DEFAULTS)
        self._given |= settings
        return self

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return np.array([f"topic_{topic}" for topic in range(len(self.phi))], object)

    def set_output(self, *, transform: str | None = None) -> Self:
        """`pandas` or `polars` makes `transform` give a data frame."""
        if transform not in (None, "default", "pandas", "polars"):
            raise InputError(f"transform cannot be {transform!r}. Use default, pandas or polars.")
        self._frames = transform or self._frames
        return self

    def _output(self, theta: np.ndarray, X: Any) -> Any:
        if self._frames in (None, "default"):
            return theta
        columns = dict(zip(self.get_feature_names_out(), theta.T, strict=True))
        index = getattr(X, "index", None) if self._frames == "pandas" else None
        rows = {"index": index} if hasattr(index, "is_unique") else {}
        return import_module(str(self._frames)).DataFrame(columns, **rows)

    def __getattr__(self, name: str) -> Any:
        """A setting is an attribute, except that `topics` gives the topics once there are some."""
        if name not in _DEFAULTS:
            return object.__getattribute__(self, name)
        return self.model_.topics if name == "topics" and self._model else self.get_params()[name]

    def __setattr__(self, name: str, value: Any) -> None:
        if name in _DEFAULTS:
            self._given[name] = value
        else:
            super().__setattr__(name, value)

    def __sklearn_clone__(self) -> Self:
        return type(self)(**self._given).set_output(transform=self._frames)

    def __sklearn_is_fitted__(self) -> bool:
        return self._model is not None

    def __sklearn_tags__(self) -> Any:
        utils = import_module("sklearn.utils")  # Only scikit-learn itself calls this.
        inputs = utils.InputTags(one_d_array=True, sparse=True, string=True, allow_nan=True)
        return utils.Tags(
            None, utils.TargetTags(False), utils.TransformerTags([]), input_tags=inputs
        )

    def __repr__(self) -> str:
        shown = (f"{key}={value!r}" for key, value in self._given.items())
        call = ", ".join(each if len(each) < 60 else f"{each[:57]}..." for each in shown)
        sizes = self._model.sizes if self._model else {}
        facts = ", ".join(
            f"{sizes[name]:,} {name}" for name in ("topics", "documents", "words") if sizes
        )
        return f"TopicModel({call})" + (facts and f" fitted: {facts}")

    def _repr_html_(self) -> str:
        def row(tag: str, cells: Iterable[str]) -> str:
            opening = f'<{tag} style="text-align:left">'
            return "<tr>" + "".join(f"{opening}{html.escape(c)}</{tag}>" for c in cells) + "</tr>"

        caption = f"<code>{html.escape(repr(self))}</code>"
        if self._model is None:
            return caption
        table = topics_table(self._model, format="table")
        rows = [row("th", (column.name for column in table.columns))]
        rows += (row("td", readable_cells(table.columns, cells)) for cells in table.rows)
        return f"{caption}<table>{''.join(rows)}</table>"
