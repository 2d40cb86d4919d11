"""A tokenizer from its settings, and its lists to and from a folder's files."""

from dataclasses import replace

from topiccli.config.settings import TokenSettings
from topiccli.storage.blobs import Draft, Files
from topiccli.storage.layout import (
    BOILERPLATE,
    PERSON_NAMES,
    PHRASES,
    RULES,
    STOP_WORDS,
    USER_WORDS,
)
from topiccli.text.rules import Rule
from topiccli.text.tokenizer import Tokenizer


def make_tokenizer(
    settings: TokenSettings, stop_words: frozenset[str], user_words: frozenset[str]
) -> Tokenizer:
    """Return a tokenizer that has learned nothing from a corpus yet, or refuse its settings."""
    tokenizer = Tokenizer(
        pretokenized=settings.pretokenized,
        pattern=settings.pattern,
        stem=settings.stem,
        stop_words=stop_words,
        user_words=user_words,
        language=settings.language,
        social=settings.social,
        lemmas=settings.lemmas,
        pos=settings.pos,
    )
    tokenizer.check()
    return tokenizer


def save_tokenizer(tokenizer: Tokenizer, settings: TokenSettings, draft: Draft) -> None:
    draft.write_lines(RULES, sorted(tokenizer.rules))
    draft.write_lines(STOP_WORDS, sorted(tokenizer.stop_words))
    if settings.user_words:
        draft.write_lines(USER_WORDS, sorted(tokenizer.user_words))
    if settings.phrases:
        draft.write_lines(PHRASES, sorted(map("\t".join, tokenizer.phrases)))
    if settings.drop_names:
        draft.write_lines(PERSON_NAMES, sorted(tokenizer.names))
    if settings.drop_boilerplate:
        draft.write_lines(BOILERPLATE, sorted(tokenizer.boilerplate))


def load_tokenizer(settings: TokenSettings, files: Files) -> Tokenizer:
    """Return the tokenizer that made a store or model, from its files alone."""
    stop_words = frozenset(files.lines(STOP_WORDS))
    user_words = frozenset(files.lines(USER_WORDS))
    pairs = (line.partition("\t") for line in files.lines(PHRASES))
    return replace(
        make_tokenizer(settings, stop_words, user_words),
        phrases=frozenset((first, second) for first, _, second in pairs),
        names=frozenset(files.lines(PERSON_NAMES)),
        boilerplate=frozenset(files.lines(BOILERPLATE)),
        rules=frozenset(map(Rule, files.lines(RULES))),
    )
