"""Spreading photos over processes, since a seventh of a photo's time needs Python's lock."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from itertools import chain
from typing import Any, Generic, TypeVar

from vmmr.threads import ahead, spans

Item = TypeVar("Item")
Result = TypeVar("Result")

_BATCH = 8
_inherited: Any = None  # in a worker


class Workers(Generic[Item, Result]):
    """Copies of this process as it is now, with its kernels loaded. Beyond Linux, threads."""

    def __init__(self, function: Callable[[Item], Result], count: int) -> None:
        self._count, self._pool = count, Executor()
        if sys.platform == "linux" and count > 1:
            context = multiprocessing.get_context("fork")
            self._pool, self._call = ProcessPoolExecutor(count, context, _start, (function,)), _work
            self._pool.submit(int).result()  # which forks them all
        else:
            self._pool, self._call = ThreadPoolExecutor(count), function  # type: ignore[assignment]

    def submit(self, item: Item) -> Future[Result]:
        return self._pool.submit(self._call, item)

    def map(self, items: Sequence[Item]) -> Iterator[Result]:
        """In order. The workers end with it."""
        batches, work = (items[s] for s in spans(len(items), _BATCH)), partial(_each, self._call)
        with self._pool:
            yield from chain.from_iterable(ahead(self._pool, work, batches, 2 * self._count))


def _start(function: Callable[[Any], Any]) -> None:
    """A worker leaves Ctrl-C to its parent, and ends with it however that ends."""
    global _inherited
    _inherited, parent = function, multiprocessing.parent_process()
    assert parent
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def follow() -> None:
        parent.join()
        os._exit(0)

    threading.Thread(target=follow, daemon=True).start()


def _work(item: Any) -> Any:
    return _inherited(item)


def _each(function: Callable[[Any], Any], batch: Sequence[Any]) -> list[Any]:
    return list(map(function, batch))
