"""What a fit is asked for: its settings, and the earlier model that it builds on."""

import hashlib
import logging
from dataclasses import dataclass
from functools import cached_property

from topiccli.config.settings import AUTO, SECTION_OF, TEXT_KEYS, Config, Given, full_name
from topiccli.config.small_files import small_bytes
from topiccli.corpus.build.recipe import (
    Lists,
    Recipe,
    check_text_settings,
    inherited_words,
    make_recipe,
)
from topiccli.corpus.corpus import Corpus
from topiccli.engines.algorithms import ALGORITHMS, Algorithm
from topiccli.engines.gibbs.plan import LDA_RUNS, runs_for
from topiccli.errors import InputError
from topiccli.model.formulas.syntax import parse
from topiccli.model.model import BETA_FILE, Model
from topiccli.storage.manifest import fingerprint_of
from topiccli.version import __version__

log = logging.getLogger(__name__)

_WORD_KEYS = [key for key in SECTION_OF if SECTION_OF[key] == "tokens"] + ["chunk", "excerpts"]
_KEPT_BY_UPDATE = [key for key in SECTION_OF if SECTION_OF[key] == "model" and key != "seed"]
_MINIBATCH_KEYS = ("batch_size", "tau", "kappa")


@dataclass(frozen=True)
class Request:
    config: Config
    parent: Model | None = None
    is_update: bool = False  # The corpus holds only what is new to the parent.
    lists: Lists = Lists()  # noqa: RUF009

    @property
    def updated(self) -> Model | None:
        return self.parent if self.is_update else None

    @property
    def algorithm(self) -> Algorithm:
        return ALGORITHMS[self.config.model.algorithm]

    @property
    def has_vote(self) -> bool:
        asked, topics = self.config.training.runs, self.config.model.topics or 1
        return self.algorithm.votes and runs_for(topics, asked, 1 if self.parent else LDA_RUNS) > 1

    @cached_property
    def recipe(self) -> Recipe:
        """How text is to be made a corpus for it."""
        return make_recipe(
            self.config, self.updated.vectorizer if self.updated else None, self.lists
        )

    @cached_property
    def beta_text(self) -> bytes | None:
        """The content of `model.beta_file`."""
        if not (name := self.config.model.beta_file):
            return None
        return self.updated.results[BETA_FILE].open().read() if self.updated else _read_beta(name)

    def fingerprint(self, corpus_request: str) -> str:
        """Names the input and the settings. The parent has a fingerprint of its own."""
        config = self.config.changed({"beta_file": None})
        beta = self.beta_text and hashlib.sha256(self.beta_text).hexdigest()
        sections = config.model, list(config.model.seed_words), config.training, config.gate
        return fingerprint_of(__version__, corpus_request, sections, beta, self.is_update)


def make_request(
    given: Given, store: Corpus | None = None, parent: Model | None = None, is_update: bool = False
) -> Request:
    """Fill in what is not given, and refuse whatever could not take effect."""
    config, lists = Config(), Lists()
    if store:
        check_text_settings(store.vectorizer, store.name, given, TEXT_KEYS)
    if parent and given.get("topics") in {AUTO, *_counts_before_edits(parent)}:
        cause = "-k auto finds" if given["topics"] == AUTO else "Edits have left"
        log.info("%s %s with %d topics, and that stands.", cause, parent.name, len(parent.topics))
        given = {**given, "topics": len(parent.topics)}
    if parent and is_update:
        config = _settings_of_update(parent, given)
    elif parent:
        _refuse_change(parent, given, "topics", "--from")
        words, lists = (
            ({}, lists) if store else inherited_words(parent.vectorizer, parent.name, given)
        )
        kept = {"topics": len(parent.topics), "max_count": parent.config.model.max_count}
        config = config.changed(words | kept)
    request = Request(config.changed(given), parent, is_update, lists)

    model, algorithm = request.config.model, request.algorithm
    if model.topics == AUTO and len(model.alpha) > 1:
        raise InputError("With -k auto, model.alpha must be one number for every topic.")
    if len(model.alpha) not in (0, 1, model.topics):
        raise InputError(
            f"model.alpha has {len(model.alpha)} numbers for {model.topics} topics. Give one, or"
            " one for each topic."
        )
    if len(model.seed_words) > model.topics != AUTO:
        raise InputError(
            f"model.seed_words asks for {len(model.seed_words)} topics, and model.topics is"
            f" {model.topics}. Raise -k."
        )
    if not algorithm.has_priors and (model.seed_words or model.beta_file):
        raise InputError(
            f"{algorithm.name.upper()} has no priors, so it takes no seed_words or beta_file."
            " Use -a lda."
        )
    if model.prevalence is not None:
        if not algorithm.takes_prevalence:
            raise InputError(f"model.prevalence has no effect on {algorithm.name}. Use -a lda.")
        if model.fixed_priors:
            raise InputError("model.prevalence learns the priors. Drop it, or fixed_priors.")
        parse(model.prevalence)  # A slip is found before any text is read.
    if (request.config.training.runs or 1) > 1 and not algorithm.votes:
        raise InputError(f"training.runs has no effect on {algorithm.name}. Use -a lda.")
    if request.config.training.forgetting and not is_update:
        raise InputError("training.forgetting has no effect without --update. Drop it.")
    for key in filter(request.config.differs, _MINIBATCH_KEYS):
        if not algorithm.takes_minibatches:
            raise InputError(
                f"{full_name(key)} has no effect on {algorithm.name}. Use -a lda-online."
            )
    return request


def _counts_before_edits(parent: Model) -> set[int]:
    """A nightly job's config still has one of these as its K."""
    return {edit["topics"] for edit in parent.details.get("edits", ())} - {len(parent.topics)}


def _settings_of_update(parent: Model, given: Given) -> Config:
    """The model's own, except for how the new input is read, the training and the gate."""
    old = parent.config
    if not ALGORITHMS[old.model.algorithm].can_update:
        raise InputError(
            f"{parent.name} is a {old.model.algorithm.upper()} model, which has no posterior to"
            f" update. Train on all of the text with --from {parent.name} instead."
        )
    check_text_settings(parent.vectorizer, parent.name, given, _WORD_KEYS)
    for key in (*_KEPT_BY_UPDATE, "max_share"):
        _refuse_change(parent, given, key, "--update")
    kept = {key: old.get(key) for key in _WORD_KEYS}
    return Config(vocabulary=old.vocabulary, model=old.model).changed(kept)


def _refuse_change(parent: Model, given: Given, key: str, flag: str) -> None:
    made = parent.config.get(key)
    if key not in given or given[key] == made:
        return
    if key == "beta_file" and made and given[key]:
        if _read_beta(given[key]) == parent.results[BETA_FILE].open().read():
            return
        made = "another file"
    raise InputError(
        f"{flag} keeps {full_name(key)} as it is in {parent.name} ({made}). Drop the setting, or"
        f" train without {flag}."
    )


def _read_beta(path: str) -> bytes:
    return small_bytes(path, f"model.beta_file {path}")
