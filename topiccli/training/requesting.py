"""From the settings that are given to a `Request`, or to the reason that they are refused."""

import logging
from collections.abc import Collection
from dataclasses import replace
from functools import partial

from topiccli.config.embeddings import OWN
from topiccli.config.settings import ABOUT, AUTO, READING_KEYS, TEXT_KEYS, Config, Given, named
from topiccli.config.values import ANY_NUMBER, ONE_A_CODE, TopicRange
from topiccli.corpus.corpus import Corpus
from topiccli.corpus.same_settings import check_text_settings
from topiccli.corpus.vectors.sources import replaces_vectors
from topiccli.engines.algorithms import ALGORITHMS
from topiccli.errors import InputError
from topiccli.messages import option
from topiccli.metadata.formulas.syntax import parse
from topiccli.model.model import Model
from topiccli.model.regrouping import alpha_setting_for
from topiccli.readers.applicable import unsuited_settings
from topiccli.readers.codebook import read_codebook
from topiccli.storage.layout import BETA_FILE
from topiccli.training.inherited_settings import Unsuited, inherit, is_fixed, why_no_effect
from topiccli.training.request import Request, beta_copy, read_beta

log = logging.getLogger(__name__)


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
    earlier = parent.provenance.earlier_topic_counts - {topics}  # A job's config still has one.
    if choice and not any(n in choice.numbers for n in (topics, *earlier)):
        given["topics"] = choice  # It is refused below, as any other number is.
    if given.get("topics") in {AUTO, *earlier}:
        log.info("%s has %d topics, and that number stands.", parent.name, topics)
        given["topics"] = topics
    if any(run.topics == len(given.get("alpha", ())) for run in parent.provenance.growth):
        given["alpha"] = alpha_setting_for(given["alpha"], topics)
    if given.get("beta_file") == BETA_FILE:  # The bare name means the parent's copy.
        given["beta_file"] = f"./{BETA_FILE}"
    for key in given:
        if is_fixed(key, is_update):
            _refuse_change(parent, given, key, option("update" if is_update else "start_from"))
    return given


def _refuse_change(parent: Model, given: Given, key: str, way: str) -> None:
    if key in TEXT_KEYS:
        check_text_settings(parent.vectorizer, parent.name, given, [key])
        return
    old = parent.config.get(key)
    if key == "beta_file" and old and given[key]:
        if read_beta(given[key]) == beta_copy(parent):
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
