"""Filling the page with a model's content, style and scripts."""

import base64
import hashlib
import os
from importlib import resources
from statistics import fmean
from typing import Any

import jinja2

from topiccli.config.settings import SECTION_OF, Config, full_name
from topiccli.corpus.recipe import STOP_WORDS
from topiccli.model.folder import Model
from topiccli.model.names import named_topics
from topiccli.present.report.content import RELEVANCE_STEPS, report_data

_METHODS = {  # how the algorithm is described, and its objective
    "lda": ("LDA by Gibbs sampling", "log joint probability"),
    "plsa": ("PLSA by EM", "log-likelihood"),
    "lda-vb": ("LDA by variational EM", "evidence lower bound"),
    "lda-online": ("LDA by online variational inference", "evidence lower bound"),
}
_ALWAYS_SHOWN = ("algorithm", "topics", "seed", "stopwords", "min_docs", "max_share")


def render(model: Model, title: str, date_order: str | None = None) -> str:
    data = report_data(model, named_topics(model), date_order)
    script = _source("draw.js") + _source("explorer.js")
    method, objective = _METHODS[model.config.model.algorithm]
    sizes = model.manifest.sizes
    pages = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    pages.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return pages.from_string(_source("page.html")).render(
        title=title,
        facts=[(sizes[f"{name}s"], name) for name in ("topic", "document", "token", "word")],
        method=method,
        objective=objective,
        means={
            name: fmean(topic[name] for topic in data["topics"])
            for name in ("npmi", "umass", "exclusivity")
        },
        settings=_settings(model),
        fingerprint=model.manifest.fingerprint[:12],
        release=model.manifest.release,
        relevance_step=1 / RELEVANCE_STEPS,
        data=data,
        style=_source("style.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _source(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text("utf-8")


def _settings(model: Model) -> dict[str, list[tuple[str, str]]]:
    """Those that a reader looks for or that differ from the default, and the others."""
    settings: dict[str, list[tuple[str, str]]] = {"main": [], "other": []}
    folder = f"{model.path.absolute()}{os.sep}"  # the sender's paths are not the reader's business
    for key in SECTION_OF:
        value = model.config.get(key)
        is_main = key in _ALWAYS_SHOWN or value != Config().get(key)
        if key == "stopwords":  # the model keeps the merged list, not where it came from
            value = f"{len(model.snapshot.lines(STOP_WORDS)):,} words"
        shown = full_name(key), _spelled(value).removeprefix(folder)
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
