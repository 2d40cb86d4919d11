"""Whether settings that a user gives are those that made a store or model."""

from collections.abc import Iterable

from topiccli.config.embeddings import AUTO_ENCODER, names_an_encoder
from topiccli.config.languages import language_codes
from topiccli.config.settings import ABOUT, Given, named
from topiccli.corpus.vectorizer import Vectorizer
from topiccli.corpus.vectors.origin import Origin, origin_of
from topiccli.errors import InputError
from topiccli.messages import option
from topiccli.metadata.join import read_metadata
from topiccli.readers.encodings import encoding_name
from topiccli.storage.layout import METADATA
from topiccli.text.encoders.files import PINNED, encoder_folder, find_encoder
from topiccli.text.wordlists import stop_words, user_words


def check_text_settings(made: Vectorizer, name: str, given: Given, keys: Iterable[str]) -> None:
    """Refuse a setting among `keys` that differs from the one that made a store or model."""
    for key in keys:
        if key in given and not is_same(key, given, made):
            old = made.config.get(key)
            if key == "embeddings":
                raise InputError(
                    f"{name} was made with {origin_of(made) or 'no embeddings'}, and cannot take"
                    f" {_described(given[key])}. Drop {option(key)}, or start again from the text."
                )
            if ABOUT[key].is_path or key == "extra_stopwords":
                was = "a different list"
            else:
                was = str(list(old) if isinstance(old, tuple) else old).lower()
            raise InputError(
                f"{name} was made with another {named(key)}: {was}. Its text settings stand."
                " Drop the setting, or start again from the text."
            )


def is_same(key: str, given: Given, made: Vectorizer) -> bool:
    """Return whether a given value is the one that was used. Files are compared by content."""
    asked = made.config.changed(given)
    value = asked.get(key)
    old = made.config.get(key)
    if key in ("stopwords", "extra_stopwords"):
        if "stopwords" not in given:
            extras = asked.changed({"stopwords": ("none",)}).tokens
            return stop_words(extras) <= made.tokenizer.stop_words
        return stop_words(asked.tokens) == made.tokenizer.stop_words
    if key == "user_words":
        return user_words(asked.tokens) == made.tokenizer.user_words
    if key == "metadata" and value and old:
        return read_metadata(asked.input).text() == made.files.text(METADATA).read()
    if key == "metadata_id" and "metadata" in given:
        return is_same("metadata", given, made)
    if key == "embeddings":
        return _names_origin(value, origin_of(made))
    if key == "social" or (key == "language" and value is None):  # None leaves it to the text.
        return value is None or value == (old or False)
    if key == "language":
        return {*language_codes(value)} == {*language_codes(old)}
    if key == "encoding":
        return bool(encoding_name(value) == old)
    if ABOUT[key].ignores_case:
        return repr(value).lower() == repr(old).lower()
    return bool(value == old)


def _described(embeddings: str | None) -> str:
    if names_an_encoder(embeddings):
        return f"those of {embeddings}"
    return "your own vectors" if embeddings else "text without them"


def _names_origin(value: str | None, origin: Origin | None) -> bool:
    """Return whether a value of `embeddings` stands for vectors of this origin."""
    if value is None or origin is None:
        return value is None and origin is None
    if not names_an_encoder(value):
        return origin.encoder is None
    if encoder_folder(value):
        return find_encoder(value).sha256 == origin.sha256
    return origin.encoder in (PINNED if value == AUTO_ENCODER else [value])
