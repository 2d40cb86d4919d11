"""The Typer app, and the one place where errors become exit codes."""

import gc
import os
import signal
import sys
import time
from importlib import import_module
from typing import Annotated, NoReturn

import typer

from topiccli.cli.command import Command, RootCommand
from topiccli.cli.display import say
from topiccli.cli.streams import open_standard_streams
from topiccli.errors import BusyError, InputError, RejectedError, Terminated, TopiccliError
from topiccli.messages import command_line
from topiccli.runtime.system import STOP_SIGNALS, as_typed
from topiccli.storage.files import committed
from topiccli.version import __version__

PANELS = {
    "Commands": ("prepare", "train", "infer", "topics"),
    "Judge and share": (
        "search",
        "evaluate",
        "sweep",
        "edit",
        "effects",
        "plot",
        "report",
        "export",
        "compare",
        "alerts",
        "verify",
    ),
}
EXIT_CODES = {InputError: 2, RejectedError: 3, BusyError: 75}
_GRACE_SECONDS = 1.0
_late_signals: list[float] = []  # when each signal came, once the result was going into place


def _print_version(asked: bool) -> None:
    if asked:
        print(f"topiccli {__version__}", flush=True)
        raise typer.Exit


def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, metavar="", help="Show the release."),
    ] = False,
) -> None:
    """Find the topics in a collection of text."""


def make_app(first_argument: str = "") -> typer.Typer:
    """Return the app. It has just one command if the argument names one, which starts faster."""
    app = typer.Typer(
        cls=RootCommand,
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
            name, cls=Command, rich_help_panel=panels[name], epilog=f"Example: {module.EXAMPLE}"
        )
        register(getattr(module, name))
    return app


def run(arguments: list[str]) -> int:
    """Run one command line and return its exit code."""
    try:
        with command_line():
            app = make_app(arguments[0] if arguments else "")
            app(arguments, prog_name="topiccli")
    except SystemExit as stop:
        if isinstance(stop.__context__, BrokenPipeError):
            return _failed(stop.__context__)
        return 143 if _was_terminated(stop) else int(stop.code or 0)
    except KeyboardInterrupt as stop:
        return 143 if _was_terminated(stop) else 130
    except TopiccliError as error:
        say(f"Error: {error}")
        return next((code for kind, code in EXIT_CODES.items() if isinstance(error, kind)), 1)
    except MemoryError:
        say("Error: out of memory. Use fewer topics or words, or -a lda-online.")
        return 1
    except OSError as error:
        return _failed(error)
    return 0


def _failed(error: OSError) -> int:
    """Report an error of the system, and return the exit code."""
    if isinstance(error, BrokenPipeError) and error.filename:  # The output's reader has had enough.
        return 0
    where = f"{error.filename}: " if error.filename else ""
    say(f"Error: {where}{error.strerror or error}.")
    return 1


def _was_terminated(error: BaseException | None) -> bool:
    """Return whether SIGTERM was among the causes. Typer turns every interrupt into exit 130."""
    while error is not None and not isinstance(error, Terminated):
        error = error.__context__
    return error is not None


def _interrupt(number: int, _: object) -> None:
    """Stop the run, unless its result is going into place. Then only a user who insists can."""
    if not committed.is_set():
        raise KeyboardInterrupt if number == signal.SIGINT else Terminated
    _late_signals.append(time.monotonic())
    if _late_signals[-1] - _late_signals[0] > _GRACE_SECONDS:
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)


def main() -> NoReturn:
    open_standard_streams()
    for number in STOP_SIGNALS:
        if number != signal.SIGINT or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _interrupt)
    # No command multiplies large matrices, and an idle BLAS pool spins against our own threads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Searching the libraries' objects for cycles, as they load and at exit, slows a short command.
    gc.set_threshold(500_000)
    code = run([as_typed(argument) for argument in sys.argv[1:]])
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Python's last flush must have no error to print.
    gc.freeze()
    sys.exit(code)
