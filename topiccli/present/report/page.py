"""Filling the page with a model's content, style and scripts."""

import base64
import hashlib
from importlib import resources
from typing import Any

import jinja2
import numpy as np

from topiccli.analysis.effects.shares import FEWEST_CLUSTERS
from topiccli.analysis.effects.shrinkage import TRUSTED_TOKENS
from topiccli.analysis.effects.units import clusters_of
from topiccli.analysis.quality.diagnostics import UNSTABLE_BELOW
from topiccli.config.settings import SECTION_OF, Config, full_name
from topiccli.corpus.documents import TEXTS
from topiccli.corpus.vectorizer import STOP_WORDS
from topiccli.engines.algorithms import ALGORITHMS
from topiccli.model.model import Model
from topiccli.present.report.content import report_data
from topiccli.version import __version__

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
_EDITS = {
    "--merge": "merged topics",
    "--split": "split topic",
    "--drop": "dropped topic",
    "--drop-words": "dropped the words",
    "--name": "named topic",
}
_ALWAYS_SHOWN = ("algorithm", "topics", "seed", "stopwords", "min_docs", "max_share")


def render(model: Model, title: str, date_order: str | None = None) -> str:
    data = report_data(model, date_order)
    script = "".join(_source(f"scripts/{name}.js") for name in _SCRIPTS)
    algorithm = ALGORITHMS[model.config.model.algorithm]
    sizes, tokens = model.sizes, model.documents.tokens[model.documents.tokens > 0]
    pages = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    pages.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return pages.from_string(_source("page.html")).render(
        title=title,
        facts=[(sizes[f"{name}s"], name) for name in ("topic", "document")],
        tokens=sizes["tokens"],
        texts=_kept_text(model),
        text_limit=data["textLimit"],
        has_stability=data["topics"][0]["stability"] is not None,
        unstable_below=UNSTABLE_BELOW,
        edits=["; ".join(map(_told, step["edits"])) for step in model.details.get("edits", [])],
        sources=_sources(model),
        copies=int(model.documents.is_copy.sum()),
        are_short=tokens.size and np.median(tokens) < TRUSTED_TOKENS,
        fewest=FEWEST_CLUSTERS,
        unmapped=sum(not topic["mapped"] for topic in data["topics"]),
        uncharted=data["uncharted"],
        method=algorithm.description,
        objective=algorithm.objective,
        settings=_settings(model),
        fingerprint=model.fingerprint[:12],
        release=model.manifest.release if model.manifest else __version__,
        data=data,
        style=_source("style.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _sources(model: Model) -> int:
    """How many texts the passages were cut from; 0 if the documents are whole."""
    name, codes = clusters_of(model)
    return len(np.unique(codes[codes >= 0])) if name else 0


def _told(edit: str) -> str:
    flag, _, value = edit.partition(" ")
    value = value.replace("=", " “", 1) + "”" if flag == "--name" else value.replace(",", ", ")
    return f"{_EDITS.get(flag, flag)} {value}"


def _kept_text(model: Model) -> str:
    if not model.config.input.excerpts:
        return "private"
    if not any(model.documents.excerpts()):
        return "counts"
    return "whole" if TEXTS in model.documents.files else "starts"


def _source(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text("utf-8")


def _settings(model: Model) -> dict[str, list[tuple[str, str]]]:
    """Those that a reader looks for or that differ from the default, and the others."""
    settings: dict[str, list[tuple[str, str]]] = {"main": [], "other": []}
    for key in SECTION_OF:
        value = model.config.get(key)
        is_main = key in _ALWAYS_SHOWN or value != Config().get(key)
        if key == "stopwords":  # the model keeps the merged list, not where it came from
            value = f"{len(model.vectorizer.files.lines(STOP_WORDS)):,} words"
        shown = full_name(key), _spelled(value)
        settings["main" if is_main else "other"].append(shown)
    return settings


def _spelled(value: Any) -> str:
    if value in (None, (), {}):
        return "not set"
    if isinstance(value, dict):
        return "; ".join(f"{label}: {_spelled(words)}" for label, words in value.items())
    if isinstance(value, tuple):
        return ", ".join(map(str, value))
    return str(value).lower() if isinstance(value, bool) else str(value)
