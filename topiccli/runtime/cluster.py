"""An existing Dask cluster as a `map`. Scheduling, retries and transport are Dask's."""

import logging
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from topiccli.errors import InputError, RunError
from topiccli.messages import command_line, on_command_line, option
from topiccli.runtime.extras import from_extra, shaping_libraries
from topiccli.version import __version__

PATIENCE_SECONDS = 5
"""How long a scheduler may take to answer, and to show a first worker."""
WORKERLESS_SECONDS = 300
"""How long a run waits for a cluster that has lost every worker."""


class DaskCluster:
    """A connection to a scheduler, which is called as `map` is. Get one from `connect`."""

    def __init__(self, client: Any, address: str) -> None:
        self._client = client
        self._address = address

    def slots(self) -> int:
        """Return how many tasks the workers can run at once."""
        with self._watched():
            return max(1, sum(self._client.nthreads().values()))

    def __call__(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        """Yield the results in order. Only a few tasks a slot are out at once, to bound memory."""
        pending: deque[Any] = deque()
        most_pending = 3 * self.slots()
        task = partial(_attempt, _versions(), on_command_line(), function)
        for item in items:
            with self._watched():
                pending.append(self._client.submit(task, _Opaque(item), pure=False))
            if len(pending) >= most_pending:
                yield self._result(pending.popleft())
        while pending:
            yield self._result(pending.popleft())

    def _result(self, future: Any) -> Any:
        with self._watched():
            while not future.done():
                with suppress(TimeoutError):
                    future.exception(timeout=PATIENCE_SECONDS)
                if not future.done():
                    self._client.wait_for_workers(1, timeout=WORKERLESS_SECONDS)
            result, error = future.result()
        if error is not None:
            raise error
        return result

    @contextmanager
    def _watched(self) -> Iterator[None]:
        """Report any error as the cluster's. Those of tasks come back as values."""
        try:
            yield
        except (Exception, CancelledError) as error:
            cause = str(error).partition("\n")[0].rstrip(".") or type(error).__name__
            raise RunError(
                f"The cluster at {self._address} failed: {cause}. The output is unchanged;"
                " run the same command again."
            ) from None


class Remote(NamedTuple):
    """A cluster, and the folders that its workers see."""

    cluster: DaskCluster
    store: Path  # holds the counts
    scratch: Path


class _Opaque:
    """A task's argument, hidden from Dask, which would search a list or tuple and rebuild it."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _attempt(
    ours: dict[str, str], is_command_line: bool, function: Callable[[Any], Any], item: _Opaque
) -> tuple[Any, Exception | None]:
    """Run a task on a worker, and return its result and its error."""
    try:
        _check_versions("A worker", _versions(), ours)  # It may have joined since the check.
        with command_line(is_command_line):
            return function(item.value), None
    except Exception as error:
        return None, error


@contextmanager
def connect(address: str, paths: list[Path]) -> Iterator[DaskCluster]:
    """Join the cluster, once every worker is known to run our versions and to see `paths`."""
    dask = from_extra("distributed", "cluster", option("scheduler"))
    with ExitStack() as stack:
        # Dask logs tracebacks of the failures that are reported here in one message.
        for logger in map(logging.getLogger, ("distributed", "tornado", "asyncio")):
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL + 1)
        client = _client(dask, address)
        stack.callback(_close, client)
        cluster = DaskCluster(client, address)
        try:
            client.wait_for_workers(1, timeout=PATIENCE_SECONDS)
        except TimeoutError:
            raise RunError(
                f"The cluster at {address} has no workers. Start `dask worker`."
            ) from None
        # Dask's own report comes first, since code cannot travel between two Pythons.
        with cluster._watched():
            known = client.get_versions()
        for worker, report in sorted(known["workers"].items()):
            _check_versions(
                f"The worker at {worker}", _dask_versions(report), _dask_versions(known["client"])
            )
        with cluster._watched():
            reports = client.run(_inspector(), [str(path) for path in paths if path.exists()])
        for worker, (versions, unseen) in sorted(reports.items()):
            _check_versions(f"The worker at {worker}", versions, _versions())
            if unseen:
                raise InputError(
                    f"The worker at {worker} cannot see {unseen[0]}. Input and output must be on"
                    " a file system that every worker has at the same path."
                )
        yield cluster


def _client(dask: Any, address: str) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):  # of versions, which `connect` checks
            return dask.Client(address, timeout=PATIENCE_SECONDS, set_as_default=False)
    except ValueError as error:
        raise InputError(
            f"{option('scheduler', address)}: {error}. Write it as tcp://HOST:PORT."
        ) from None
    except OSError:
        raise RunError(
            f"No Dask scheduler answers at {address}. Is `dask scheduler` running?"
        ) from None


def _close(client: Any) -> None:
    with suppress(Exception):
        client.close(timeout=PATIENCE_SECONDS)


def _dask_versions(report: dict[str, Any]) -> dict[str, str]:
    packages = report["packages"]
    python = ".".join(packages["python"].split(".")[:2])
    return {"Python": python, "dask": packages["dask"], "distributed": packages["distributed"]}


def _versions() -> dict[str, str]:
    return {"topiccli": __version__, **shaping_libraries()}


def _inspector() -> Callable[[list[str]], tuple[dict[str, str], list[str]]]:
    """Return a function that gives a worker's versions, and the paths that it cannot see."""
    module = __name__

    def inspect(paths: list[str]) -> tuple[dict[str, str], list[str]]:
        # A local function travels as code, so it also runs where topiccli is not installed.
        from importlib import import_module
        from pathlib import Path

        try:
            release = import_module("topiccli").__version__
        except ImportError:
            release = "missing"
        try:
            versions = import_module(module)._versions()
        except (ImportError, AttributeError):
            versions = {"topiccli": release}
        return versions, [path for path in paths if not Path(path).exists()]

    return inspect


def _check_versions(worker: str, theirs: dict[str, str], ours: dict[str, str]) -> None:
    """Refuse a worker with other versions. An extra that only one side has is no fault."""
    for name, version in ours.items():
        if theirs.get(name, version) != version:
            has = f"no {name}" if theirs[name] == "missing" else f"{name} {theirs[name]}"
            raise InputError(f"{worker} has {has}. Install {version} there.")
