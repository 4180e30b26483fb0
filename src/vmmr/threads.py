"""Spreading work over threads without letting their number change the result."""

import math
import os
import queue
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def usable_cores() -> int:
    """Those that this process may run on, which in a container or a cluster job are not all."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_order(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """`map` on several threads, which run only a little ahead so that memory stays flat."""
    if threads == 1:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        yield from ahead(pool, function, items, 4 * threads)


def ahead(
    pool: Executor, function: Callable[[Item], Result], items: Iterable[Item], most: int
) -> Iterator[Result]:
    pending: deque[Future[Result]] = deque()
    for item in items:
        pending.append(pool.submit(function, item))
        if len(pending) > most:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def as_they_come(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """`in_order` for items that are waited for: no result waits for the items after it."""
    pending: queue.Queue[Future[Result] | BaseException | None] = queue.Queue(4 * threads)

    def feed() -> None:
        try:
            for item in items:
                pending.put(pool.submit(function, item))
            pending.put(None)
        except Exception as error:
            pending.put(error)

    with ThreadPoolExecutor(threads) as pool:
        threading.Thread(target=feed, daemon=True).start()
        while (following := pending.get()) is not None:
            if isinstance(following, BaseException):
                raise following
            yield following.result()


def spans(count: int, length: int) -> list[slice]:
    """Consecutive slices of at most `length` that cover `count` items."""
    return [slice(start, min(start + length, count)) for start in range(0, count, length)]


def evenly(count: int, most: int) -> slice:
    """The slice that takes at most `most` of `count` items, at equal steps from the first."""
    return slice(None, None, math.ceil(count / most) or 1)
