"""Kernels that score filters on one level of a pyramid, in exact 8-bit arithmetic.

A place is (component, y, x): where the root's corner lies, in cells from the frame's corner.
Responses are computed in tiles of 8 x 8 places, and only where some place still needs them.
"""

from typing import NamedTuple

import numpy as np

from vmmr import simd
from vmmr.detect.filters import Filters
from vmmr.detect.pyramid import OVERHANG, PAD, REACH
from vmmr.features.hog import CHANNELS, QUADS, SCALE
from vmmr.kernels import inlined, kernel
from vmmr.simd import LANES

NEVER = np.float32(-1e30)


class Bank(NamedTuple):
    """Filters as the kernels take them."""

    shapes: np.ndarray
    levels: np.ndarray
    anchors: np.ndarray
    weights: np.ndarray  # int8
    steps: np.ndarray  # (C,) the score that one unit of a response is worth
    costs: np.ndarray
    bias: np.ndarray

    @classmethod
    def of(cls, filters: Filters) -> "Bank":
        steps = np.maximum(np.abs(filters.weights).max(axis=1), 1e-12) / 127
        weights = np.rint(filters.weights / steps[:, None]).astype(np.int8)
        steps = (steps / SCALE).astype(np.float32)
        return cls(
            filters.shapes,
            filters.levels,
            filters.anchors,
            weights,
            steps,
            filters.costs,
            filters.bias,
        )


@inlined
def _respond(
    planes: np.ndarray, weights: np.ndarray, at: int, shape: tuple, y: int, x: int, out: np.ndarray
) -> None:
    """out[y : y + 8, x : x + 8] = the responses to the filter that starts at `at`."""
    width = planes.shape[2]
    down = QUADS * width
    s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = simd.splat(0)
    for row in range(shape[0]):
        for column in range(shape[1]):
            cell = (y + row) * down + x + column
            for _ in range(QUADS):
                quad = simd.load_repeated(weights, at)
                s0 = simd.add_dots(s0, simd.load(planes, cell), quad)
                s1 = simd.add_dots(s1, simd.load(planes, cell + down), quad)
                s2 = simd.add_dots(s2, simd.load(planes, cell + 2 * down), quad)
                s3 = simd.add_dots(s3, simd.load(planes, cell + 3 * down), quad)
                s4 = simd.add_dots(s4, simd.load(planes, cell + 4 * down), quad)
                s5 = simd.add_dots(s5, simd.load(planes, cell + 5 * down), quad)
                s6 = simd.add_dots(s6, simd.load(planes, cell + 6 * down), quad)
                s7 = simd.add_dots(s7, simd.load(planes, cell + 7 * down), quad)
                cell, at = cell + width, at + 4
    for row, sums in enumerate((s0, s1, s2, s3, s4, s5, s6, s7)):
        simd.store(out, (y + row) * width + x, simd.to_floats(sums))


@inlined
def _last_place(planes: np.ndarray, rows: int, columns: int) -> tuple[int, int]:
    """The largest y and x, padding included, at which a root of this shape may lie."""
    beyond = PAD + LANES - OVERHANG
    return planes.shape[0] - beyond - rows, planes.shape[2] - beyond - columns


@kernel
def promising(planes: np.ndarray, level: int, bank: Bank, gates: np.ndarray) -> tuple:
    """(n, 3) places whose root passes its gate, by component, and (n,) those roots' scores."""
    responses = np.empty((planes.shape[0], planes.shape[2]), np.float32)
    places, scores = np.empty((256, 3), np.int64), np.empty(256, np.float32)
    count, first = 0, PAD - OVERHANG
    for c in range(len(bank.shapes)):
        if not bank.levels[c, 0] <= level <= bank.levels[c, 1]:
            continue
        shape = bank.shapes[c, 0], bank.shapes[c, 1]
        bottom, right = _last_place(planes, *shape)
        for y in range(first, bottom + 1, LANES):
            for x in range(first, right + 1, LANES):
                _respond(planes, bank.weights, c * bank.weights.shape[1], shape, y, x, responses)
        step, bias, gate = bank.steps[c], bank.bias[c], gates[c, 0]
        for y in range(first, bottom + 1):
            while count + right > len(scores):
                places, scores = np.concatenate((places, places)), np.concatenate((scores, scores))
            line = responses[y, first:]
            for x in range(right + 1 - first):
                score = line[x] * step + bias
                if score >= gate:
                    places[count, 0], places[count, 1], places[count, 2] = c, y - PAD, x - OVERHANG
                    scores[count] = score
                    count += 1
    return places[:count], scores[:count]


@kernel
def root_scores(planes: np.ndarray, bank: Bank, places: np.ndarray) -> np.ndarray:
    """(n,) scores of the roots at any places, or NEVER where one lies too far outside."""
    responses = np.empty((planes.shape[0], planes.shape[2]), np.float32)
    scores = np.full(len(places), NEVER)
    owner, top, left = -1, 0, 0
    for i in range(len(places)):
        c, y, x = places[i, 0], places[i, 1] + PAD, places[i, 2] + PAD
        shape = bank.shapes[c, 0], bank.shapes[c, 1]
        bottom, right = _last_place(planes, *shape)
        if PAD - OVERHANG <= y <= bottom and PAD - OVERHANG <= x <= right:
            if not (owner == c and 0 <= y - top < LANES and 0 <= x - left < LANES):
                owner, top, left = c, y, x
                _respond(planes, bank.weights, c * bank.weights.shape[1], shape, y, x, responses)
            scores[i] = responses[y, x] * bank.steps[c] + bank.bias[c]
    return scores


@inlined
def _best_move(responses: np.ndarray, y: int, x: int, costs: np.ndarray, best: np.ndarray) -> tuple:
    """The distance transform at one anchor: the most that a response less its cost comes to.

    The window of moves starts at y and x. `costs` has a row for the moves down and one for those
    across, since the cost separates: the best of each column is found first, in eight lanes.
    """
    width = responses.shape[1]
    columns = simd.splat(NEVER)
    for dy in range(2 * REACH + 1):
        moved = simd.load(responses, (y + dy) * width + x) - simd.splat(costs[0, dy])
        columns = simd.maximum(columns, moved)
    simd.store(best, 0, columns - simd.load(costs, LANES))
    across = down = 0
    for dx in range(1, 2 * REACH + 1):
        across = dx if best[dx] > best[across] else across
    most = NEVER
    for dy in range(2 * REACH + 1):
        value = responses[y + dy, x + across] - costs[0, dy]
        if value > most:
            most, down = value, dy
    return best[across], down - REACH, across - REACH


@kernel
def add_parts(
    planes: np.ndarray, bank: Bank, gates: np.ndarray, places: np.ndarray, roots: np.ndarray
) -> tuple:
    """The cascade. `planes` is the level an octave below that of `places`.

    Returns which places pass every gate, their (n, P + 1) scores after the root and each part, and
    the parts' (n, P, 2) moves.
    """
    count, parts = len(places), bank.anchors.shape[1]
    scores, moves = np.empty((count, parts + 1), np.float32), np.empty((count, parts, 2), np.int8)
    responses = np.zeros((planes.shape[0], planes.shape[2]), np.float32)
    owners = np.full((len(responses) // LANES + 1, responses.shape[1] // LANES + 1), -1)
    costs, best = np.zeros((2, LANES), np.float32), np.empty(LANES, np.float32)
    alive, passed, start = np.arange(count), 0, 0
    for i in range(count):
        scores[i, 0] = roots[i]
    while start < count:
        c, left = places[start, 0], 0
        while start < count and places[start, 0] == c:
            alive[passed + left] = start
            start, left = start + 1, left + 1
        rows, columns, side = bank.shapes[c, 0], bank.shapes[c, 1], bank.shapes[c, 2]
        for part in range(parts):
            at = c * bank.weights.shape[1] + CHANNELS * (rows * columns + part * side * side)
            for axis in range(2):
                for move in range(-REACH, REACH + 1):
                    cost = (bank.costs[c, part, axis] + bank.costs[c, part, axis + 2] * move) * move
                    costs[axis, move + REACH] = cost / bank.steps[c]
            tried, left = left, 0
            for k in range(passed, passed + tried):
                i = alive[k]
                y = PAD + 2 * places[i, 1] + bank.anchors[c, part, 0] - REACH
                x = PAD + 2 * places[i, 2] + bank.anchors[c, part, 1] - REACH
                for tile_y in range(y // LANES, (y + 2 * REACH) // LANES + 1):
                    for tile_x in range(x // LANES, (x + 2 * REACH) // LANES + 1):
                        if owners[tile_y, tile_x] != at:
                            owners[tile_y, tile_x] = at
                            top, first = LANES * tile_y, LANES * tile_x
                            _respond(planes, bank.weights, at, (side, side), top, first, responses)
                gain, moves[i, part, 0], moves[i, part, 1] = _best_move(
                    responses, y, x, costs, best
                )
                scores[i, part + 1] = scores[i, part] + gain * bank.steps[c]
                if scores[i, part + 1] >= gates[c, part + 1]:
                    alive[passed + left] = i
                    left += 1
        passed += left
    return alive[:passed], scores, moves


@inlined
def _copy(planes: np.ndarray, y: int, x: int, shape: tuple, out: np.ndarray, at: int) -> int:
    u = np.uint64
    for row in range(PAD + y, PAD + y + shape[0]):
        for column in range(PAD + x, PAD + x + shape[1]):
            for quad in range(QUADS):
                out[u(at + quad)] = planes[u(row), quad, u(column)]
            at += QUADS
    return at


@kernel
def gather(
    coarse: np.ndarray, fine: np.ndarray, bank: Bank, places: np.ndarray, moves: np.ndarray
) -> np.ndarray:
    """(n, D) uint8: the row of features of each placement."""
    out = np.zeros((len(places), bank.weights.shape[1] // 4), np.int32)
    for i in range(len(places)):
        c, y, x = places[i, 0], places[i, 1], places[i, 2]
        at = _copy(coarse, y, x, (bank.shapes[c, 0], bank.shapes[c, 1]), out[i], 0)
        for part in range(moves.shape[1]):
            top = 2 * y + bank.anchors[c, part, 0] + moves[i, part, 0]
            left = 2 * x + bank.anchors[c, part, 1] + moves[i, part, 1]
            at = _copy(fine, top, left, (bank.shapes[c, 2], bank.shapes[c, 2]), out[i], at)
    return out.view(np.uint8)
