"""The source of `topiccli/api/keywords.py`, which `make_reference.py` writes.

Editors read a signature from source text, so this one cannot be built when the package loads.
"""

import json
import textwrap
from pathlib import Path

from msgspec import inspect

from topiccli.config.settings import ABOUT, ANNOTATIONS, Config

KEYWORDS = Path(__file__).parent.parent / "topiccli/api/keywords.py"
POSITIONAL = "topics"
SOURCE = '''\
"""The constructor of `TopicModel`. Generated from the settings by docs/make_reference.py."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Literal

from numpy.typing import ArrayLike

from topiccli.api.parameters import Parameters, keeps_given

File = str | PathLike[str]


class Keywords(Parameters):
    @keeps_given
    def __init__(
        self,
{parameters}
        config: File | None = None,
        threads: int | None = None,
    ) -> None:
        """Take any setting. One that is left out may come from `config` or an earlier model.

        Args:
{meanings}
            config: A YAML file of settings, which the keywords beat.
            threads: Default: the cores that this process may use.
        """
'''
SCALARS = {inspect.BoolType: "bool", inspect.IntType: "int", inspect.FloatType: "float"}


def annotation(kind: inspect.Type, is_path: bool) -> str:
    """Return the type that a keyword accepts, which is wider than the one it is stored as."""
    if isinstance(kind, inspect.UnionType):
        return f"{annotation(kind.types[0], is_path)} | None"
    if isinstance(kind, inspect.VarTupleType):
        item = annotation(kind.item_type, is_path)
        return f"{item} | Sequence[{item}]"
    if isinstance(kind, inspect.DictType):
        return f"Mapping[str, {annotation(kind.value_type, is_path)}] | None"
    if isinstance(kind, inspect.LiteralType):
        return f"Literal[{', '.join(map(json.dumps, kind.values))}]"
    return SCALARS.get(type(kind), "File" if is_path else "str")


def parameter(key: str) -> str:
    kind = annotation(inspect.type_info(ANNOTATIONS[key]), ABOUT[key].is_path)
    if ABOUT[key].takes_auto:
        kind += " | str | range | tuple[int, int]"
    if ABOUT[key].takes_array:
        kind = f"ArrayLike | {kind}"
    default = Config().get(key)
    shown = "None" if default == {} else repr(default).replace("'", '"')
    return f"        {key}: {kind} = {shown},"


def meaning(key: str) -> str:
    about = ABOUT[key]
    text = f"{key}: {about.help}"
    if about.needs_files:
        text += " Only for files, which `train` reads."
    if about.algorithms:
        text += f" Only for {', '.join(about.algorithms)}."
    return textwrap.fill(text, 100, initial_indent=" " * 12, subsequent_indent=" " * 16)


def keywords() -> str:
    others = [key for key in ABOUT if key != POSITIONAL]
    parameters = [parameter(POSITIONAL), "        *,", *map(parameter, others)]
    meanings = map(meaning, [POSITIONAL, *others])
    return SOURCE.format(parameters="\n".join(parameters), meanings="\n".join(meanings))
