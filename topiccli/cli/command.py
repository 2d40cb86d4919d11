"""What every command does first: warn of a repeated flag, expand wildcards, guard its output."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from typer.core import TyperCommand, TyperGroup

from topiccli.cli.display import say
from topiccli.cli.flags import overrides
from topiccli.cli.streams import is_standard_output
from topiccli.runtime.wildcards import expanded
from topiccli.storage import privacy


def _without_type(option: Any) -> Any:
    """Return the help option with no metavar. Typer would show `--help` as taking a value."""
    if option is not None:
        option.metavar = ""
    return option


class RootCommand(TyperGroup):
    def get_help_option(self, ctx: Any) -> Any:
        return _without_type(super().get_help_option(ctx))


class Command(TyperCommand):
    def get_help_option(self, ctx: Any) -> Any:
        return _without_type(super().get_help_option(ctx))

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        rest = super().parse_args(ctx, list(args))
        if not ctx.params.get("quiet"):
            for flag, values in self._repeated_flags(ctx, args):
                shown = " and ".join(map(repr, values))
                say(f"Warning: {flag} is given {shown}. The last one stands.")
        return rest

    def invoke(self, ctx: Any) -> Any:
        if ctx.params.get("inputs"):
            ctx.params["inputs"] = expanded(ctx.params["inputs"])
        output = next((each for each in self.params if each.name == "output"), None)
        if output and output.metavar == "FILE" and not is_standard_output(ctx.params["output"]):
            from topiccli.storage.guard import guard_output

            guard_output(Path(ctx.params["output"]), self._reads(ctx))
        with privacy.tracking():
            return super().invoke(ctx)

    def _repeated_flags(self, ctx: Any, args: list[str]) -> Iterator[tuple[str, list[str]]]:
        """Yield each flag that takes one value and was given several, with those values."""
        options: list[Any] = [each for each in self.params if each.param_type_name == "option"]
        single = [each for each in options if not each.multiple and not each.is_flag]
        # The parser keeps every value only of an option that may be repeated.
        for each in single:
            each.multiple = True
        given, _, _ = self.make_parser(ctx).parse_args(list(args))
        for each in single:
            each.multiple = False
        for each in single:
            values = given.get(each.name)
            if isinstance(values, list) and len(set(values)) > 1:
                yield max(each.opts, key=len), values

    def _reads(self, ctx: Any) -> Iterator[str]:
        """Yield every argument, and every file that a setting names."""
        for each in self.params:
            if each.param_type_name == "argument":
                value = ctx.params[each.name]
                yield from value if isinstance(value, list | tuple) else [value]
        yield ctx.params.get("metadata") or ""
        yield ctx.params.get("embeddings") or ""
        if "assignments" in ctx.params:
            from topiccli.config.loading import given_settings
            from topiccli.config.settings import FILE_KEYS, SECTION_OF

            config = ctx.params["config"]
            flags = {key: value for key, value in ctx.params.items() if key in SECTION_OF}
            given = given_settings(config, overrides(flags, ctx.params["assignments"]))
            yield config
            yield from given.get("stopwords", ())
            yield from (given.get(key, "") for key in FILE_KEYS)
