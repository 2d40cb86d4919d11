"""Matching the topics of two models."""

from pathlib import Path

from topiccli.analysis.comparison import Side, changes, comparison_tables
from topiccli.analysis.tables import Table
from topiccli.model.folder import load
from topiccli.model.names import named_topics


def compare(a: Path, b: Path, format: str, top: int, min_similarity: float) -> list[Table]:
    old, new = (Side(named_topics(model), model.keys) for model in (load(a), load(b)))
    return comparison_tables(old, new, changes(old, new, top, min_similarity), format)
