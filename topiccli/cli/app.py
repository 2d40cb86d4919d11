"""The Typer app, and the one place where errors become exit codes."""

import gc
import io
import os
import signal
import sys
from importlib import import_module
from typing import Annotated, NoReturn

import typer

from topiccli import __version__
from topiccli.cli.display import say
from topiccli.errors import BusyError, InputError, RejectedError, Terminated, TopiccliError

PANELS = {
    "Commands": ("prepare", "train", "infer", "topics"),
    "Judge and share": ("evaluate", "sweep", "report", "export", "compare", "verify"),
}
EXIT_CODES = {InputError: 2, RejectedError: 3, BusyError: 75}


def _print_version(asked: bool) -> None:
    if asked:
        print(f"topiccli {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, metavar="", help="Show the release."),
    ] = False,
) -> None:
    """Find the topics in a collection of text."""


def make_app(first_argument: str = "") -> typer.Typer:
    """With just one command, if the argument names one: Typer takes its time over each."""
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
        epilog="Example: topiccli train articles/ -k 20 -o model",
    )
    app.callback()(_root)
    panels = {name: panel for panel, names in PANELS.items() for name in names}
    for name in [first_argument] if first_argument in panels else panels:
        module = import_module(f"topiccli.cli.{name}")
        register = app.command(
            name, rich_help_panel=panels[name], epilog=f"Example: {module.EXAMPLE}"
        )
        register(getattr(module, name))
    return app


def run(arguments: list[str]) -> int:
    """Run one command line and give its exit code."""
    try:
        try:
            make_app(*arguments[:1])(arguments, prog_name="topiccli")
        finally:
            sys.stdout.flush()
    except SystemExit as stop:
        if isinstance(stop.__context__, BrokenPipeError):
            return _drop_output(0)
        return 143 if _was_terminated(stop) else int(stop.code or 0)
    except BrokenPipeError:
        return _drop_output(0)
    except KeyboardInterrupt as stop:
        return 143 if _was_terminated(stop) else 130
    except TopiccliError as error:
        say(f"Error: {error}")
        return next((code for kind, code in EXIT_CODES.items() if isinstance(error, kind)), 1)
    except MemoryError:
        say("Error: out of memory. Use fewer topics or words, or -a lda-online.")
        return 1
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        say(f"Error: {where}{error.strerror or error}.")
        return 1
    return 0


def _was_terminated(error: BaseException | None) -> bool:
    """Typer turns every interrupt into exit 130; the chain of causes still tells which it was."""
    while error is not None and not isinstance(error, Terminated):
        error = error.__context__
    return error is not None


def _drop_output(code: int) -> int:
    """Point standard output at nothing, so that Python's last flush has no error to print."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    return code


def _terminate(*_: object) -> NoReturn:
    raise Terminated


def main() -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    signal.signal(signal.SIGTERM, _terminate)
    # No command multiplies large matrices, and an idle BLAS pool spins against our own threads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Searching the libraries' objects for cycles, as they load and at exit, slows a short command.
    gc.set_threshold(100_000)
    code = _drop_output(run(sys.argv[1:]))
    gc.freeze()
    sys.exit(code)
