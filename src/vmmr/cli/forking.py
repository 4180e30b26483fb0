"""Spreading many photos over processes. A seventh of a photo's time needs Python's lock."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import chain
from typing import Any, TypeVar

from vmmr.threads import ahead, spans

Item = TypeVar("Item")
Result = TypeVar("Result")

_BATCH = 8
_work: Any = None  # in a worker


def forked(
    function: Callable[[Item], Result], items: Sequence[Item], workers: int
) -> Iterator[Result]:
    """`map` by copies of this process, which inherit the kernels that the first item loads."""
    yield function(items[0])
    context, rest = multiprocessing.get_context("fork"), items[1:]
    with ProcessPoolExecutor(workers, context, _start, (function,)) as pool:
        batches = (rest[span] for span in spans(len(rest), _BATCH))
        yield from chain.from_iterable(ahead(pool, _run, batches, 2 * workers))


def _start(function: Callable[[Any], Any]) -> None:
    """A worker leaves Ctrl-C to its parent, and ends with it however that ends."""
    global _work
    _work, parent = function, multiprocessing.parent_process()
    assert parent
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def follow() -> None:
        parent.join()
        os._exit(0)

    threading.Thread(target=follow, daemon=True).start()


def _run(batch: Sequence[Any]) -> list[Any]:
    return list(map(_work, batch))
