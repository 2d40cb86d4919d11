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

from topiccli.config.languages import PARTS_OF_SPEECH, language_code, part_of_speech
from topiccli.config.settings import AUTO, FILE_KEYS, SECTION_OF, SECTIONS, Config, Given, full_name
from topiccli.config.small_files import MAX_CONFIG_BYTES, small_text
from topiccli.config.yaml_text import parse_yaml
from topiccli.errors import InputError

_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def given_settings(config: str | os.PathLike[str] | None, overrides: Given) -> dict[str, Any]:
    """The settings of a config file, beaten by `overrides`. Defaults are not filled in."""
    given = {} if config is None else _read_file(Path(config))
    check_keys(overrides)
    return given | {key: _checked(key, value, "") for key, value in overrides.items()}


def check_keys(keys: Iterable[str]) -> None:
    for key in keys:
        if key not in SECTION_OF:
            raise _unknown("settings", key)


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """`section.key=value` texts as overrides. A value in brackets or braces is read as YAML."""
    overrides: dict[str, Any] = {}
    for assignment in assignments:
        name, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise InputError(f"--set {assignment}: write it as section.key=value.")
        section, _, key = _spelled(name).rpartition(".")
        if SECTION_OF.get(key) != section:
            raise _unknown("--set", name)
        is_yaml = text in ("", "null") or (text[0] in "[{'\"" and key != "pattern")
        overrides[key] = parse_yaml(text, f"--set {name}") if is_yaml else text
    return overrides


def parse_config(text: str, origin: str, base: Path | None = None) -> dict[str, Any]:
    """The settings in a config's text, with paths taken relative to `base` if it is given."""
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
            given[key] = _checked(key, value, f"{origin}: ")
    return {key: anchored(key, value, base) for key, value in given.items()} if base else given


def dump_config(config: Config, sections: Iterable[str]) -> str:
    tree = {name: msgspec.to_builtins(getattr(config, name)) for name in sections}
    return yaml.safe_dump(tree, sort_keys=False, allow_unicode=True)


def names_a_language(entry: str) -> bool:
    """Whether an entry of `stopwords` is a language code or `none`, and so not a file."""
    return re.fullmatch("[a-z]{2}|none", entry.lower()) is not None


def _read_file(path: Path) -> dict[str, Any]:
    return parse_config(small_text(path, str(path), MAX_CONFIG_BYTES), str(path), path.parent)


def _spelled(name: str) -> str:
    return re.sub("[- ]", "_", name.strip().lower())


def _unknown(origin: str, name: str) -> InputError:
    known = {key: full_name(key) for key in SECTION_OF} | {section: section for section in SECTIONS}
    near = difflib.get_close_matches(_spelled(name).rpartition(".")[2], known, n=1)
    hint = f"Did you mean '{known[near[0]]}'?" if near else "docs/reference.md lists the keys."
    return InputError(f"{origin}: unknown key '{name}'. {hint}")


def _checked(key: str, value: Any, origin: str) -> Any:
    if value is None:
        return Config().get(key)
    if key == "topics" and str(value).strip().lower() == "auto":
        return AUTO
    annotation = SECTIONS[SECTION_OF[key]].__annotations__[key]
    kind = inspect.type_info(annotation)
    kind = kind.type if isinstance(kind, inspect.Metadata) else kind
    try:
        return msgspec.convert(_as_typed(key, kind, value), annotation, strict=False)
    except msgspec.ValidationError as error:
        if isinstance(kind, inspect.LiteralType):
            wanted = "Use one of " + ", ".join(map(str, kind.values))
        else:
            wanted = re.sub(r"`| \| null|, got `\w+`| - at .*", "", str(error))
            wanted += ", or auto" * (key == "topics")
        raise InputError(f"{origin}{full_name(key)} cannot be {value!r}. {wanted}.") from None


def _as_typed(key: str, kind: inspect.Type, value: Any) -> Any:
    """Accept the ways people write a value: any letter case, `yes`, one item for a list."""
    value = _plain(value)
    if isinstance(kind, inspect.VarTupleType):
        items = value if isinstance(value, list) else [value]
        if len(items) == 1 and (
            key == "alpha" or (key == "extra_stopwords" and items is not value)
        ):
            items = _listed(items[0])
        if key == "pos":
            return _parts_of_speech([part for item in items for part in _listed(item)])
        if key == "columns" and len(items) == 1 and isinstance(items[0], str):
            items = [name.strip() for name in items[0].split(",")]
        return [_number(item) for item in items] if key == "alpha" else items
    if isinstance(kind, inspect.DictType) and isinstance(value, dict):
        return {label: _listed(words) for label, words in value.items()}
    if not isinstance(value, str):
        return value
    if key == "language":
        return language_code(value) or None
    if isinstance(kind, inspect.BoolType):
        return _BOOLEANS.get(value.strip().lower(), value)
    if isinstance(kind, inspect.LiteralType):
        return value.strip().lower()
    kinds = kind.types if isinstance(kind, inspect.UnionType) else (kind,)
    return value if isinstance(kinds[0], inspect.StrType) else _number(value)


def _parts_of_speech(names: list[Any]) -> list[str]:
    parts = {part_of_speech(str(name)) for name in names}
    if unknown := sorted(parts - {*PARTS_OF_SPEECH}):
        known = ", ".join(PARTS_OF_SPEECH)
        raise InputError(f"tokens.pos cannot hold '{unknown[0]}'. Use some of {known}.")
    return [part for part in PARTS_OF_SPEECH if part in parts]


def _plain(value: Any) -> Any:
    """Paths, tuples and NumPy values from Python callers as built-in types."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _listed(value: Any) -> Any:
    if isinstance(value, str):
        return re.findall(r"[^\s,，、;]+", value)
    return value if isinstance(value, list | tuple) else [value]


def _number(value: Any) -> Any:
    """Python reads `.5`, `+2` and `100_000`, which msgspec does not."""
    if isinstance(value, str):
        for read in (int, float):
            try:
                return read(value)
            except ValueError:
                continue
    return value


def anchored(key: str, value: Any, base: Path) -> Any:
    def anchor(path: str) -> str:
        return str((base / Path(path).expanduser()).absolute())

    if key == "stopwords":
        return tuple(entry if names_a_language(entry) else anchor(entry) for entry in value)
    return anchor(value) if key in FILE_KEYS and value else value
