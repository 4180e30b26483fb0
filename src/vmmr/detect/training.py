"""Training a deformable part model, from frames with boxes to calibrated detections."""

from collections.abc import Callable, Sequence

import numpy as np

from vmmr.classify.folds import draw_folds, linked
from vmmr.data.clutter import draw_clutter
from vmmr.detect.components import first_filters, with_parts
from vmmr.detect.design import Design
from vmmr.detect.context import cues, fit_context
from vmmr.detect.dpm import Dpm
from vmmr.detect.frames import Frame, sizes_of
from vmmr.detect.latent import LatentSvm
from vmmr.detect.matching import FALSE, NEITHER, match
from vmmr.detect.mining import Miner, is_stray
from vmmr.detect.proposals import Proposer
from vmmr.detect.regression import fit_regressions
from vmmr.features.preprocess import resize
from vmmr.threads import in_order

ROOT_ROUNDS = (64, 128, 256)  # frames that are mined in each
PART_ROUNDS = (128, 256, 512)
PART_COST = 0.4  # of the roots': with parts, a row is longer and needs less
FOLDS = 3
CLUTTER = 8  # drawn frames without a vehicle, so that tight crops have negatives too
_SAME_VEHICLE = 0.97  # the correlation of two thumbnails

HeldOut = list[tuple[np.ndarray, np.ndarray]]  # each frame's boxes, in units, and their confidence


def train_dpm(
    frames: Sequence[Frame],
    groups: Sequence[str],
    designs: Sequence[Design],
    *,
    usual: float,
    parts: int,
    cost: float,
    seed: int,
    threads: int = 1,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> tuple[Dpm, HeldOut]:
    """The model, and what models that had not seen a frame found in it."""
    rng, count = np.random.default_rng(seed), len(frames)
    folds = _draw_folds(frames, groups, seed)
    filters = first_filters(frames, designs, rng)
    side = 2.5 * float(np.median(sizes_of(np.concatenate([frame.boxes for frame in frames]))))
    frames = [*frames, *(_clutter(number, min(side, usual)) for number in range(CLUTTER))]
    total = len(ROOT_ROUNDS) + len(PART_ROUNDS) * (parts > 0) + 1
    svm = LatentSvm(filters, frames, rng.permutation(len(frames)), cost, threads)
    for done, mined in enumerate((ROOT_ROUNDS + PART_ROUNDS)[: total - 1]):
        if done == len(ROOT_ROUNDS):
            filters, order = with_parts(svm.filters, parts), rng.permutation(len(frames))
            svm = LatentSvm(filters, frames, order, PART_COST * cost, threads)
        svm.round(min(mined, 2 * len(frames)))
        progress(done + 1, total)

    left_out = [np.pad(folds == fold, (0, CLUTTER)) for fold in range(FOLDS)]
    examples = Miner(svm.filters, frames, threads).near_misses()
    whole, *partial = fit_regressions(svm.filters, examples, [np.zeros(len(frames), bool), *left_out])
    proposers = [Proposer(svm.without(out), each) for out, each in zip(left_out, partial, strict=True)]

    def held_out(number: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        frame = frames[number]
        proposals = proposers[folds[number]](pyramid := frame.pyramid())
        matches = match(proposals.boxes, frame.boxes, frame.ignored)
        matches[(matches == FALSE) & is_stray(frame, proposals.boxes, proposals.scores)] = NEITHER
        return proposals.boxes, cues(proposals, pyramid.extent), matches

    found = list(in_order(held_out, range(count), threads))
    context = fit_context(
        [seen[matches != NEITHER] for _, seen, matches in found],
        [matches[matches != NEITHER] >= 0 for _, _, matches in found],
        seed,
    )
    return Dpm(svm.filters, whole, context, usual), [(b, context(x)[:, 0]) for b, x, _ in found]


def _clutter(number: int, side: float) -> Frame:
    picture = draw_clutter(number + 2)
    return Frame(picture, side / len(picture), np.empty((0, 4)), np.empty((0, 4)))


def _draw_folds(frames: Sequence[Frame], groups: Sequence[str], seed: int) -> np.ndarray:
    """Frames of one group stay together, and so do those whose largest vehicles look the same."""
    thumbnails = np.zeros((len(frames), 256), np.float32)
    for thumbnail, frame in zip(thumbnails, frames, strict=True):
        if len(frame.boxes):
            box = frame.boxes[sizes_of(frame.boxes).argmax()]
            pixels = resize(frame.patch(box, 1.0), 16, 16).ravel()
            thumbnail[:] = pixels - pixels.mean()
            thumbnail /= max(np.linalg.norm(thumbnail), 1)
    alike = np.stack(np.nonzero(thumbnails @ thumbnails.T > _SAME_VEHICLE))
    return draw_folds(np.zeros(len(frames), int), linked(alike, [groups]), count=FOLDS, seed=seed)
