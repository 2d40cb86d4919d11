"""Filling the page with a model's content, style and scripts."""

import base64
import hashlib
import logging
from collections.abc import Sequence
from importlib import resources
from typing import Any

import jinja2

from topiccli.analysis.effects.units import why_the_unit
from topiccli.locales.translation import say, speaking
from topiccli.messages import counted, option, some_of
from topiccli.model.model import Model
from topiccli.present.locale import locale_for
from topiccli.present.report.columns import Charted, charted_columns
from topiccli.present.report.content import report_data
from topiccli.present.report.documents import packed_documents
from topiccli.present.report.grouping import document_groups
from topiccli.present.report.lexicon import word_families
from topiccli.present.report.privacy import Privacy
from topiccli.present.report.wording import wordings
from topiccli.text.cleaning.masking import masked
from topiccli.version import __version__

log = logging.getLogger(__name__)

_PAGE_BYTES = 20_000_000  # what mail takes
_SPARE_PART = 0.07  # of those, for what is worked out from the documents that fit
_LEAST_DOCUMENT_PART = 0.2  # however many topics there are

_SCRIPTS = [  # They share one scope, and go into the page in this order.
    # Building blocks
    "dom",
    "translation",
    "names",
    "address",
    "save",
    "tables",
    "figures",
    "bars",
    "lines",
    "map",
    "contrasts",
    # The documents
    "matching",
    "documents",
    "search",
    "passages",
    # The views
    "summary",
    "overview",
    "topic",
    "filters",
    "selection",
    "compare",
    "about",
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
    template = _template(model, title)
    groups = document_groups(model, columns, privacy, date_order)

    least = int(_LEAST_DOCUMENT_PART * _PAGE_BYTES)
    spare = int(_SPARE_PART * _PAGE_BYTES)
    room = _PAGE_BYTES - len(template.render(data=data, blocks=[]).encode()) - spare
    while True:
        packed = packed_documents(model, groups, privacy, max(room, least))
        data["corpus"]["held"] = len(packed.rows)
        data["families"] = word_families(model, packed.rows, privacy)
        data["wordings"] = wordings(model, columns, packed.rows, privacy, cluster is not None)
        page = template.render(data=data, blocks=packed.blocks)
        excess = len(page.encode()) - _PAGE_BYTES
        if excess < 0 or room <= least:
            _log_contents(data["corpus"], columns, privacy)
            return page
        room -= excess + spare


def _template(model: Model, title: str) -> jinja2.Template:
    """Return the page with all but its `data` and the `blocks` of documents."""
    pages = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    pages.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    script = "".join(_source(f"scripts/{name}.js") for name in _SCRIPTS)
    constants = {
        "say": say,
        "title": masked(title),
        "fingerprint": model.fingerprint[:12],
        "release": model.manifest.release if model.manifest else __version__,
        "style": _source("style.css"),
        "script": script,
        "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    }
    return pages.from_string(_source("page.html"), constants)


def _log_contents(corpus: dict[str, Any], columns: Charted, privacy: Privacy) -> None:
    held = ["the topics' words"]
    if charted := [own[0].name for own in columns.times] + [each.name for each in columns.groups]:
        held.append(f"shares by {some_of(charted, 10)}")
    has_text = corpus["text"] in ("whole", "starts")
    parts = "the ids and text" if has_text else "the ids, but no text,"
    documents = counted(corpus["documents"], "document")
    if corpus["held"] < corpus["documents"]:
        held.append(f"{parts} of a random sample of {corpus['held']:,} of the {documents}")
    else:
        held.append(f"{parts} of every document ({corpus['documents']:,})")
    details = "Names, e-mail addresses" if privacy.names else "E-mail addresses"
    log.info("The report holds %s. %s and phone numbers are masked.", "; ".join(held), details)
    units = [*columns.units.values(), *columns.course_units.values()]
    for why in dict.fromkeys(why_the_unit(u.name, u.constant) for u in units if u.constant):
        log.info("%s", why)
    if columns.uncharted:
        message = "Not charted, being private or no grouping: %s. Ask for one with %s."
        log.info(message, some_of(columns.uncharted, 10), option("by", "COLUMN"))


def _source(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text("utf-8")
