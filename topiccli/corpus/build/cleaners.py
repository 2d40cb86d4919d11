"""What must be learned from a corpus's raw text before any of it is split into words."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import replace

from topiccli.corpus.build.recipe import Recipe
from topiccli.corpus.vectorizer import Vectorizer
from topiccli.messages import option
from topiccli.text.cleaning.boilerplate import digest_of, key_of
from topiccli.text.cleaning.person_names import find_names
from topiccli.text.cleaning.recurring import recurring
from topiccli.text.languages.chinese import HAN_RUN

log = logging.getLogger(__name__)
Texts = Callable[[], Iterable[str]]


def needs_text_pass(recipe: Recipe, base: Vectorizer | None) -> bool:
    """Return whether the whole text must be studied before any of it is split into words."""
    tokens = recipe.config.tokens
    if tokens.drop_names:
        return True
    lacks_language = bool(tokens.pos) and not tokens.language
    return base is None and (tokens.drop_boilerplate or lacks_language)


def fit_cleaners(recipe: Recipe, read: Texts, base: Vectorizer | None) -> Recipe:
    """Return the recipe with the language, the boilerplate and the names that the text shows.

    An update keeps the boilerplate of `base`, and adds the names that are not among its words.
    """
    tokens, tokenizer = recipe.config.tokens, recipe.tokenizer
    if tokens.pos and not tokens.language and base is None:
        tokenizer = replace(tokenizer, language="zh" if _is_mostly_chinese(read()) else "en")
        tokenizer.check()
    if tokens.drop_boilerplate and base is None:
        recipe = replace(recipe, boilerplate=recurring(read))
        digests = frozenset(digest_of(key_of(line)) for line in recipe.boilerplate)
        tokenizer = replace(tokenizer, boilerplate=digests)
    if tokens.drop_names:
        found = find_names(map(tokenizer.cleaned, read()), tokenizer)
        new_names = found.difference(base.words if base else ())
        tokenizer = replace(tokenizer, names=tokenizer.names | new_names)
        if not tokenizer.names:
            log.warning(
                "%s found no names. It goes by capital letters, except in Chinese, and in Japanese"
                " and Korean where %s names them.",
                option("drop_names"),
                option("language"),
            )
    return replace(recipe, tokenizer=tokenizer)


def _is_mostly_chinese(texts: Iterable[str]) -> bool:
    """Return whether most of the text is Chinese.

    A Han character says about as much as three letters.
    """
    han = total = 0
    for text in texts:
        han += 0 if text.isascii() else sum(map(len, HAN_RUN.findall(text)))
        total += len(text)
    return 3 * han > total - han
