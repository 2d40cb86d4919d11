"""Matching the topics of two models."""

from pathlib import Path

from topiccli.corpus.contents import STEMS
from topiccli.errors import InputError
from topiccli.model.folder import load
from topiccli.model.names import named_topics
from topiccli.present.comparison import Side, changes, comparison_tables
from topiccli.present.table import Table


def compare(a: Path, b: Path, format: str, top: int, min_similarity: float) -> list[Table]:
    if not 0 <= min_similarity <= 1:
        raise InputError("--min-similarity must be a number from 0 to 1.")
    models = load(a), load(b)
    by_stem = all(STEMS in model.snapshot for model in models)
    old, new = (Side(named_topics(m), m.keys if by_stem else m.vocabulary) for m in models)
    return comparison_tables(old, new, changes(old, new, top, min_similarity), format)
