"""Making a model's report."""

from pathlib import Path

from topiccli.model.folder import load
from topiccli.model.names import named_topics
from topiccli.present.report.page import render


def report(path: Path, title: str | None = None, date_order: str | None = None) -> str:
    """The whole page."""
    model = load(path)
    title = f"Topics of {path.resolve().name}" if title is None else title
    return render(model, named_topics(model), title, date_order)
