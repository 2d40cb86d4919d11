"""What a fit is asked for: its settings, and the earlier model that it builds on."""

import hashlib
import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from topiccli.config.settings import Config, named
from topiccli.config.small_files import small_bytes
from topiccli.config.values import TopicRange
from topiccli.corpus.build.recipe import Lists, Recipe, make_recipe
from topiccli.corpus.corpus import Corpus
from topiccli.corpus.transforms import with_joined_columns
from topiccli.engines.algorithms import ALGORITHMS, Algorithm
from topiccli.engines.start.plan import LDA_RUNS, runs_for
from topiccli.errors import InputError
from topiccli.messages import option
from topiccli.metadata.selection import NoRowsError
from topiccli.model.model import Model
from topiccli.readers.codebook import Codebook
from topiccli.storage.layout import BETA_FILE
from topiccli.storage.manifest import Fingerprints, fingerprint_of
from topiccli.version import __version__

log = logging.getLogger(__name__)


class AddedTopic(NamedTuple):
    """A new subject in the corpus, for which the parent has been given an empty topic."""

    topic: int
    rows: np.ndarray  # of the corpus: some or all of its documents, to guide the fit
    documents: int  # how many it has
    stability: float


@dataclass(frozen=True)
class Request:
    config: Config
    parent: Model | None = None
    is_update: bool = False  # The corpus holds only what is new to the parent.
    lists: Lists = Lists()  # noqa: RUF009
    inherited: frozenset[str] = frozenset()  # the keys whose values are the parent's
    choice: TopicRange | None = None  # that K was left open in, even if a parent's number stands
    keeps_metadata: bool = False  # The parent was joined to a table, and no other is given.
    is_structured: bool = False  # The corpus is part of one that has shown a structure.
    codebook: Codebook | None = None
    added: tuple[AddedTopic, ...] = ()

    @property
    def updated(self) -> Model | None:
        return self.parent if self.is_update else None

    @property
    def is_coded(self) -> bool:
        """Whether codes shape it: those that are given, or the parent's."""
        has_parent_codes = self.parent and self.parent.codes and self.algorithm.name == "lda"
        return bool(self.config.model.labels or self.config.model.codebook or has_parent_codes)

    @property
    def keeps_themes(self) -> bool:
        """Whether the parent has the themes that are asked for, so that each topic's stays."""
        asked = self.config.model.themes
        return bool(asked and self.parent and self.parent.config.model.themes == asked)

    @property
    def fewest_topics(self) -> int:
        """What the seed words and the themes need."""
        model = self.config.model
        is_divided = model.themes and not self.keeps_themes
        return max(len(model.seed_words), (model.themes or 0) + 1 if is_divided else 1)

    @property
    def algorithm(self) -> Algorithm:
        return ALGORITHMS[self.config.model.algorithm]

    @property
    def has_vote(self) -> bool:
        usual = 1 if self.parent else LDA_RUNS
        runs = runs_for(self.config.model.topics or 1, self.config.training.runs, usual)
        return self.algorithm.votes and runs > 1

    @property
    def has_new_conditions(self) -> bool:
        """Whether its `where` is other than the parent's."""
        earlier = self.parent.config.input.where if self.parent else ()
        return set(self.config.input.where) != set(earlier)

    @cached_property
    def recipe(self) -> Recipe:
        """How text is to be made a corpus for it."""
        base = self.updated.vectorizer if self.updated else None
        return make_recipe(self.config, base, self.lists)

    @cached_property
    def beta_text(self) -> bytes | None:
        """The content of `model.beta_file`. An inherited one is the parent's copy."""
        path = self.config.model.beta_file
        if not path:
            return None
        if self.parent and (self.is_update or path == BETA_FILE):
            return beta_copy(self.parent)
        return read_beta(path)

    def fingerprint(self, corpus_request: str) -> str:
        """Return a hash of the input and the settings. The parent has a fingerprint of its own."""
        # The topics that a job has added are its result, and no change to what it asks for.
        growth = self.parent.provenance.growth if self.parent else ()
        topics = growth[0].topics if growth else self.config.model.topics
        alpha = self.config.model.alpha[: topics if growth else None]
        config = self.config.changed(
            {"beta_file": None, "codebook": None, "topics": self.choice or topics, "alpha": alpha}
        )
        beta = self.beta_text and hashlib.sha256(self.beta_text).hexdigest()
        labels = list(config.model.seed_words)
        sections = config.model, labels, config.training, config.gate, config.input.excerpts
        return fingerprint_of(
            __version__, corpus_request, sections, beta, self.is_update, self.codebook
        )

    def fingerprints(self, corpus: Corpus) -> Fingerprints:
        """Return the fingerprints of its model of this corpus, but for the lineage."""
        parent = None
        if self.parent:
            parent = (
                self.parent.provenance.growth[-1].parent if self.added else self.parent.fingerprint
            )
        return Fingerprints(
            input=corpus.fingerprints.input,
            request=self.fingerprint(corpus.fingerprints.request),
            parent=parent,
        )

    def corpus_to_learn(self, read: Callable[[], Corpus]) -> Corpus | None:
        """Return the corpus that `read` gives, or None if an update would change nothing."""
        try:
            corpus = read()
        except NoRowsError as error:
            # A night may bring no row of the model's party. A new condition may be a slip.
            if not self.updated or self.has_new_conditions:
                raise
            log.info("%s", error)
            return None
        is_gated = self.config.gate.max_perplexity is not None
        if not (self.updated and corpus.plan and corpus.plan.is_idle(is_gated)):
            return corpus
        if self.fingerprints(corpus).request != self.updated.fingerprints.request:
            self._warn_of_unused_codes()
        return None

    def _warn_of_unused_codes(self) -> None:
        """Warn of a codebook, or another column of codes, that an idle update has no text for."""
        model = self.config.model
        unused = [option("codebook")] if model.codebook else []
        if model.labels and self.parent and model.labels != self.parent.config.model.labels:
            unused.append(option("labels"))
        if unused:
            log.warning(
                "An update uses %s only for new text, and there is none. To code the model's own"
                " documents anew, train on all of your text again, afresh or with %s.",
                " and ".join(unused),
                option("start_from"),
            )

    def with_parent_metadata(self, corpus: Corpus) -> Corpus:
        """Return the corpus with the cells that the parent's table gave the same documents."""
        if (
            self.parent is None
            or not self.keeps_metadata
            or corpus.vectorizer.config.input.metadata
        ):
            return corpus
        return with_joined_columns(corpus, self.parent.vectorizer, self.parent.documents)

    def for_corpus(self, corpus: Corpus) -> "Request":
        """Return the request without an inherited formula that the metadata cannot fill."""
        formula = self.config.model.prevalence
        if formula is None or self.is_update or "prevalence" not in self.inherited:
            return self
        from topiccli.metadata.formulas.design import frame_of

        documents = self.with_parent_metadata(corpus).documents
        try:
            frame_of(formula, documents.column, documents.tokens > 0)
        except InputError as error:
            log.info("%s does not suit this text, and is let go: %s", option("prevalence"), error)
            return replace(self, config=self.config.changed({"prevalence": None}))
        return self


def read_beta(path: str) -> bytes:
    """Return the content of a `beta_file`."""
    return small_bytes(path, f"{named('beta_file')} {path}")


def beta_copy(model: Model) -> bytes:
    """Return the content of the `beta_file` that a model was trained with."""
    return model.results[BETA_FILE].open().read()
