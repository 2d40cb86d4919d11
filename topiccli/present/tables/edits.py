"""What an edit changed, and the command for the edits that `evaluate` suggests."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

from topiccli.analysis.quality.repairs import Repairs
from topiccli.analysis.topics.top_words import shown_words
from topiccli.model.edits import Edits
from topiccli.model.model import Model
from topiccli.present.captions import OF_WORDS
from topiccli.present.table import Number, Table
from topiccli.present.view import View
from topiccli.runtime.system import quoted

_WORDS = 8


class EditedTopic(NamedTuple):
    old: Number
    new: Annotated[int | None, "d"]
    change: str
    label: str
    share: Annotated[float | None, ".1%"]
    words: list[str] | tuple[str, ...]  # or lines, where they changed


def edit_view(old: Model, new: Model, edits: Edits) -> View:
    """Return the old topics beside the new. One that is as it was has no row."""
    before = old.named_topics
    after = new.named_topics
    sources = edits.sources(len(before))
    records = []
    for topic in range(len(before)):
        numbers = [number for number, group in enumerate(sources) if topic in group]
        was = shown_words(before, topic, _WORDS)
        was_line = f"was {', '.join(was)}"
        if not numbers:
            records.append(
                EditedTopic(
                    old=topic,
                    new=None,
                    change="dropped",
                    label=before.labels[topic],
                    share=None,
                    words=(was_line,),
                )
            )
        for number in sorted(numbers, key=lambda number: -after.shares[number]):
            changes = {
                "merged": len(sources[number]) > 1,
                "split": len(numbers) > 1,
                "moved": number != topic,
                "named": topic in edits.names,
                "lost words": not set(edits.words).isdisjoint(was),
            }
            change = next((name for name, applies in changes.items() if applies), None)
            if change is None:
                continue
            now = shown_words(after, number, _WORDS)
            records.append(
                EditedTopic(
                    old=topic,
                    new=number,
                    change=change,
                    label=after.labels[number],
                    share=after.shares[number],
                    words=now if now == was else (was_line, f"now {', '.join(now)}"),
                )
            )
    title = f"Topics: {len(before):,}, now {len(after):,}. Any that is not listed keeps its number."
    table = Table.of("topics", EditedTopic, records, title)
    return View(table, for_people=lambda: [table.headed(label="name", share=OF_WORDS)])


def edit_command(model: Model, repairs: Repairs, text: Sequence[str]) -> str | None:
    """Return the shell command that makes the repairs, or None if there are none."""
    asked = [("--merge", topics) for topics in repairs.merges]
    asked += [("--split", repairs.splits), ("--drop", repairs.drops)]
    flags = []
    for flag, topics in asked:
        if topics:
            flags += [flag, ",".join(map(str, topics))]
    if not flags:
        return None
    folder = _argument(str(model.path or "MODEL"))
    inputs = [_argument(name) for name in text or ["TEXT"]]
    stem = model.path.resolve() if model.path and not model.path.name else folder  # as for `.`
    words = ["topiccli", "edit", folder, *inputs, *flags, "-o", f"{stem}-edited"]
    return " ".join(map(quoted, words))


def _argument(path: str) -> str:
    """Return a path that cannot pass for a flag."""
    return f"./{path}" if path.startswith("-") and path != "-" else path
