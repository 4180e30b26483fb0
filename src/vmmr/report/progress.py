"""Telling the user, on standard error, how long work is getting on."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager

_PATIENCE = 1.0  # seconds before anything is shown
_LINE_EVERY = 10.0  # seconds, where the output is no terminal
_NAMED = 10


@contextmanager
def progress_bar(task: str, *, animate: bool = True) -> Iterator[Callable[[int, int], None]]:
    """A function to call with how much is done, and of how much."""
    due = time.monotonic() + _PATIENCE
    bar = None

    def update(done: int, total: int) -> None:
        nonlocal bar, due
        if time.monotonic() < due:
            return
        if not (animate and sys.stderr.isatty()):
            print(f"{task}: {done} of {total}", file=sys.stderr)
            due = time.monotonic() + _LINE_EVERY
            return
        if bar is None:
            from rich.console import Console
            from rich.progress import Progress

            display = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            bar = stack.enter_context(display)
            bar.add_task(task)
        bar.update(bar.task_ids[0], completed=done, total=total)

    with ExitStack() as stack:
        yield update


def warn_of_problems(problems: Sequence[tuple[str, str]]) -> None:
    for path, reason in problems[:_NAMED]:
        print(f"Left out {path}: {reason}", file=sys.stderr)
    if len(problems) > _NAMED:
        print(f"Left out {len(problems) - _NAMED} more rows.", file=sys.stderr)
