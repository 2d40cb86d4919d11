"""Filling the page with a model's content, style and scripts."""

import base64
import hashlib
import logging
from collections.abc import Iterator, Sequence
from importlib import resources
from typing import Any

import jinja2
import numpy as np

from topiccli.analysis.effects.clusters import FEWEST_CLUSTERS, clusters_of
from topiccli.analysis.effects.shrinkage import TRUSTED_TOKENS
from topiccli.analysis.effects.verdicts import CLEAR_BELOW
from topiccli.analysis.quality.diagnostics import UNSTABLE_BELOW
from topiccli.config.settings import SECTION_OF, Config, full_name
from topiccli.engines.algorithms import ALGORITHMS
from topiccli.messages import counted, option, some_of
from topiccli.model.edits import Edits
from topiccli.model.model import Model
from topiccli.present.report.columns import Charted, charted_columns
from topiccli.present.report.content import report_data
from topiccli.present.report.privacy import Privacy
from topiccli.storage.layout import STOP_WORDS, TEXTS
from topiccli.text.cleaning.masking import masked
from topiccli.version import __version__

log = logging.getLogger(__name__)

_SCRIPTS = [
    "dom",
    "address",
    "save",
    "tables",
    "charts",
    "map",
    "search",
    "contrasts",
    "topic",
    "overview",
    "compare",
    "print",
    "main",
]
_ALWAYS_SHOWN = ("algorithm", "topics", "seed", "stopwords", "min_docs", "max_share")


def render(model: Model, title: str, date_order: str | None = None, by: Sequence[str] = ()) -> str:
    """Return the page, and say what it holds. The columns of `by` are charted whatever they are."""
    privacy = Privacy(model)
    columns = charted_columns(model, privacy, by, date_order)
    data = report_data(model, columns, privacy)
    _log_contents(model, len(data["documents"]), columns, privacy)
    script = "".join(_source(f"scripts/{name}.js") for name in _SCRIPTS)
    algorithm = ALGORITHMS[model.config.model.algorithm]
    sizes = model.sizes
    tokens = model.documents.tokens[model.documents.tokens > 0]
    pages = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    pages.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return pages.from_string(_source("page.html")).render(
        title=masked(title),
        facts=[(sizes[f"{name}s"], name) for name in ("topic", "document")],
        tokens=sizes["tokens"],
        texts=_kept_text(model),
        text_limit=data["textLimit"],
        has_stability=data["topics"][0]["stability"] is not None,
        unstable_below=UNSTABLE_BELOW,
        edits=[privacy.masked("; ".join(_told(each.edits))) for each in model.provenance.edits],
        sources=_sources(model),
        copies=int(model.documents.is_copy.sum()),
        are_short=tokens.size and np.median(tokens) < TRUSTED_TOKENS,
        fewest=FEWEST_CLUSTERS,
        clear_below=CLEAR_BELOW,
        unmapped=sum(not topic["mapped"] for topic in data["topics"]),
        uncharted=data["uncharted"],
        method=algorithm.description,
        objective=algorithm.objective,
        settings=_settings(model, privacy),
        fingerprint=model.fingerprint[:12],
        release=model.manifest.release if model.manifest else __version__,
        data=data,
        style=_source("style.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _log_contents(model: Model, documents: int, columns: Charted, privacy: Privacy) -> None:
    has_text = _kept_text(model) in ("whole", "starts")
    held = "the ids and text" if has_text else "the ids, but no text,"
    charted = [own[0].name for own in columns.times] + [each.name for each in columns.groups]
    log.info(
        "The report holds the topics' words%s and %s of %s. %s are masked.",
        f", shares by {some_of(charted, 10)}," if charted else "",
        held,
        counted(documents, "document"),
        "Names, e-mail addresses and phone numbers"
        if privacy.names
        else "E-mail addresses and phone numbers",
    )
    if columns.uncharted:
        message = "Not charted, being private or no grouping: %s. Ask for one with %s."
        log.info(message, some_of(columns.uncharted, 10), option("by"))


def _sources(model: Model) -> int:
    """Return how many texts the passages were cut from; 0 if the documents are whole."""
    clusters = clusters_of(model)
    return clusters.size() if clusters.name == "source" else 0


def _told(edits: Edits) -> Iterator[str]:
    """Yield a phrase for each change."""
    yield from (f"merged topics {', '.join(map(str, group))}" for group in edits.merges)
    yield from (f"split topic {topic}" for topic in edits.splits)
    yield from (f"dropped topic {topic}" for topic in edits.drops)
    if edits.words:
        yield f"dropped the words {', '.join(edits.words)}"
    yield from (f"named topic {topic} “{name}”" for topic, name in edits.names.items())


def _kept_text(model: Model) -> str:
    if not model.config.input.excerpts:
        return "private"
    if not any(model.documents.excerpts()):
        return "counts"
    return "whole" if TEXTS in model.documents.files else "starts"


def _source(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text("utf-8")


def _settings(model: Model, privacy: Privacy) -> dict[str, list[tuple[str, str]]]:
    """Return those that a reader looks for or that differ from the default, and the others."""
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
