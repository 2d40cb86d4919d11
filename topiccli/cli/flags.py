"""The flag of each setting, declared once. A flag that is not given has the value None."""

import inspect
from collections.abc import Callable, Mapping
from typing import Annotated, Any, TypeVar

import typer

Function = TypeVar("Function", bound=Callable[..., None])
Flags = dict[str, tuple[Any, ...]]
"""By config key: the type, the name of the value in help, the help, and any short form."""

Many = list[str]
READING: Flags = {
    "lines": (bool, "", "A document a line."),
    "input_format": (str, "KIND", "Such as csv or jsonl, where no extension tells."),
    "encoding": (str, "NAME", "Default: utf-8."),
    "on_error": (str, "WHAT", "stop (default), skip or replace."),
    "text_column": (Many, "NAME", "A table's text; repeatable."),
    "id_column": (str, "NAME", "A table's ids."),
    "columns": (str, "A,B,...", "The names of a table with no header."),
    "header_rows": (int, "N", "The rows of a table's header."),
    "include": (Many, "GLOB", "Read only these files; repeatable."),
    "exclude": (Many, "GLOB", "Leave out these files; repeatable."),
}
METADATA: Flags = {
    "metadata": (str, "FILE", "A table to join by id."),
    "metadata_id": (str, "NAME", "Its column of ids or file names."),
}
DOCUMENTS: Flags = METADATA | {"chunk": (int, "N", "Cut into passages of N words.")}
WORDS: Flags = {
    "language": (str, "CODE", "Such as de or ja: stop words, case and segmenter."),
    "dedupe": (bool, "", "Leave exact and near copies out of training."),
    "drop_boilerplate": (bool, "", "Remove lines that recur across documents or pages."),
    "social": (bool, "", "Drop retweet marks and mentions; keep hashtags."),
    "lemmas": (bool, "", "Count dictionary forms."),
    "pos": (Many, "A,B,...", "Keep only these of noun, verb, adj, adv."),
    "drop_names": (bool, "", "Remove people's names."),
    "pretokenized": (bool, "", "Split on white space, change nothing."),
    "stopwords": (
        Many,
        "LIST",
        "A file adds to the default, en and zh; a language code or none replaces it.",
    ),
    "user_words": (str, "FILE", "Words kept whole and never filtered."),
    "phrases": (bool, "", "Learn phrases such as interest_rate."),
    "stem": (str, "LANG", "Match words by stem."),
    "min_docs": (int, "N", "Keep words in N documents or more (2)."),
    "max_share": (float, "F", "Drop words in more of the documents (0.5)."),
    "max_words": (int, "N", "Keep the N commonest words (100,000)."),
}
MODEL: Flags = {
    "algorithm": (
        str,
        "NAME",
        "lda (collapsed Gibbs, the default), plsa, lda-vb or lda-online.",
        "-a",
    ),
    "topics": (str, "K", "The number of topics (20), or auto.", "-k"),
    "iterations": (int, "N", "The most sweeps or passes."),
    "runs": (int, "N", "The chains that vote; 1 is a plain chain."),
    "max_count": (int, "N", "Count a word at most N times a document."),
    "tolerance": (float, "F", "Stop at this gain; 0 runs every iteration."),
    "seed": (int, "N", "Seed of all randomness (0)."),
    "alpha": (str, "A,...", "Prior per topic: one number, or K of them."),
    "beta": (float, "B", "Prior per word (0.01)."),
    "fixed_priors": (bool, "", "Do not learn alpha and beta."),
    "prevalence": (str, "FORMULA", "Metadata that shapes each document's prior."),
}
_PANELS = {"Reading text": READING | DOCUMENTS, "Words": WORDS, "Model": MODEL}


def takes(*groups: Flags) -> Callable[[Function], Function]:
    """Give a command these flags, which arrive in its `**flags`."""

    def add(command: Function) -> Function:
        *own, _ = inspect.signature(command).parameters.values()
        added = [_parameter(key, *flag) for group in groups for key, flag in group.items()]
        command.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
        return command

    return add


def only(group: Flags, *keys: str) -> Flags:
    return {key: group[key] for key in keys}


def overrides(flags: Mapping[str, Any], assignments: list[str] | None = None) -> dict[str, Any]:
    """The values of `--set`, beaten by the flags that were given."""
    from topiccli.config.loading import parse_assignments

    given = {key: value for key, value in flags.items() if value not in (None, (), [])}
    return parse_assignments(assignments or ()) | given


def _parameter(key: str, kind: Any, metavar: str, help: str, *short: str) -> inspect.Parameter:
    panel = next(name for name, group in _PANELS.items() if key in group)
    names = *short, "--" + key.replace("_", "-")
    option = typer.Option(*names, metavar=metavar, help=help, rich_help_panel=panel)
    annotation = Annotated[kind | None, option]
    return inspect.Parameter(
        key, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )
