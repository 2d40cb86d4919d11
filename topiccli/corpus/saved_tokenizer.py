"""A tokenizer from its settings, and its lists to and from a folder's files."""

from dataclasses import replace

from topiccli.config.languages import language_codes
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
from topiccli.text.rules import ALL_RULES, Rule
from topiccli.text.tokenizer import Tokenizer


def make_tokenizer(
    settings: TokenSettings, stop_words: frozenset[str], user_words: frozenset[str]
) -> Tokenizer:
    """Return a tokenizer that has learned nothing from a corpus yet, or refuse its settings."""
    languages = language_codes(settings.language)
    tokenizer = Tokenizer(
        pretokenized=settings.pretokenized,
        pattern=settings.pattern,
        stem=settings.stem,
        stop_words=stop_words,
        user_words=user_words,
        language=languages[0] if languages else None,
        other_languages=tuple(languages[1:]),
        social=bool(settings.social),
        lemmas=settings.lemmas,
        pos=settings.pos,
        rules=_rules_for(settings, stop_words),
    )
    tokenizer.check()
    return tokenizer


def _rules_for(settings: TokenSettings, stop_words: frozenset[str]) -> frozenset[Rule]:
    """Return the rules of a new store or model."""
    rules = set(ALL_RULES)
    if settings.pretokenized or not stop_words:  # The user wants every word.
        rules.remove(Rule.NON_ANSWERS)
    if settings.pretokenized or "ja" in language_codes(settings.language):  # 東京 is not 东京.
        rules.remove(Rule.ONE_SCRIPT)
    return frozenset(rules)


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
