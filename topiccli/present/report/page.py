"""Filling the page with a model's content, style and scripts."""

import base64
import hashlib
import logging
from collections.abc import Sequence
from importlib import resources
from typing import Literal

import jinja2
import numpy as np

from topiccli.analysis.effects.clusters import FEWEST_CLUSTERS, clusters_of
from topiccli.analysis.effects.shrinkage import TRUSTED_TOKENS
from topiccli.analysis.effects.units import why_the_unit
from topiccli.analysis.effects.verdicts import CLEAR_BELOW
from topiccli.analysis.quality.diagnostics import NO_STRUCTURE, UNSTABLE_BELOW
from topiccli.engines.algorithms import ALGORITHMS
from topiccli.locales.translation import say, speaking
from topiccli.messages import counted, option, some_of
from topiccli.model.model import Model
from topiccli.present.locale import locale_for
from topiccli.present.report.columns import Charted, charted_columns
from topiccli.present.report.content import report_data
from topiccli.present.report.making import edits_in_words, settings_in_words
from topiccli.present.report.privacy import Privacy
from topiccli.storage.layout import TEXTS
from topiccli.text.cleaning.masking import masked
from topiccli.version import __version__

log = logging.getLogger(__name__)

_SCRIPTS = [  # They share one scope, and go into the page in this order.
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


def render(
    model: Model,
    title: str | None = None,
    date_order: str | None = None,
    by: Sequence[str] = (),
    cluster: str | None = None,
    locale: str | None = None,
) -> str:
    """Return the page, and say what it holds. The columns of `by` are charted whatever they are."""
    with speaking(locale_for(model, locale)):
        if title is None:
            name = model.path.resolve().name if model.path else ""
            title = say("Topics of {name}", name=name) if name else say("Topics")
        return _page(model, title, date_order, by, cluster)


def _page(
    model: Model, title: str, date_order: str | None, by: Sequence[str], cluster: str | None
) -> str:
    privacy = Privacy(model)
    columns = charted_columns(model, privacy, by, date_order, cluster)
    data = report_data(model, columns, privacy)
    _log_contents(model, len(data["documents"]), columns, privacy)
    script = "".join(_source(f"scripts/{name}.js") for name in _SCRIPTS)
    algorithm = ALGORITHMS[model.config.model.algorithm]
    tokens = model.documents.tokens[model.documents.tokens > 0]
    pages = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    pages.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return pages.from_string(_source("page.html")).render(
        title=masked(title),
        facts=[(len(model.topics), "topic"), (len(model.documents), "document")],
        tokens=model.sizes["tokens"],
        texts=_kept_text(model),
        text_limit=data["textLimit"],
        has_stability=data["topics"][0]["stability"] is not None,
        is_stability_by_words=model.provenance.is_stability_by_words,
        no_structure=None if model.provenance.has_structure else NO_STRUCTURE,
        unstable_below=UNSTABLE_BELOW,
        edits=edits_in_words(model, privacy),
        sources=_sources(model),
        copies=int(model.documents.is_copy.sum()),
        are_short=tokens.size and np.median(tokens) < TRUSTED_TOKENS,
        fewest=FEWEST_CLUSTERS,
        clear_below=CLEAR_BELOW,
        unmapped=sum(not topic["mapped"] for topic in data["topics"]),
        uncharted=data["uncharted"],
        method=algorithm.description,
        objective=algorithm.objective,
        settings=settings_in_words(model, privacy),
        fingerprint=model.fingerprint[:12],
        release=model.manifest.release if model.manifest else __version__,
        data=data,
        style=_source("style.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _log_contents(model: Model, documents: int, columns: Charted, privacy: Privacy) -> None:
    held = ["the topics' words"]
    if charted := [own[0].name for own in columns.times] + [each.name for each in columns.groups]:
        held.append(f"shares by {some_of(charted, 10)}")
    has_text = _kept_text(model) in ("whole", "starts")
    parts = "the ids and text" if has_text else "the ids, but no text,"
    held.append(f"{parts} of {counted(documents, 'document')}")
    details = "Names, e-mail addresses" if privacy.names else "E-mail addresses"
    log.info("The report holds %s. %s and phone numbers are masked.", "; ".join(held), details)
    units = [*columns.units.values(), *columns.course_units.values()]
    for why in dict.fromkeys(why_the_unit(u.name, u.constant) for u in units if u.constant):
        log.info("%s", why)
    if columns.uncharted:
        message = "Not charted, being private or no grouping: %s. Ask for one with %s."
        log.info(message, some_of(columns.uncharted, 10), option("by", "COLUMN"))


def _sources(model: Model) -> int:
    """Return how many texts the passages were cut from; 0 if the documents are whole."""
    clusters = clusters_of(model)
    return clusters.size() if clusters.name == "source" else 0


def _kept_text(model: Model) -> Literal["private", "counts", "starts", "whole"]:
    """Return how much text the model holds, or why it holds none."""
    if not model.config.input.excerpts:
        return "private"
    if not any(model.documents.excerpts()):
        return "counts"
    return "whole" if TEXTS in model.documents.files else "starts"


def _source(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text("utf-8")
