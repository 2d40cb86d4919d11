"""A pass over a corpus's counts, span by span, on threads or on a cluster's workers."""

import pickle
import uuid
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Protocol, TypeVar

from topiccli.corpus.counts import Counts
from topiccli.engines.engine import Workers
from topiccli.engines.exchange import StoredShard, even_groups, stored_shards
from topiccli.runtime.threads import thread_map

_SPANS_A_THREAD = 4
"""Threads take so many spans each at a time, which bounds the pages and results in memory."""


class HasRows(Protocol):
    @property
    def rows(self) -> slice: ...


Span = TypeVar("Span", bound=HasRows)
Result = TypeVar("Result")


def map_spans(
    function: Callable[[Counts, Span], Result],
    counts: Counts,
    spans: Sequence[Span],
    workers: Workers,
) -> Iterator[Result]:
    """Yield `function` of each span's counts and the span, in order.

    Workers read the function from a file, once for each slot, so it may carry a model.
    """
    if remote := workers.remote:
        shards = stored_shards(
            remote, counts, [(each.rows.start, each.rows.stop) for each in spans]
        )
        groups = even_groups([1] * len(spans), remote.cluster.slots())
        tasks = ([(shards[number], spans[number]) for number in group] for group in groups)
        path = remote.scratch.absolute() / f"function-{uuid.uuid4().hex}"
        path.write_bytes(pickle.dumps(function))
        for results in remote.cluster(partial(_map_on_worker, path), tasks):
            yield from results
        path.unlink()
        return

    def of_span(span: Span) -> Result:
        return function(counts.rows(span.rows.start, span.rows.stop), span)

    step = _SPANS_A_THREAD * workers.threads
    for first in range(0, len(spans), step):
        yield from thread_map(of_span, spans[first : first + step], workers.threads)
        counts.release()


def _map_on_worker(path: Path, spans: list[tuple[StoredShard, HasRows]]) -> list[Any]:
    function = pickle.loads(path.read_bytes())
    return [function(shard.read(), span) for shard, span in spans]
