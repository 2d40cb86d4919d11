"""From a config file, `--set` and flags to checked settings, and back to a file."""

import difflib
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec
import yaml
from msgspec import inspect

from topiccli.config.embeddings import VectorsInMemory, names_a_path
from topiccli.config.settings import (
    ABOUT,
    ANNOTATIONS,
    SECTION_OF,
    SECTIONS,
    Config,
    Given,
    full_name,
    named,
)
from topiccli.config.small_files import MAX_CONFIG_BYTES, small_text
from topiccli.config.values import AUTO, names_a_language, number, plain, read_range
from topiccli.config.yaml_text import parse_yaml
from topiccli.errors import InputError

_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NO_NEAR_KEY = "docs/reference.md lists them."


def given_settings(config: str | os.PathLike[str] | None, overrides: Given) -> dict[str, Any]:
    """Return the settings of a config file, beaten by `overrides`. Defaults are not filled in."""
    given = {} if config is None else _read_file(Path(config))
    check_keys(overrides)
    return given | {key: _checked(key, value, named(key)) for key, value in overrides.items()}


def check_keys(keywords: Iterable[str]) -> None:
    """Refuse a Python keyword that is no setting."""
    for keyword in keywords:
        if keyword not in SECTION_OF:
            near = _nearest(keyword, SECTION_OF)
            hint = f"Did you mean '{near}'?" if near else _NO_NEAR_KEY
            raise InputError(f"There is no setting '{keyword}'. {hint}")


def refuse_unused(command: str, overrides: Given) -> None:
    """Refuse a setting that a command cannot use. A config file is exempt, as it serves all."""
    asked = Config().changed(given_settings(None, overrides))
    for key in overrides:
        if command not in ABOUT[key].commands and asked.differs(key):
            raise InputError(f"{named(key)} has no effect on `{command}`. Give it to `train`.")


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """Return `section.key=value` texts as overrides. A value in brackets or braces is YAML."""
    overrides: dict[str, Any] = {}
    for assignment in assignments:
        name, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise InputError(f"--set {assignment}: write it as section.key=value.")
        section, _, key = _spelled(name).rpartition(".")
        if SECTION_OF.get(key) != section:
            raise _unknown("--set", name)
        is_yaml = text in ("", "null") or (text[0] in "[{'\"" and not ABOUT[key].is_verbatim)
        overrides[key] = parse_yaml(text, f"--set {name}") if is_yaml else text
    return overrides


def parse_config(text: str, origin: str, base: Path | None = None) -> dict[str, Any]:
    """Return the settings in a config's text, with paths relative to `base` if it is given."""
    tree = parse_yaml(text, origin) or {}
    if not isinstance(tree, dict):
        raise InputError(f"{origin}: expected sections such as `model:`, each with its keys.")
    given: dict[str, Any] = {}
    for section, entries in tree.items():
        if _spelled(section) not in SECTIONS:
            raise _unknown(origin, section)
        if not isinstance(entries or {}, dict):
            raise InputError(f"{origin}: '{section}' must hold lines of the form `key: value`.")
        for name, value in (entries or {}).items():
            key = _spelled(name)
            if SECTION_OF.get(key) != _spelled(section):
                raise _unknown(origin, f"{section}.{name}")
            if key in given:
                raise InputError(f"{origin}: '{section}.{name}' is repeated. Keep one.")
            if ABOUT[key].takes_array and isinstance(value, list | dict):
                raise InputError(f"{origin}: '{section}.{name}' takes one name.")
            given[key] = _checked(key, value, f"{origin}: {full_name(key)}")
    return {key: anchored(key, value, base) for key, value in given.items()} if base else given


def dump_config(config: Config, sections: Iterable[str]) -> str:
    tree = {name: msgspec.to_builtins(getattr(config, name)) for name in sections}
    return yaml.safe_dump(tree, sort_keys=False, allow_unicode=True)


def anchored(key: str, value: Any, base: Path) -> Any:
    """Return a setting's value with its paths made absolute, starting from `base`."""

    def anchor(path: str) -> str:
        return str((base / Path(path).expanduser()).absolute())

    if not ABOUT[key].is_path or not value:
        return value
    if key == "embeddings" and not names_a_path(value, base):
        return value
    if isinstance(value, str):
        return anchor(value)
    return tuple(entry if names_a_language(entry) else anchor(entry) for entry in value)


def _read_file(path: Path) -> dict[str, Any]:
    return parse_config(small_text(path, str(path), MAX_CONFIG_BYTES), str(path), path.parent)


def _spelled(name: str) -> str:
    return re.sub("[- ]", "_", name.strip().lower())


def _nearest(name: str, known: Iterable[str]) -> str | None:
    near = difflib.get_close_matches(_spelled(name).rpartition(".")[2], known, n=1)
    return near[0] if near else None


def _unknown(origin: str, name: str) -> InputError:
    known = {key: full_name(key) for key in SECTION_OF} | {section: section for section in SECTIONS}
    near = _nearest(name, known)
    hint = f"Did you mean '{known[near]}'?" if near else _NO_NEAR_KEY
    return InputError(f"{origin}: unknown key '{name}'. {hint}")


def _checked(key: str, value: Any, name: str) -> Any:
    """Return a value as its setting's type. None is the default, and `name` opens an error."""
    about = ABOUT[key]
    if value is None:
        return Config().get(key)
    if about.takes_array and isinstance(value, VectorsInMemory):
        return value
    if about.takes_array and not isinstance(value, str | os.PathLike | int):
        return VectorsInMemory.of(value)
    if about.takes_auto and str(value).strip().lower() == "auto":
        return AUTO
    kind = inspect.type_info(ANNOTATIONS[key])
    try:
        if about.takes_auto and (span := read_range(plain(value))):
            return span if span.fewest < span.most else span.most
        typed = about.read(plain(value)) if about.read else _as_typed(kind, plain(value))
        return msgspec.convert(typed, ANNOTATIONS[key], strict=False)
    except (ValueError, msgspec.ValidationError) as error:
        if isinstance(kind, inspect.LiteralType):
            wanted = "Use one of " + ", ".join(map(str, kind.values))
        else:  # msgspec's message, without its marks and its place in the value
            wanted = re.sub(r"`| \| null|, got `\w+`| - at .*", "", str(error))
        if about.takes_auto:
            wanted += ". Give a number, a range or auto"
        raise InputError(f"{name} cannot be {value!r}. {wanted}.") from None


def _as_typed(kind: inspect.Type, value: Any) -> Any:
    """Accept the ways people write a value: any letter case, `yes`, one item for a list."""
    if isinstance(kind, inspect.UnionType):  # A setting's only union is with None.
        kind = kind.types[0]
    if isinstance(kind, inspect.VarTupleType):
        return value if isinstance(value, list) else [value]
    if not isinstance(value, str) or isinstance(kind, inspect.StrType):
        return value
    if isinstance(kind, inspect.BoolType):
        return _BOOLEANS.get(value.strip().lower(), value)
    if isinstance(kind, inspect.LiteralType):
        return value.strip().lower()
    return number(value)
