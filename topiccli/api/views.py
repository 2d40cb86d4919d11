"""What a store or a fitted model shows. Each view of a command is a method that gives records."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from topiccli.config.settings import Config
from topiccli.corpus.corpus import Corpus
from topiccli.errors import InputError
from topiccli.messages import option
from topiccli.model.model import Model
from topiccli.present.methods.paragraph import methods
from topiccli.present.methods.regression import Analysis
from topiccli.present.table import Table
from topiccli.present.tables.comparison import comparison_view
from topiccli.present.tables.documents import removed_view, skipped_view, top_documents_view
from topiccli.present.tables.groups import groups_view
from topiccli.present.tables.summary import summary_view
from topiccli.present.tables.topics import topic_view, topics_view, unsound_view, word_view
from topiccli.present.view import Records
from topiccli.storage.guard import guard_output
from topiccli.storage.results import writing_results
from topiccli.workflows.export import export
from topiccli.workflows.inputs import Location
from topiccli.workflows.plot import Plot, plot


class NotFittedError(InputError, AttributeError, ValueError):
    """It is also of the kinds that scikit-learn's own is, so that the same code catches it."""


class Contents(ABC):
    """What a store and a model both offer."""

    @property
    @abstractmethod
    def _value(self) -> Corpus | Model: ...

    @property
    def path(self) -> Path | None:
        """The folder, or None for a model that has not been saved."""
        return self._value.path

    @property
    def config(self) -> Config:
        """Every setting that shaped it, by section."""
        return self._value.vectorizer.config

    @property
    def vocabulary(self) -> list[str]:
        """The word of each column."""
        return self._value.vectorizer.words

    @property
    def columns(self) -> list[str]:
        """`id`, `tokens`, and then the names of the metadata."""
        return self._value.documents.columns

    def __fspath__(self) -> str:
        if self.path is None:
            raise InputError("This model has no folder. Call its `save` first.")
        return str(self.path)

    def documents(self) -> Iterator[list[str]]:
        """Yield each document's values of `columns`."""
        return iter(self._value.documents.cells())

    def excerpts(self) -> Iterator[str]:
        """Yield the start of each document, or "" if it was made with `excerpts=False`."""
        return iter(self._value.documents.excerpts())

    def skipped(self) -> Records:
        """Return the files that were skipped and the documents that were emptied, and why."""
        return skipped_view(self._value).records()

    def removed(self) -> Records:
        """Return the words that each filter removed."""
        return removed_view(self._value).records()

    def export(self, output: Location, format: str | None = None) -> None:
        """Write the files of the `export` command."""
        export(self._value, Path(output), format)

    def to_excel(self, output: Location, **sheets: Records) -> None:
        """Write records as a workbook, with a sheet for each keyword."""
        from topiccli.present.writers.workbook import write_workbook

        if Path(output).suffix.lower() != ".xlsx" or not sheets:
            raise InputError("Give a name and tables, as in to_excel('a.xlsx', words=records).")
        guard_output(Path(output), [self.path])
        tables = [Table.of_dicts(name, records) for name, records in sheets.items()]
        with (
            writing_results(Path(output), restrictions=self._value.restrictions) as (draft,),
            draft.open("wb") as file,
        ):
            write_workbook(tables, file)


class Store(Contents):
    """Text that `prepare` has read."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus

    @property
    def _value(self) -> Corpus:
        return self._corpus


class ModelViews(Contents):
    """What a fitted model shows."""

    _model: Model | None = None

    @property
    def model_(self) -> Model:
        if self._model is None:
            raise NotFittedError("This TopicModel is not fitted yet. Call its `fit` first.")
        return self._model

    @property
    def _value(self) -> Model:
        return self.model_

    @property
    def phi(self) -> np.ndarray:
        """Topics x words: each topic's probability of each word of `vocabulary`."""
        return self.model_.topics.phi

    @property
    def theta(self) -> np.ndarray:
        """Documents x topics: the shares of the documents that were fitted."""
        return self.model_.theta

    def history(self) -> Sequence[tuple[int, float]]:
        """Return (iteration, objective per token) wherever training measured it."""
        return self.model_.history()

    def top_words(
        self, top: int = 10, relevance: float = 1.0, rank: str = "probability", wide: bool = False
    ) -> Records:
        """Return a record for each of every topic's top words; if `wide`, for each topic."""
        return topics_view(self.model_, _count(top), relevance, rank, wide).records()

    def top_documents(self, top: int = 5) -> Records:
        """Return a record for each of every topic's top documents."""
        return top_documents_view(self.model_, _count(top)).records()

    def topic(
        self, topic: int, top: int | None = None, relevance: float = 1.0, rank: str = "probability"
    ) -> dict[str, Any]:
        """Return one topic's `words`, `documents` and `nearest` topics, each as records."""
        (record,) = topic_view(self.model_, topic, _count(top), relevance, rank).nested_records()
        return record

    def unsound_topics(self) -> Records:
        """Return the topics not to build on, each with its `flag`: `unstable` or `junk`."""
        return unsound_view(self.model_).records()

    def word_topics(self, word: str, top: int = 10) -> Records:
        """Return the topics that share a word."""
        return word_view(self.model_, word, _count(top)).records()

    def summary(
        self, by: str | Sequence[str] = (), period: str | None = None, date_order: str | None = None
    ) -> Records:
        """Return each topic's name, documents and quotes, and then Other; `by` group if asked."""
        return summary_view(self.model_, by, period, date_order).records()

    def shares_by(
        self,
        column: str | Sequence[str],
        period: str | None = None,
        date_order: str | None = None,
        wide: bool = False,
    ) -> Records:
        """Return each topic's share in each group of a metadata column, or of a list of two."""
        return groups_view(self.model_, column, period, date_order, wide=wide).records()

    def words_by(
        self,
        topic: int,
        column: str,
        period: str | None = None,
        date_order: str | None = None,
        top: int = 10,
        cluster: str | None = None,
    ) -> Records:
        """Return the words of a topic that are distinctive of each group of a metadata column."""
        from topiccli.present.tables.wording import wording_view

        view = wording_view(self.model_, topic, column, period, date_order, _count(top), cluster)
        return view.records()

    def search(
        self, query: str, top: int = 10, topic: int | None = None, where: str | Sequence[str] = ()
    ) -> Records:
        """Return the model's documents that match a query best, each with a passage."""
        from topiccli.present.tables.search import search_view

        return search_view(self.model_, query, _count(top), topic, where).records()

    def effects(
        self,
        formula: str | None = None,
        cluster: str | None = None,
        topic: int | None = None,
        date_order: str | None = None,
    ) -> Records:
        """Return each term's effect on each topic's share, with its 95% interval."""
        from topiccli.present.tables.effects import effects_view

        return effects_view(self.model_, formula, cluster, topic, date_order=date_order).records()

    def courses(
        self, formula: str | None = None, cluster: str | None = None, date_order: str | None = None
    ) -> Records:
        """Return what each topic does along each curve of a formula, such as `bs(year, df=5)`."""
        from topiccli.present.tables.effects import courses_view

        return courses_view(self.model_, formula, cluster, date_order).records()

    def compare(self, later: "ModelViews", top: int = 10, min_similarity: float = 0.5) -> Records:
        """Return this model's topics, matched with those of another."""
        return comparison_view(self.model_, later.model_, _count(top), min_similarity).records()

    def methods(
        self, formula: str | None = None, cluster: str | None = None, date_order: str | None = None
    ) -> str:
        """Return the paragraph that a paper needs; with a `formula`, also on that regression."""
        return methods(self.model_, analysis=Analysis(formula, cluster, date_order))

    def plot(self, output: Location, kind: str | None = None, **options: Any) -> None:
        """Write a figure. The options are the command's; `topic` and `by` may be lists."""
        if unknown := sorted(set(options) - set(Plot._fields)):
            raise InputError(
                f"plot has no option '{unknown[0]}'. It has {', '.join(Plot._fields)}."
            )
        if isinstance(topic := options.get("topic"), Integral):
            options["topic"] = [topic]
        plot(self.model_, Path(output), Plot(kind, **options))

    def report(
        self,
        output: Location,
        title: str | None = None,
        date_order: str | None = None,
        by: str | Sequence[str] = (),
        cluster: str | None = None,
        locale: str | None = None,
    ) -> None:
        """Write the HTML report. It also charts the columns of `by`, even if they look private."""
        from topiccli.present.report.page import render

        guard_output(Path(output), [self.path])
        names = [by] if isinstance(by, str) else by
        page = render(self.model_, title, date_order, names, cluster, locale)
        with writing_results(Path(output), restrictions=self.model_.restrictions) as (draft,):
            draft.write_text(page, "utf-8", newline="")


def _count(top: Any) -> Any:
    if top is not None and top < 1:
        raise InputError(f"{option('top')} must be 1 or more.")
    return top
