"""Spreading a command's work over the cores, with its progress."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from vmmr.data.boxes import Box
from vmmr.data.rows import Dataset
from vmmr.data.scan import Scan, load_crops, scan
from vmmr.report.progress import progress_bar
from vmmr.threads import in_order, spans, usable_cores

Item = TypeVar("Item")
Result = TypeVar("Result")

_BATCH = 8


def checked(dataset: Dataset) -> Scan:
    with progress_bar("Checking the photos") as progress:
        return scan(dataset, None, threads=usable_cores(), progress=progress)


def in_batches(
    task: str, items: Sequence[Item], work: Callable[[Sequence[Item]], list[Result]]
) -> list[Result]:
    """`work` on a few items at a time, in order."""
    results: list[Result] = []
    batches = (items[span] for span in spans(len(items), _BATCH))
    with progress_bar(task) as progress:
        for batch in in_order(work, batches, usable_cores()):
            results += batch
            progress(len(results), len(items))
    return results


def on_crops(
    task: str, sources: Sequence[tuple[str, str, Box | None]], work: Callable[[np.ndarray], Result]
) -> list[Result]:
    """`work` on the pixels of each (path, photo, box), in order."""
    return in_batches(task, sources, lambda some: list(map(work, load_crops(some))))
