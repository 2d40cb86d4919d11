"""What is learned from a corpus's raw text before any of it is split into words."""

import logging
import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from topiccli.config.languages import (
    NAMES,
    OTHER_NAMES,
    USUAL_LANGUAGES,
    language_code,
    language_codes,
    language_name,
)
from topiccli.config.settings import TokenSettings
from topiccli.corpus.build.recipe import Recipe
from topiccli.corpus.vectorizer import Vectorizer
from topiccli.errors import InputError
from topiccli.messages import option
from topiccli.text.cleaning.boilerplate import digest_of, key_of
from topiccli.text.languages.detection import languages_in
from topiccli.text.languages.segmenters import SEGMENTERS
from topiccli.text.sample import Glimpse
from topiccli.text.wordlists import function_words

log = logging.getLogger(__name__)
Texts = Callable[[], Iterable[str]]

LEAST_LANGUAGE_SHARE = 0.01
"""So few documents can already make a topic of their function words."""
LEAST_POST_SHARE, FEWEST_POSTS = 0.1, 3
_GLANCE = 300  # texts
_NO_SEGMENTER = re.compile("[\u0e80-\u0eff\u1000-\u109f\u1780-\u17ff]")  # Lao, Myanmar and Khmer


def studied(recipe: Recipe, sample: list[Glimpse], read: Texts, base: Vectorizer | None) -> Recipe:
    """Return the recipe with what the text shows. An update reads as its `base` does.

    The whole text is `read` only for its boilerplate and its names, if those are to be dropped.
    """
    tokens = recipe.config.tokens
    excerpts = [glimpse.excerpt for glimpse in sample]
    if base is None and tokens.language is None:
        recipe = _with_languages(recipe, excerpts)
    else:
        _warn_of_other_languages(recipe, excerpts, is_update=base is not None)
    if not tokens.pretokenized and not tokens.pattern:
        _warn_of_unsegmented_text(excerpts)
    if base is None and _may_be_posts(tokens) and _are_posts(sample):
        recipe = _as_posts(recipe)
    if base is None and tokens.drop_boilerplate:
        recipe = _with_boilerplate(recipe, read)
    return _with_names(recipe, read, base) if tokens.drop_names else recipe


def needs_whole_text(tokens: TokenSettings, is_update: bool) -> bool:
    """Return whether these settings learn something from any text before it is tokenized."""
    lacks_language = bool(tokens.pos) and not tokens.language
    return tokens.drop_names or (not is_update and (tokens.drop_boilerplate or lacks_language))


def shows_nothing(tokens: TokenSettings, is_update: bool, sample: list[Glimpse]) -> bool:
    """Return whether, at a glance, a corpus of such text would leave the settings as they are."""
    if is_update:
        return True
    if _may_be_posts(tokens) and _are_posts(sample):
        return False
    if tokens.language:
        return True
    found = languages_in([glimpse.excerpt for glimpse in sample[:_GLANCE]], LEAST_LANGUAGE_SHARE)
    return {*found} <= {*USUAL_LANGUAGES}


def _with_languages(recipe: Recipe, excerpts: list[str]) -> Recipe:
    """Return the recipe with the languages that the text is in, and log them."""
    codes = languages_in(excerpts, LEAST_LANGUAGE_SHARE) or _named_by_settings(recipe)
    if {*codes} <= {*USUAL_LANGUAGES}:
        if not recipe.config.tokens.pos:
            return recipe
        codes = codes[:1] or ["en"]  # A tagger is for one of the two.
    main, *others = codes
    try:
        found = recipe.with_found({"language": main})
    except InputError as error:
        raise InputError(f"The text is {language_name(main)}. {error}") from None
    for code in others:
        try:
            found = recipe.with_found({"language": f"{found.config.tokens.language},{code}"})
        except InputError as error:
            log.warning("Some text is %s, and is not read as such. %s", language_name(code), error)

    *names, last = map(language_name, language_codes(found.config.tokens.language))
    how = f"Each document is read as {', '.join(names)} or" if names else "The text is read as"
    same = option("language", found.config.tokens.language)
    log.info("%s %s, as with %s. Give another code if that is wrong.", how, last, same)
    return found


def _named_by_settings(recipe: Recipe) -> list[str]:
    """Return the languages of the stemmer and the stop lists, for text that shows none."""
    stem = language_code(recipe.config.tokens.stem or "none")
    named = dict.fromkeys([stem, *sorted(recipe.lists.codes)])
    return [code for code in named if code in NAMES or code in OTHER_NAMES]


def _warn_of_other_languages(recipe: Recipe, excerpts: list[str], is_update: bool) -> None:
    """Warn of a language that one which was given, or is an earlier model's, leaves unread."""
    tokens = recipe.config.tokens
    codes = language_codes(tokens.language)

    def is_read(code: str) -> bool:
        if code in SEGMENTERS and not tokens.pretokenized:
            return code in codes
        is_listed = recipe.tokenizer.stop_words.issuperset(function_words(code))
        return code in codes or is_listed or "none" in recipe.lists.codes

    found = languages_in(excerpts)
    if unread := [code for code in found if not is_read(code)]:
        setting = option("language", ",".join(dict.fromkeys([*found, *codes])))
        log.warning(
            "Some text is %s, and is not read as such. %s",
            " or ".join(map(language_name, unread)),
            f"Train on all of the text again with {setting}." if is_update else f"Give {setting}.",
        )


def _warn_of_unsegmented_text(excerpts: list[str]) -> None:
    others = (text for text in excerpts if not text.isascii())
    if 4 * sum(bool(_NO_SEGMENTER.search(text)) for text in others) > len(excerpts):
        log.warning(
            "Much of the text is in a language without spaces, and is not segmented into words."
            " Segment it first and give %s.",
            option("pretokenized", True),
        )


def _may_be_posts(tokens: TokenSettings) -> bool:
    """Return whether it is left to the text. Whoever defines the words may want mentions."""
    return tokens.social is None and not tokens.pretokenized and not tokens.pattern


def _are_posts(sample: list[Glimpse]) -> bool:
    posts = sum(glimpse.is_post for glimpse in sample)
    return posts >= max(FEWEST_POSTS, LEAST_POST_SHARE * len(sample))


def _as_posts(recipe: Recipe) -> Recipe:
    log.info(
        "The texts are posts, so mentions and retweet marks are dropped and hashtags stay whole,"
        " as with %s. %s reads them as other text.",
        option("social", True),
        option("social", False),
    )
    return recipe.with_found({"social": True})


def _with_boilerplate(recipe: Recipe, read: Texts) -> Recipe:
    from topiccli.text.cleaning.recurring import recurring

    lines = recurring(read)
    digests = frozenset(digest_of(key_of(line)) for line in lines)
    tokenizer = replace(recipe.tokenizer, boilerplate=digests)
    return replace(recipe, boilerplate=lines, tokenizer=tokenizer)


def _with_names(recipe: Recipe, read: Texts, base: Vectorizer | None) -> Recipe:
    """Return the recipe with the names in the text. An update adds those that are not its words."""
    from topiccli.text.cleaning.person_names import find_names

    tokenizer = recipe.tokenizer
    found: set[str] = set()
    for member in tokenizer.members:
        own = (text for text in read() if tokenizer.member_for(text) is member)
        found |= find_names(map(member.cleaned, own), member)
    names = tokenizer.names | found.difference(base.words if base else ())
    if not names:
        log.warning(
            "%s found no names. Outside Chinese, Japanese and Korean, it goes by capital letters.",
            option("drop_names"),
        )
    return replace(recipe, tokenizer=replace(tokenizer, names=names))
