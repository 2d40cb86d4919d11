"""The settings that a run takes over from an earlier model. Each field says whether it does."""

import logging
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from topiccli.config.declaration import Inheritance
from topiccli.config.loading import anchored
from topiccli.config.settings import ABOUT, READING_KEYS, Config, Given, TokenSettings, named
from topiccli.corpus.build.recipe import Lists
from topiccli.corpus.vectorizer import Vectorizer
from topiccli.messages import on_command_line, option
from topiccli.model.model import Model
from topiccli.readers.applicable import unsuited_settings
from topiccli.runtime.system import quoted
from topiccli.storage.layout import STOP_WORDS, USER_WORDS
from topiccli.text.wordlists import stop_words

log = logging.getLogger(__name__)

Unsuited = Callable[[Config, Collection[str]], Collection[str]]
"""Given a run's config and its inherited keys, it returns those that the input cannot take."""
_LONGEST_SHOWN = 60


class Inherited(NamedTuple):
    settings: dict[str, Any]
    lists: Lists


def inherit(parent: Model, given: Given, is_update: bool, unsuited: Unsuited) -> Inherited:
    """Return the parent's settings that are not given and still apply, and log which they are."""
    old = parent.config
    offered = {key: old.get(key) for key in ABOUT if key not in given and old.differs(key)}
    if "topics" not in given:
        offered["topics"] = len(parent.topics)
    asked = Config().changed({**offered, **given})
    settings = {key: offered[key] for key in offered if _applies(key, asked, old, is_update)}

    open_keys = [key for key in settings if not is_fixed(key, is_update)]
    for key in unsuited(Config().changed({**settings, **given}), open_keys):
        del settings[key]
    # The stop words carry over as a list, and under `--from` the metadata goes with its documents.
    by_content = ("stopwords",) if is_update else ("stopwords", "metadata")
    let_go = [key for key in offered if key not in settings and key not in by_content]

    # The config names the parent's copies of its lists. An update reads with its tokenizer.
    lists = Lists(found=parent.vectorizer.found_settings & settings.keys())
    shown = dict(settings)
    if "stopwords" in settings:
        del shown["stopwords"]
        if is_update:
            stops = _own_stop_words(parent.vectorizer, Config().changed(shown), {})
        else:
            del settings["stopwords"]
            stops = _own_stop_words(parent.vectorizer, Config().changed({**shown, **given}), given)
            lists = lists._replace(stop_words=stops)
        if stops is not None:
            shown["stopwords"] = offered["stopwords"]
    if "user_words" in settings:
        lists = lists._replace(user_words=frozenset(parent.vectorizer.files.lines(USER_WORDS)))
    _report(parent.name, shown, let_go)
    return Inherited(settings, lists)


def is_fixed(key: str, is_update: bool) -> bool:
    """Return whether a run must keep its parent's value."""
    inheritance = ABOUT[key].inheritance
    return inheritance is Inheritance.FIXED or (
        is_update and inheritance is Inheritance.FIXED_BY_UPDATE
    )


def why_no_effect(key: str, config: Config, is_update: bool) -> str | None:
    """Return why a setting cannot take effect beside the others, or None if it can."""
    about, algorithm = ABOUT[key], config.model.algorithm
    if not config.differs(key) or config.get(key) == about.harmless_value:
        return None
    if about.algorithms and algorithm not in about.algorithms:
        fix = option("algorithm", about.algorithms[0])
        return f"{named(key)} has no effect on {algorithm}. Use {fix}."
    if about.needs_update and not is_update:
        return f"{named(key)} has no effect without {option('update')}. Drop it."
    for other in ABOUT:
        if (other in about.excludes or key in ABOUT[other].excludes) and config.differs(other):
            return f"{named(key)} cannot go with {named(other)}. Drop one of them."
    return None


def reading_settings(model: Model, inputs: list[str], given: Given) -> dict[str, Any]:
    """Return the model's settings for reading files that are not given and suit these inputs."""
    old = model.config
    own = {key: old.get(key) for key in READING_KEYS if key not in given and old.differs(key)}
    unsuited = unsuited_settings(inputs, Config().changed({**own, **given}), own)
    return {key: value for key, value in own.items() if key not in unsuited}


def portable_settings(model: Model) -> dict[str, Any]:
    """Return the settings that would make the model again from other texts in memory."""
    config = model.config
    settings = {
        key: anchored(key, config.get(key), model.path) if model.path else config.get(key)
        for key, about in ABOUT.items()
        if config.differs(key)
        and not (about.is_open_for_new_text or about.needs_update)
        and key not in ("metadata", "stopwords", "extra_stopwords")
    }
    words = model.vectorizer.files.lines(STOP_WORDS)
    if set(words) != stop_words(TokenSettings(language=config.tokens.language)):
        settings |= {"stopwords": ("none",), "extra_stopwords": tuple(words)}
    return settings


def _applies(key: str, asked: Config, old: Config, is_update: bool) -> bool:
    about = ABOUT[key]
    if about.inheritance is Inheritance.NONE:
        return False
    if about.is_per_algorithm and asked.model.algorithm != old.model.algorithm:
        return False
    return is_fixed(key, is_update) or why_no_effect(key, asked, is_update) is None


def _own_stop_words(parent: Vectorizer, asked: Config, given: Given) -> frozenset[str] | None:
    """Return the parent's stop words as the given settings alter them, or None if usual."""
    old, new = parent.config.tokens, asked.tokens
    words = frozenset(parent.files.lines(STOP_WORDS))
    if new.language != old.language:  # Only what was added to the old language's list is kept.
        words = words - stop_words(TokenSettings(language=old.language)) | stop_words(new)
    if "extra_stopwords" in given:
        usual = stop_words(TokenSettings(language=new.language))
        old_extras = _extra_words(old.extra_stopwords, new.language)
        words = words - (old_extras - usual) | _extra_words(new.extra_stopwords, new.language)
    return None if words == stop_words(new) else words


def _extra_words(words: tuple[str, ...], language: str | None) -> frozenset[str]:
    return stop_words(TokenSettings(stopwords=("none",), extra_stopwords=words, language=language))


def _report(parent: str, settings: Given, let_go: list[str]) -> None:
    sentences = []
    if settings:
        spelled = [_spelled(key, settings[key]) for key in ABOUT if key in settings]
        sentences.append(f"Inherited from {parent}: {', '.join(spelled)}.")
    if let_go:
        names = ", ".join(map(option, let_go))
        sentences.append(f"Settings of {parent} that do not carry over to this run: {names}.")
    if sentences:
        log.info("%s", " ".join(sentences))


def _spelled(key: str, value: Any) -> str:
    """Return a setting as the user would give it, without a value that is a file's or is long."""
    if key == "where" and on_command_line():  # A comma would not set two conditions apart.
        return " ".join(option(key, repr(each)) for each in value)
    if ABOUT[key].is_path or isinstance(value, dict) or len(repr(value)) > _LONGEST_SHOWN:
        return option(key)
    if on_command_line() and isinstance(value, str | tuple):
        text = value if isinstance(value, str) else ",".join(map(str, value))
        value = quoted(text) if text.isprintable() else repr(text)
    return option(key, value)
