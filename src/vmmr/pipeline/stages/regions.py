"""The telling regions of `coarse_to_fine`, and a network for each."""

import numpy as np

from vmmr.methods.coarse_to_fine import find_views
from vmmr.neural.tuning import mean_heat
from vmmr.pipeline.artifacts import read, write
from vmmr.pipeline.networks import Lessons, as_bytes, latest
from vmmr.pipeline.plan import Job
from vmmr.threads import evenly

_AVERAGED = 256  # crops in a mean heat map
_EPOCHS = 0.4  # the share of cnn.epochs for a region's network, which starts from its parent's


def run(job: Job, threads: int) -> None:
    lessons = Lessons(job, threads)
    seen = read(job.inputs("tuning")[0], "seen", np.ndarray)
    some = seen[evenly(len(seen), _AVERAGED)]
    views, backbones = find_views(
        latest(job, threads)[0],
        lambda backbone, view: mean_heat(backbone, lessons.pictures(some, view)),
        lambda backbone, view: lessons.teach(backbone, seen, view, _EPOCHS),
        job.settings.regions.count,
    )
    write(job.output, weights=as_bytes(backbones), views=views)
