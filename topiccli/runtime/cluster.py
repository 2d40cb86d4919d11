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
from topiccli.runtime.extras import from_extra, shaping_libraries
from topiccli.version import __version__

PATIENCE_SECONDS = 5
"""How long a scheduler may take to answer, and to show a first worker."""
WORKERLESS_SECONDS = 300
"""How long a run waits for a cluster that has lost every worker."""


class Cluster:
    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address

    def slots(self) -> int:
        with self._watched():
            return max(1, sum(self._client.nthreads().values()))

    def __call__(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        """Results in order. Only a few tasks a slot are out at once, which bounds our memory."""
        pending: deque[Any] = deque()
        most, task = 3 * self.slots(), partial(_attempt, _versions(), function)
        for item in items:
            with self._watched():
                pending.append(self._client.submit(task, _Opaque(item), pure=False))
            if len(pending) >= most:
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
        """Errors of tasks come back as values, so any raised here is the cluster's."""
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

    cluster: Cluster
    store: Path  # holds the counts
    scratch: Path


class _Opaque:
    """Dask would search a list or tuple for tasks and futures, and rebuild it."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _attempt(
    ours: dict[str, str], function: Callable[[Any], Any], item: _Opaque
) -> tuple[Any, Any]:
    try:
        _check_versions("A worker", _versions(), ours)  # It may have joined since the check.
        return function(item.value), None
    except Exception as error:
        return None, error


@contextmanager
def connect(address: str, paths: list[Path]) -> Iterator[Cluster]:
    """Join the cluster, once every worker is known to run our versions and to see `paths`."""
    dask = from_extra("distributed", "cluster", "--scheduler")
    with ExitStack() as stack:
        # Dask logs tracebacks of the failures that are reported here in one message.
        for logger in map(logging.getLogger, ("distributed", "tornado", "asyncio")):
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL + 1)
        client = _client(dask, address)
        stack.callback(_close, client)
        cluster = Cluster(client, address)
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
            _check_versions(f"The worker at {worker}", _base(report), _base(known["client"]))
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
        raise InputError(f"--scheduler {address}: {error}. Write it as tcp://HOST:PORT.") from None
    except OSError:
        raise RunError(
            f"No Dask scheduler answers at {address}. Is `dask scheduler` running?"
        ) from None


def _close(client: Any) -> None:
    with suppress(Exception):
        client.close(timeout=PATIENCE_SECONDS)


def _base(report: dict[str, Any]) -> dict[str, str]:
    packages = report["packages"]
    python = ".".join(packages["python"].split(".")[:2])
    return {"Python": python, "dask": packages["dask"], "distributed": packages["distributed"]}


def _versions() -> dict[str, str]:
    return {"topiccli": __version__, **shaping_libraries()}


def _inspector() -> Callable[[list[str]], tuple[dict[str, str], list[str]]]:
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
    """An extra that only one side has is no fault until a task needs it."""
    for name, version in ours.items():
        if theirs.get(name, version) != version:
            has = f"no {name}" if theirs[name] == "missing" else f"{name} {theirs[name]}"
            raise InputError(f"{worker} has {has}. Install {version} there.")
