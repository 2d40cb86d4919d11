"""How the model was made: its methods paragraph, training, settings and edits."""

from collections.abc import Iterator
from typing import Any

from topiccli.config.settings import SECTION_OF, Config, full_name
from topiccli.engines.algorithms import ALGORITHMS
from topiccli.locales.translation import say
from topiccli.model.edits import Edits
from topiccli.model.model import Model
from topiccli.present.methods.paragraph import methods_of
from topiccli.present.report.privacy import Privacy
from topiccli.storage.layout import STOP_WORDS
from topiccli.text.cleaning.masking import masked

_ALWAYS_SHOWN = ("algorithm", "topics", "seed", "stopwords", "min_docs", "max_share")
_CURVE_POINTS = 500


def making_of(model: Model, privacy: Privacy) -> dict[str, Any]:
    """Return the page's `making`. Its `edits` have a phrase for each time that it was edited."""
    algorithm = ALGORITHMS[model.config.model.algorithm]
    methods = methods_of(model)
    history = model.history()
    step = len(history) // _CURVE_POINTS + 1
    edits = [say("; ").join(_phrases(each.edits)) for each in model.provenance.edits]
    return {
        "paragraph": privacy.masked(methods.paragraph),
        "works": methods.works,
        "objective": say(algorithm.objective),
        "history": history[:-1:step] + history[-1:],
        "hasStructure": model.provenance.has_structure,
        "isStabilityByWords": model.provenance.is_stability_by_words,
        "edits": [privacy.masked(each) for each in edits],
        "settings": _settings(model, privacy),
    }


def _phrases(edits: Edits) -> Iterator[str]:
    """Yield a phrase for each change."""
    for group in edits.merges:
        yield say("merged topics {topics}", topics=say(", ").join(map(str, group)))
    for topic in edits.splits:
        yield say("split topic {topic}", topic=str(topic))
    for topic in edits.drops:
        yield say("dropped topic {topic}", topic=str(topic))
    if edits.words:
        yield say("dropped the words {words}", words=say(", ").join(edits.words))
    for named, name in edits.names.items():
        yield say("named topic {topic} “{name}”", topic=str(named), name=name)


def _settings(model: Model, privacy: Privacy) -> dict[str, list[tuple[str, str]]]:
    """Return the `main` settings, which a reader looks for or were changed, and the `other`s."""
    settings: dict[str, list[tuple[str, str]]] = {"main": [], "other": []}
    for key in SECTION_OF:
        value = model.config.get(key)
        is_main = key in _ALWAYS_SHOWN or value != Config().get(key)
        if key == "stopwords":  # the model keeps the merged list, not where it came from
            value = say("{n} {n|word|words}", n=len(model.vectorizer.files.lines(STOP_WORDS)))
        shown = full_name(key), _spelled(value, privacy)
        settings["main" if is_main else "other"].append(shown)
    return settings


def _spelled(value: Any, privacy: Privacy) -> str:
    if value in (None, (), {}):
        return say("not set")
    if isinstance(value, dict):
        return "; ".join(
            f"{masked(label)}: {_spelled(words, privacy)}" for label, words in value.items()
        )
    if isinstance(value, tuple):
        return ", ".join(_spelled(each, privacy) for each in value)
    return privacy.masked(value) if isinstance(value, str) else str(value).lower()
