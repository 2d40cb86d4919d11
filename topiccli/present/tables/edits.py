"""What an edit changed, and the edits that a model's diagnostics suggest."""

import shlex
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from topiccli.analysis.topics.top_words import top_spellings
from topiccli.model.model import Model
from topiccli.present.table import Column, Table
from topiccli.training.edit.edits import Edits

_WORDS = 8


def edit_table(old: Model, new: Model, edits: Edits) -> Table:
    """Old beside new, for people. Topics that are as they were have no row."""
    before, after = old.named_topics, new.named_topics
    sources = edits.sources(len(before))
    rows: list[list[Any]] = []
    for topic in range(len(before)):
        numbers = [number for number, group in enumerate(sources) if topic in group]
        was = top_spellings(before, topic, _WORDS)
        if not numbers:
            rows.append(
                [topic, None, "dropped", before.labels[topic], None, f"was {', '.join(was)}"]
            )
        for number in sorted(numbers, key=lambda number: -after.shares[number]):
            changes = {
                "merged": len(sources[number]) > 1,
                "split": len(numbers) > 1,
                "moved": number != topic,
                "named": topic in edits.names,
                "lost words": not set(edits.words).isdisjoint(was),
            }
            if change := next(filter(changes.get, changes), None):
                now = top_spellings(after, number, _WORDS)
                words = now if now == was else (f"was {', '.join(was)}", f"now {', '.join(now)}")
                rows.append(
                    [topic, number, change, after.labels[number], after.shares[number], words]
                )
    columns = [Column("old", "d"), Column("new", "d"), Column("change"), Column("label")]
    title = f"Topics: {len(before):,}, now {len(after):,}. Any that is not listed keeps its number."
    return Table("topics", [*columns, Column("share", ".1%"), Column("words")], rows, title)


def suggested_edit(model: Model, flags: list[list[str]], text: Sequence[str]) -> str | None:
    """Ready for a shell. A path that starts with a dash must not pass for a flag."""
    if not (edits := _remedies(flags)):
        return None
    names = [str(model.path or "MODEL"), *(text or ["TEXT"])]
    paths = [f"./{name}" if name.startswith("-") and name != "-" else name for name in names]
    output = (
        f"{Path(paths[0]).resolve() if model.path and not model.path.name else paths[0]}-edited"
    )
    return shlex.join(["topiccli", "edit", *paths, *edits, "-o", output])


def _remedies(flags: list[list[str]]) -> list[str]:
    """From each topic's diagnostic flags: edits that do not contradict each other."""
    twins = {
        topic: int(flag.split()[-1])
        for topic, own in enumerate(flags)
        for flag in own
        if flag.startswith("duplicate of")
    }
    groups = defaultdict[int, list[int]](list)
    for topic in twins:
        first = topic
        while first in twins:  # Each leads to a larger topic.
            first = twins[first]
        groups[first].append(topic)
    free = [topic for topic in range(len(flags)) if topic not in twins and topic not in groups]
    drops = [topic for topic in free if {"empty", "tiny", "junk"} & set(flags[topic])]
    splits = [topic for topic in free if "mixed" in flags[topic] and topic not in drops]
    lists = [("--merge", sorted([first, *others])) for first, others in sorted(groups.items())]
    lists += [("--split", splits), ("--drop", drops if len(drops) < len(flags) else [])]
    return [part for flag, some in lists if some for part in (flag, ",".join(map(str, some)))]
