"""A job's crops, and their descriptors: read if a stage stored them, and computed otherwise.

A crop is listed as its key and either [path, photo digest, box] or the number of a drawn picture.
A box of null is the one that the job's detections give.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from itertools import chain
from typing import Any, TypeVar

import numpy as np

from vmmr.data.boxes import Box
from vmmr.data.clutter import draw_clutter
from vmmr.data.scan import load_crops
from vmmr.methods.describer import Described, Describer
from vmmr.pipeline.artifacts import opened
from vmmr.pipeline.found import main_vehicles
from vmmr.pipeline.plan import Job
from vmmr.threads import in_order, spans

Result = TypeVar("Result")

_BATCH = 8


def map_crops(
    job: Job,
    function: Callable[[np.ndarray], Result],
    threads: int,
    crops: Sequence[Any] | None = None,
) -> Iterator[Result]:
    """`function(pixels)` for each of `crops`, or else of the job's own, in order."""
    return _map_pixels(job, lambda key, crop: function(crop), threads, crops)


def map_descriptors(
    job: Job, function: Callable[[str, Described], Result], threads: int
) -> Iterator[Result]:
    """`function(key, descriptors)` for each crop of the job, in order."""
    keys = [key for key, _ in job.attachment]
    if not (paths := job.inputs("descriptors")):
        describe = Describer(job.settings)
        yield from _map_pixels(job, lambda key, crop: function(key, describe(crop)), threads)
        return
    with ExitStack() as stack:
        files = [stack.enter_context(opened(path)) for path in paths]
        holders = {key: file for file in files for key in file["places"]}

        def apply(key: str) -> Result:
            file = holders[key]
            return function(key, (file["descriptors"][key][()], file["places"][key][()]))

        yield from in_order(apply, keys, threads)


def _map_pixels(
    job: Job,
    function: Callable[[str, np.ndarray], Result],
    threads: int,
    crops: Sequence[Any] | None = None,
) -> Iterator[Result]:
    listed = job.attachment if crops is None else crops
    found = main_vehicles(job.inputs("detections"))

    def batch(span: slice) -> list[Result]:
        keys, sources = zip(*listed[span], strict=True)
        return list(map(function, keys, _pixels(sources, found)))

    return chain.from_iterable(in_order(batch, spans(len(listed), _BATCH), threads))


def _pixels(sources: Sequence[Any], found: dict[str, Box | str]) -> Iterator[np.ndarray]:
    """A frame with no clear vehicle is taken whole. It keeps its place, and is left out later."""
    if isinstance(sources[0], int):
        return map(draw_clutter, sources)
    boxes = ((path, photo, box or found[photo]) for path, photo, box in sources)
    return load_crops((path, photo, None if isinstance(b, str) else b) for path, photo, b in boxes)
