"""The filters that training starts from: an LDA root for each view, and anchors for the parts."""

import dataclasses
import math
from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from vmmr.detect.design import Design
from vmmr.detect.filters import MARGIN, Filters
from vmmr.detect.frames import Frame, sizes_of
from vmmr.detect.pyramid import FINEST, FLOOR, PAD, level_of
from vmmr.detect.scoring import NEVER
from vmmr.features.background import Whitener, estimate_background
from vmmr.features.hog import CHANNELS, MIRROR, SCALE, as_cells, hog
from vmmr.features.preprocess import resize
from vmmr.features.views import find_views
from vmmr.simd import LANES

_RIDGE = 0.01
_WARPED = 600  # boxes of a shape, at most
_BACKGROUND = 40_000  # cells that its statistics are estimated from
_PARTS_ACROSS = 1.8  # the root's side over a part's, in cells


def first_filters(
    frames: Sequence[Frame], designs: Sequence[Design], rng: np.random.Generator
) -> Filters:
    """Root filters alone. A design's members count the boxes of all frames, in order."""
    owners = np.repeat(np.arange(len(frames)), [len(frame.boxes) for frame in frames])
    boxes = np.concatenate([frame.boxes for frame in frames])
    reach = max(max(design.shape) for design in designs)
    background = estimate_background(_some_levels(frames, boxes, rng), reach)
    found = []
    for members, count, shape, levels in designs:
        whitener = Whitener(background, *shape, _RIDGE)
        chosen = rng.permutation(members)[:_WARPED].tolist()
        windows = np.array([_warp(frames[owners[i]], boxes[i], shape) for i in chosen])
        both = np.stack([windows, windows[:, :, ::-1][..., MIRROR]], axis=1)
        both = both.reshape(len(windows), 2, -1)
        white = whitener.whiten(both.reshape(2 * len(windows), -1)).reshape(both.shape)
        view, facing = find_views(white, count, rng)
        turned = both[np.arange(len(both)), facing]
        means = np.array([turned[view == each].mean(axis=0) for each in range(view.max() + 1)])
        side = min(round(math.sqrt(math.prod(shape)) / _PARTS_ACROSS), *shape)
        for mean, weights in zip(means, whitener.discriminants(means), strict=True):
            # The vehicles' mean scores 1 and the background's -2, much as under an SVM.
            weights *= 3 / max(weights @ (mean / SCALE - whitener.mean), 1e-6)
            found.append(((*shape, side), levels, weights, 1 - weights @ mean / SCALE))
    shapes, levels, rows, bias = zip(*found, strict=True)
    longest = max(map(len, rows))
    return Filters(
        shapes=np.array(shapes),
        levels=np.array(levels),
        anchors=np.empty((len(found), 0, 2), np.int64),
        weights=np.array([np.pad(row, (0, longest - len(row))) for row in rows], np.float32),
        costs=np.empty((len(found), 0, 4), np.float32),
        bias=np.array(bias, np.float32),
        gates=np.full((len(found), 1), NEVER),
    )


def _some_levels(
    frames: Sequence[Frame], boxes: np.ndarray, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """HOGs at about the scales at which the filters will see these boxes."""
    levels, cells = level_of(np.maximum(sizes_of(boxes) / 12, FINEST)), 0
    for number in rng.permutation(len(frames)):
        planes = frames[number].pyramid()[int(rng.choice(levels))]
        inner = as_cells(planes)[PAD : -PAD - LANES, PAD : -PAD - LANES][-64:, :64]
        yield inner
        if (cells := cells + inner.size // CHANNELS) > _BACKGROUND:
            return


def _warp(frame: Frame, box: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """The HOG of a box that is stretched to fit a root filter."""
    cells = np.array(shape[::-1]) + 2  # a ring more, for the outer cells' normalisation
    patch = frame.patch(box, cells / (cells - 2 - 2 * MARGIN))
    return hog(resize(patch, *(8 * cells)), 8, floor=FLOOR)[1:-1, 1:-1]


def with_parts(roots: Filters, count: int) -> Filters:
    """Blank parts, anchored one by one where the root's positive weights are strongest."""
    anchors = np.empty((len(roots), count, 2), np.int64)
    for number, (rows, columns, side) in enumerate(roots.shapes.tolist()):
        root = roots.windows(number, roots.weights[number])[0]
        energy = cv2.resize((np.maximum(root, 0) ** 2).sum(axis=2), (2 * columns, 2 * rows))
        for part in range(count):
            sums = np.lib.stride_tricks.sliding_window_view(energy, (side, side)).sum(axis=(2, 3))
            y, x = anchors[number, part] = np.unravel_index(sums.argmax(), sums.shape)
            energy[y : y + side, x : x + side] *= 0.1
    grown = dataclasses.replace(roots, anchors=anchors)
    return dataclasses.replace(
        grown,
        weights=np.pad(roots.weights, ((0, 0), (0, grown.lengths.max() - roots.lengths.max()))),
        costs=np.tile(np.array([0, 0, 0.1, 0.1], np.float32), (len(roots), count, 1)),
        gates=np.repeat(roots.gates, count + 1, axis=1),
    )
