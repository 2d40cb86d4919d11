"""What every command does before its work: refuse a repeated flag, and guard its output."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from typer.core import TyperCommand, TyperGroup

from topiccli.cli.display import say
from topiccli.cli.flags import DOCUMENTS, MODEL, READING, WORDS, overrides
from topiccli.cli.streams import is_standard_output
from topiccli.errors import InputError

_OVERRIDABLE = {*READING, *DOCUMENTS, *WORDS, *MODEL, "threads", "format", "top"} - {
    "metadata",
    "user_words",
}
"""Scripts put their defaults first and override them. Of other flags, a user would expect both."""


def _without_type(option: Any) -> Any:
    """Typer would show `--help` as taking a value."""
    if option is not None:
        option.metavar = ""
    return option


class Group(TyperGroup):
    def get_help_option(self, ctx: Any) -> Any:
        return _without_type(super().get_help_option(ctx))


class Command(TyperCommand):
    def get_help_option(self, ctx: Any) -> Any:
        return _without_type(super().get_help_option(ctx))

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        rest = super().parse_args(ctx, list(args))
        options: list[Any] = [each for each in self.params if each.param_type_name == "option"]
        single = [each for each in options if not each.multiple and not each.is_flag]
        for each in single:
            each.multiple = True
        given = self.make_parser(ctx).parse_args(args)[0]
        for each in single:
            each.multiple, values = False, given.get(each.name)
            if isinstance(values, list) and len(set(values)) > 1:
                flag, shown = max(each.opts, key=len), " and ".join(map(repr, values))
                if each.name not in _OVERRIDABLE:
                    raise InputError(f"{flag} takes one value, but is given {shown}. Keep one.")
                if not ctx.params.get("quiet"):
                    say(f"Warning: {flag} is given {shown}. The last one stands.")
        return rest

    def invoke(self, ctx: Any) -> Any:
        output = next((each for each in self.params if each.name == "output"), None)
        if output and output.metavar == "FILE" and not is_standard_output(ctx.params["output"]):
            from topiccli.storage.guard import guard_output

            guard_output(Path(ctx.params["output"]), self._reads(ctx))
        return super().invoke(ctx)

    def _reads(self, ctx: Any) -> Iterator[str]:
        """Every argument, and every file that a setting names."""
        for each in self.params:
            value = ctx.params[each.name]
            if each.param_type_name == "argument":
                yield from value if isinstance(value, list | tuple) else [value]
        yield ctx.params.get("metadata") or ""
        if "assignments" in ctx.params:
            from topiccli.config.loading import given_settings
            from topiccli.config.settings import FILE_KEYS, SECTION_OF

            flags = {key: value for key, value in ctx.params.items() if key in SECTION_OF}
            given = given_settings(
                ctx.params["config"], overrides(flags, ctx.params["assignments"])
            )
            yield from (ctx.params["config"], *given.get("stopwords", ()))
            yield from (given.get(key, "") for key in FILE_KEYS)
