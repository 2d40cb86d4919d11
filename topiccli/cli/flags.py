"""The flags of the settings, made from their fields. A flag that is not given is None."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from typing import Annotated, Any, TypeVar, get_args

import typer

from topiccli.config.settings import ABOUT, ANNOTATIONS, Config, keys_where
from topiccli.errors import InputError

Function = TypeVar("Function", bound=Callable[..., None])
_OFF = "no_"


def takes_settings(command: Function) -> Function:
    """Give a command the flag of each setting that names it. They arrive in its `**flags`."""
    *own, _ = inspect.signature(command).parameters.values()
    keys = keys_where(lambda about: command.__name__ in about.commands)
    added = [parameter for key in keys for parameter in _parameters(key)]
    command.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
    return command


def overrides(flags: Mapping[str, Any], assignments: list[str] | None = None) -> dict[str, Any]:
    """Return the values of `--set`, beaten by the flags that were given."""
    from topiccli.config.loading import parse_assignments

    given = {}
    for name, value in flags.items():
        if value in (None, (), []):
            continue
        key = name if name in ABOUT else name.removeprefix(_OFF)
        if key in given:
            raise InputError(f"Give {flag_of(key)} or {flag_of(_OFF + key)}, not both.")
        given[key] = value if key == name else False
    return parse_assignments(assignments or ()) | given


def flag_of(key: str) -> str:
    return "--" + key.replace("_", "-")


def is_switch(key: str) -> bool:
    """Return whether a setting's flag takes no value."""
    return get_args(ANNOTATIONS[key])[0] in (bool, bool | None)


def _parameters(key: str) -> Iterator[inspect.Parameter]:
    """Yield a setting's flag. A switch has two, and help shows the one that changes the default."""
    about, default = ABOUT[key], Config().get(key)
    help = about.help.replace("`", "")
    if is_switch(key):
        yield _parameter(key, key, bool, help, is_shown=not default)
        yield _parameter(
            key, _OFF + key, bool, f"Do not {help[0].lower()}{help[1:]}", bool(default)
        )
        return
    if default not in (None, (), {}):
        help += f" Default: {', '.join(default) if isinstance(default, tuple) else default}."
    if about.is_repeatable:
        yield _parameter(key, key, list[str], help + " Repeatable.")
    else:
        yield _parameter(key, key, str, help)


def _parameter(
    key: str, name: str, kind: Any, help: str, is_shown: bool = True
) -> inspect.Parameter:
    about = ABOUT[key]
    short_flags = [about.short_flag] if about.short_flag else []
    option = typer.Option(
        *short_flags,
        flag_of(name),
        metavar=about.metavar,
        help=help,
        rich_help_panel=about.panel,
        hidden=not (is_shown and about.is_in_help),
    )
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=None,
        annotation=Annotated[kind | None, option],
    )
