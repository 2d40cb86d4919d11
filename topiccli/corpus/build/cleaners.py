"""What must be learned from a corpus's raw text before any of it is split into words."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import replace

from topiccli.corpus.build.recipe import Recipe
from topiccli.corpus.vectorizer import Vectorizer
from topiccli.text.cleaning.boilerplate import key_of
from topiccli.text.cleaning.person_names import find_names
from topiccli.text.cleaning.recurring import recurring
from topiccli.text.languages.chinese import HAN_RUN

log = logging.getLogger(__name__)
Texts = Callable[[], Iterable[str]]


def needs_text_pass(recipe: Recipe, base: Vectorizer | None) -> bool:
    tokens = recipe.config.tokens
    is_open = tokens.drop_boilerplate or (tokens.pos and not tokens.language)
    return bool(tokens.drop_names or (is_open and base is None))


def fit_cleaners(recipe: Recipe, read: Texts, base: Vectorizer | None) -> Recipe:
    """An update keeps the boilerplate of `base`, and adds the names that are not its words."""
    tokens, tokenizer = recipe.config.tokens, recipe.tokenizer
    if tokens.pos and not tokens.language and base is None:
        tokenizer = replace(tokenizer, language="zh" if _is_mostly_chinese(read()) else "en")
        tokenizer.check()
    if tokens.drop_boilerplate and base is None:
        recipe = replace(recipe, boilerplate=recurring(read))
        tokenizer = replace(tokenizer, boilerplate=frozenset(map(key_of, recipe.boilerplate)))
    if tokens.drop_names:
        names = find_names(map(tokenizer.cleaned, read()), tokenizer) - {
            *(base.words if base else ())
        }
        tokenizer = replace(tokenizer, names=tokenizer.names | names)
        if not tokenizer.names:
            log.warning(
                "--drop-names found none. It goes by capital letters, except in Chinese, and in"
                " Japanese and Korean with their --language."
            )
    return replace(recipe, tokenizer=tokenizer)


def _is_mostly_chinese(texts: Iterable[str]) -> bool:
    """A Han character says about as much as three letters."""
    han = total = 0
    for text in texts:
        han += 0 if text.isascii() else sum(map(len, HAN_RUN.findall(text)))
        total += len(text)
    return 3 * han > total - han
