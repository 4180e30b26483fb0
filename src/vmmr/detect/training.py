"""Training a deformable part model, from frames with boxes to calibrated detections."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from vmmr.classify.folds import draw_folds, linked
from vmmr.classify.mlp import Mlp
from vmmr.data.clutter import draw_clutter
from vmmr.detect.components import first_filters
from vmmr.detect.context import cues, fit_context, hopeless
from vmmr.detect.design import Design
from vmmr.detect.dpm import Dpm
from vmmr.detect.frames import Frame, sizes_of
from vmmr.detect.latent import LatentSvm
from vmmr.detect.matching import FALSE, NEITHER, average_precision, match
from vmmr.detect.mining import Miner, is_stray
from vmmr.detect.proposals import Proposer
from vmmr.detect.regression import fit_regressions
from vmmr.features.preprocess import resize
from vmmr.threads import in_order

ROOT_ROUNDS = (64, 128, 256)  # frames that are mined in each
PART_ROUNDS = (128, 256, 512)
CLUTTER = 8  # drawn frames without a vehicle, so that tight crops have negatives too
FOLDS = 5
HELD_OUT = 800  # boxes: once so many have been, the other folds are skipped
MENDING = 192  # frames that are mined to make up for the negatives of a fold
_SAME_VEHICLE = 0.97  # the correlation of two thumbnails


class Unseen(NamedTuple):
    """What filters that had not seen a frame proposed in it."""

    boxes: np.ndarray
    cues: np.ndarray
    matches: np.ndarray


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
) -> Dpm:
    """`groups` has a text for each frame. Those that share one stay in one fold."""
    rng = np.random.default_rng(seed)
    folds = np.pad(_draw_folds(frames, groups, seed), (0, CLUTTER), constant_values=-1)
    filters = first_filters(frames, designs, rng)
    side = 2.5 * float(np.median(sizes_of(np.concatenate([frame.boxes for frame in frames]))))
    frames = [*frames, *(_clutter(number, min(side, usual)) for number in range(CLUTTER))]
    rounds = ROOT_ROUNDS + PART_ROUNDS * (parts > 0)
    svm = LatentSvm(filters, frames, rng.permutation(len(frames)), cost, threads)
    for done, mined in enumerate(rounds):
        if done == len(ROOT_ROUNDS):
            svm = svm.with_parts(parts)
        svm.place()
        svm.mine(mined)
        progress(done + 1, len(rounds) + 1)

    held = np.cumsum(np.bincount(folds + 1, [len(frame.boxes) for frame in frames])[:-1])
    left_out = [folds == fold for fold in np.flatnonzero(held < HELD_OUT)]
    examples = Miner(svm.filters, frames, threads).near_misses()
    regression, *others = fit_regressions(svm.filters, examples, [folds < -1, *left_out])
    tried: list[Frame] = []
    unseen: list[Unseen] = []
    for out, other in zip(left_out, others, strict=True):
        rival = svm.without(out)
        rival.mine(MENDING)
        own = [frames[number] for number in np.flatnonzero(out)]
        unseen += in_order(partial(_try, Proposer(rival.filters, other)), own, threads)
        tried += own
    _, seen, matches = zip(*unseen, strict=True)
    context = fit_context(seen, matches, seed)
    lowest = hopeless(context, np.concatenate(seen)[np.concatenate(matches) >= 0])
    validated = _precision(tried, unseen, context)
    return Dpm(svm.gated_for(lowest), regression, context, usual, validated)


def _try(propose: Proposer, frame: Frame) -> Unseen:
    proposals = propose(pyramid := frame.pyramid())
    matches = match(proposals.boxes, frame.boxes, frame.ignored)
    matches[(matches == FALSE) & is_stray(frame, proposals.boxes, proposals.scores)] = NEITHER
    return Unseen(proposals.boxes, cues(proposals, pyramid.extent), matches)


def _precision(frames: Sequence[Frame], unseen: Sequence[Unseen], context: Mlp) -> float:
    confidence, matches = [], []
    for frame, each in zip(frames, unseen, strict=True):
        odds = context(each.cues)[:, 0]
        order = np.argsort(-odds, kind="stable")
        confidence.append(odds[order])
        matches.append(match(each.boxes[order], frame.boxes, frame.ignored))
    vehicles = sum(len(frame.boxes) for frame in frames)
    return average_precision(np.concatenate(confidence), np.concatenate(matches), vehicles)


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
            thumbnail /= max(float(np.linalg.norm(thumbnail)), 1)
    alike = np.stack(np.nonzero(thumbnails @ thumbnails.T > _SAME_VEHICLE))
    return draw_folds(np.zeros(len(frames), int), linked(alike, [groups]), count=FOLDS, seed=seed)
