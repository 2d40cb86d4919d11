"""How the model was made, as the page tells it: its settings and its edits."""

from collections.abc import Iterator
from typing import Any

from topiccli.config.settings import SECTION_OF, Config, full_name
from topiccli.model.edits import Edits
from topiccli.model.model import Model
from topiccli.present.report.privacy import Privacy
from topiccli.storage.layout import STOP_WORDS
from topiccli.text.cleaning.masking import masked

_ALWAYS_SHOWN = ("algorithm", "topics", "seed", "stopwords", "min_docs", "max_share")


def edits_in_words(model: Model, privacy: Privacy) -> list[str]:
    """Return a phrase for each time that the model was edited."""
    return [privacy.masked("; ".join(_phrases(each.edits))) for each in model.provenance.edits]


def _phrases(edits: Edits) -> Iterator[str]:
    """Yield a phrase for each change."""
    yield from (f"merged topics {', '.join(map(str, group))}" for group in edits.merges)
    yield from (f"split topic {topic}" for topic in edits.splits)
    yield from (f"dropped topic {topic}" for topic in edits.drops)
    if edits.words:
        yield f"dropped the words {', '.join(edits.words)}"
    yield from (f"named topic {topic} “{name}”" for topic, name in edits.names.items())


def settings_in_words(model: Model, privacy: Privacy) -> dict[str, list[tuple[str, str]]]:
    """Return the `main` settings, which a reader looks for or were changed, and the `other`s."""
    settings: dict[str, list[tuple[str, str]]] = {"main": [], "other": []}
    for key in SECTION_OF:
        value = model.config.get(key)
        is_main = key in _ALWAYS_SHOWN or value != Config().get(key)
        if key == "stopwords":  # the model keeps the merged list, not where it came from
            value = f"{len(model.vectorizer.files.lines(STOP_WORDS)):,} words"
        shown = full_name(key), _spelled(value, privacy)
        settings["main" if is_main else "other"].append(shown)
    return settings


def _spelled(value: Any, privacy: Privacy) -> str:
    if value in (None, (), {}):
        return "not set"
    if isinstance(value, dict):
        return "; ".join(
            f"{masked(label)}: {_spelled(words, privacy)}" for label, words in value.items()
        )
    if isinstance(value, tuple):
        return ", ".join(_spelled(each, privacy) for each in value)
    return privacy.masked(value) if isinstance(value, str) else str(value).lower()
