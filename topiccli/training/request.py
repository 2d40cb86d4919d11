"""What a fit is asked for: its settings, and the earlier model that it builds on."""

import hashlib
import logging
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property, partial

from topiccli.config.embeddings import OWN
from topiccli.config.settings import ABOUT, AUTO, READING_KEYS, TEXT_KEYS, Config, Given, named
from topiccli.config.small_files import small_bytes
from topiccli.config.values import ANY_NUMBER, ONE_A_CODE, TopicRange
from topiccli.corpus.build.recipe import Lists, Recipe, make_recipe
from topiccli.corpus.corpus import Corpus
from topiccli.corpus.same_settings import check_text_settings
from topiccli.corpus.transforms import with_joined_columns
from topiccli.corpus.vectors.sources import replaces_vectors
from topiccli.engines.algorithms import ALGORITHMS, Algorithm
from topiccli.engines.start.plan import LDA_RUNS, runs_for
from topiccli.errors import InputError
from topiccli.messages import option
from topiccli.metadata.formulas.syntax import parse
from topiccli.model.model import Model
from topiccli.readers.applicable import unsuited_settings
from topiccli.readers.codebook import Codebook, read_codebook
from topiccli.storage.layout import BETA_FILE
from topiccli.storage.manifest import Fingerprints, fingerprint_of
from topiccli.training.inherited_settings import Unsuited, inherit, is_fixed, why_no_effect
from topiccli.version import __version__

log = logging.getLogger(__name__)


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
            return _beta_copy(self.parent)
        return _read_beta(path)

    def fingerprint(self, corpus_request: str) -> str:
        """Return a hash of the input and the settings. The parent has a fingerprint of its own."""
        topics = self.choice or self.config.model.topics
        config = self.config.changed({"beta_file": None, "codebook": None, "topics": topics})
        beta = self.beta_text and hashlib.sha256(self.beta_text).hexdigest()
        labels = list(config.model.seed_words)
        sections = config.model, labels, config.training, config.gate, config.input.excerpts
        return fingerprint_of(
            __version__, corpus_request, sections, beta, self.is_update, self.codebook
        )

    def fingerprints(self, corpus: Corpus) -> Fingerprints:
        """Return the fingerprints of its model of this corpus, but for the lineage."""
        return Fingerprints(
            input=corpus.fingerprints.input,
            request=self.fingerprint(corpus.fingerprints.request),
            parent=self.parent.fingerprint if self.parent else None,
        )

    def is_idle(self, corpus: Corpus) -> bool:
        """Return whether it is an update that would leave its model as it is."""
        is_gated = self.config.gate.max_perplexity is not None
        return corpus.plan is not None and corpus.plan.is_idle(is_gated)

    def warn_of_unused_codes(self) -> None:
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


def make_request(
    given: Given,
    store: Corpus | None = None,
    parent: Model | None = None,
    is_update: bool = False,
    inputs: list[str] | Unsuited | None = None,
) -> Request:
    """Return the given settings over the parent's and the defaults, or refuse one of them.

    `inputs` decides which of the parent's settings for text apply. It is the paths of the input,
    or a function that knows the input.
    """
    if store:
        # Text and documents can always be left out of a model.
        keys = [key for key in TEXT_KEYS if key != "excerpts" or given.get(key)]
        keys.remove("where")
        if replaces_vectors(given):
            keys.remove("embeddings")
        check_text_settings(store.vectorizer, store.name, given, keys)
        if not store.vectorizer.config.input.excerpts and not is_update:
            given = {**given, "excerpts": False}
    choice = _choice(given)
    if parent is None and "topics" not in given and (given.get("labels") or given.get("codebook")):
        choice = ONE_A_CODE
    if choice:
        given = {**given, "topics": AUTO}
    if parent is None:
        request = Request(Config().changed(given), choice=choice)
    else:
        given = _beside_parent(given, parent, is_update, choice)
        unsuited = inputs if callable(inputs) else partial(unsuited_settings, inputs or [])
        if store:
            unsuited = partial(_settled_by_store, store, is_update)
        inherited = inherit(parent, given, is_update, unsuited)
        config = Config().changed({**inherited.settings, **given})
        keys_inherited = frozenset(inherited.settings)
        is_joined = bool(parent.config.input.metadata) and "metadata" not in given
        request = Request(
            config=config,
            parent=parent,
            is_update=is_update,
            lists=inherited.lists,
            inherited=keys_inherited,
            choice=choice,
            keeps_metadata=is_joined and not is_update,
        )
    _check(request, given)
    if store and "embeddings" not in given:
        _check_stored_vectors(request, store)
    if path := request.config.model.codebook:
        request = replace(request, codebook=read_codebook(path, request.config.input))
    return request


def _choice(given: Given) -> TopicRange | None:
    """Return the range that the number of topics is to be chosen in, if it is not given."""
    topics = given.get("topics")
    if isinstance(topics, TopicRange):
        return topics
    return ANY_NUMBER if topics == AUTO else None


def _check_stored_vectors(request: Request, store: Corpus) -> None:
    """Refuse a store's vectors where they would not be used."""
    if store.documents.vectors is None:
        return
    if request.updated and request.updated.documents.vectors is None:
        cause = f"{request.updated.name} was trained without"
    elif why_no_effect("embeddings", request.config.changed({"embeddings": OWN}), False):
        cause = f"{request.algorithm.name} cannot use"
    else:
        return
    raise InputError(
        f"{store.name} has embeddings, which {cause}. Give {option('embeddings', 'none')} to"
        " train on its words alone."
    )


def _settled_by_store(
    store: Corpus, is_update: bool, config: Config, inherited: Collection[str]
) -> list[str]:
    """Return the keys for which a store's other value stands. A private model stays private.

    So does a model of some rows stay one. An update filters a store's words again, so only the
    reading is settled.
    """
    made = store.vectorizer.config
    return [
        key
        for key in (READING_KEYS if is_update else TEXT_KEYS)
        if key in inherited
        and key not in ("excerpts", "where")
        and (ABOUT[key].is_path or config.get(key) != made.get(key))
    ]


def _beside_parent(
    given: Given, parent: Model, is_update: bool, choice: TopicRange | None
) -> Given:
    """Return the given settings as they go with a parent, or refuse a change that it forbids."""
    given = dict(given)
    algorithm = parent.config.model.algorithm
    if is_update and not ALGORITHMS[algorithm].can_update:
        raise InputError(
            f"{parent.name} is a {algorithm.upper()} model, which has no posterior to update."
            f" Train on all of the text with {option('start_from')} instead."
        )
    topics = len(parent.topics)
    if choice and not any(n in choice.numbers for n in (topics, *_counts_before_edits(parent))):
        given["topics"] = choice  # It is refused below, as any other number is.
    if given.get("topics") in {AUTO, *_counts_before_edits(parent)}:
        log.info("%s has %d topics, and that number stands.", parent.name, topics)
        given["topics"] = topics
    if given.get("beta_file") == BETA_FILE:  # The bare name means the parent's copy.
        given["beta_file"] = f"./{BETA_FILE}"
    for key in given:
        if is_fixed(key, is_update):
            _refuse_change(parent, given, key, option("update" if is_update else "start_from"))
    return given


def _counts_before_edits(parent: Model) -> set[int]:
    """Return the earlier numbers of topics, one of which a nightly job's config still has."""
    return {record.topics for record in parent.provenance.edits} - {len(parent.topics)}


def _refuse_change(parent: Model, given: Given, key: str, way: str) -> None:
    if key in TEXT_KEYS:
        check_text_settings(parent.vectorizer, parent.name, given, [key])
        return
    old = parent.config.get(key)
    if key == "beta_file" and old and given[key]:
        if _read_beta(given[key]) == _beta_copy(parent):
            return
        old = "another file"
    if given[key] != old:
        raise InputError(
            f"{way} keeps {named(key)} as it is in {parent.name}: {old}. Drop the setting, or"
            f" train without {way}."
        )


def _check(request: Request, given: Given) -> None:
    """Refuse, before any text is read, whatever could not take effect."""
    for key in ABOUT:
        if key in given and (cause := why_no_effect(key, request.config, request.is_update)):
            raise InputError(cause)
    model = request.config.model
    if model.topics == AUTO:
        if len(model.alpha) > 1:
            auto = option("topics", "auto")
            raise InputError(f"With {auto}, {named('alpha')} must be one number for all topics.")
    elif len(model.alpha) not in (0, 1, model.topics):
        raise InputError(
            f"{named('alpha')} has {len(model.alpha)} numbers for {model.topics} topics. Give one,"
            " or one for each topic."
        )
    if request.updated and request.is_coded and request.updated.codes is None:
        raise InputError(
            f"{request.updated.name} was trained without codes, and {option('update')} cannot add"
            " them. Train on all of the text instead."
        )
    if request.is_coded and model.seed_words:
        raise InputError(f"{named('seed_words')} cannot go with codes. Put them in a codebook.")
    if model.prevalence is not None:
        parse(model.prevalence)
    if request.choice != ONE_A_CODE:
        is_open = request.choice and model.topics == AUTO
        check_room(request, request.choice.most if request.choice and is_open else model.topics)


def check_room(request: Request, most: int) -> None:
    """Refuse seed words or themes that need more than so many topics."""
    model = request.config.model
    if len(model.seed_words) > most:
        raise InputError(
            f"{named('seed_words')} asks for {len(model.seed_words)} topics, and there are only"
            f" {most}. Raise {option('topics')}."
        )
    if request.fewest_topics > most:
        raise InputError(
            f"{model.themes} themes need more topics than that, and there are only {most}."
            f" Raise {option('topics')}, or lower {option('themes')}."
        )


def _read_beta(path: str) -> bytes:
    return small_bytes(path, f"{named('beta_file')} {path}")


def _beta_copy(model: Model) -> bytes:
    return model.results[BETA_FILE].open().read()
