"""The descriptors of a job's crops: read if a stage stored them, and computed otherwise.

A crop is listed as its key and either [path, photo digest, box] or the number of a drawn picture.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import chain
from typing import Any, TypeVar

import numpy as np

from vmmr.data.clutter import draw_clutter
from vmmr.data.scan import load_crops
from vmmr.methods.llc import Described, Describer
from vmmr.pipeline.artifacts import opened
from vmmr.pipeline.plan import Job
from vmmr.threads import in_order, spans

Result = TypeVar("Result")

_BATCH = 8


def map_descriptors(
    job: Job, function: Callable[[str, Described], Result], threads: int
) -> Iterator[Result]:
    """`function(key, descriptors)` for each crop of the job, in order."""
    describe = Describer(job.settings)
    crops: list[tuple[str, Any]] = job.attachment
    with ExitStack() as stack:
        files = [stack.enter_context(opened(path)) for path in job.inputs("descriptors")]
        stored = {key: file for file in files for key in file["places"]}

        def batch(span: slice) -> list[Result]:
            keys, sources = zip(*crops[span], strict=True)
            if stored:
                found = (
                    (stored[k]["descriptors"][k][()], stored[k]["places"][k][()]) for k in keys
                )
            else:
                found = (describe(pixels) for pixels in _pixels(sources))
            return list(map(function, keys, found))

        yield from chain.from_iterable(in_order(batch, spans(len(crops), _BATCH), threads))


def _pixels(sources: tuple[Any, ...]) -> Iterator[np.ndarray]:
    return map(draw_clutter, sources) if isinstance(sources[0], int) else load_crops(sources)
