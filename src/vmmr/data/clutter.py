"""Drawn pictures of no vehicle, from which a model learns what to give no label.

They imitate the statistics of photos, not their subjects: overlapping shapes of all sizes (the
"dead leaves" model), clouds, grain, strokes and grids, blended through soft masks and horizons.
"""

import cv2
import numpy as np

SIDE = 256

_ACROSS = np.linspace(-1, 1, SIDE).astype(np.float32)
_PIXELS = np.dstack(np.meshgrid(*[np.arange(SIDE, dtype=np.float32)] * 2))  # x and y of each


def draw_clutter(number: int) -> np.ndarray:
    """A grey uint8 picture, always the same for one `number`."""
    rng = np.random.default_rng([number, SIDE])
    if number % 50 < 2:  # blank, or nearly so
        return rng.normal(rng.uniform(30, 220), 2 * (number % 50), (SIDE, SIDE)).astype(np.uint8)
    picture = _texture(rng)
    for _ in range(rng.integers(3)):
        mask = _mask(rng)
        picture = picture * mask + _texture(rng) * (1 - mask)
    picture = cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.3, 1.2))
    grain = rng.standard_normal(picture.shape, np.float32) * rng.uniform(0, 4)
    return np.clip(picture + grain, 0, 255).astype(np.uint8)


def _texture(rng: np.random.Generator) -> np.ndarray:
    kinds = (_leaves, _leaves, _leaves, _clouds, _clouds, _strokes, _grid)
    pattern = kinds[rng.integers(len(kinds))](rng)
    pattern = (pattern - pattern.mean()) / (pattern.std() + 1e-6)
    return pattern * (60 * 2 ** -rng.exponential(1.2)) + rng.uniform(60, 195)


def _mask(rng: np.random.Generator) -> np.ndarray:
    """A horizon, or a blob, with a more or less ragged edge."""
    x, y = _ACROSS, _ACROSS[:, None]
    if rng.random() < 0.5:
        depth = y + rng.normal(0, 0.15) * x - rng.uniform(-0.7, 0.7)
    else:
        (x0, y0), (wide, high) = rng.uniform(-0.5, 0.5, 2), rng.uniform(0.25, 0.9, 2)
        depth = np.hypot((x - x0) / wide, (y - y0) / high) - 1
    ragged = depth + rng.uniform(0, 0.4) * _noise(rng, rng.uniform(0.8, 1.5), 1)
    return np.clip(ragged * 60, 0, 1).astype(np.float32)


def _noise(rng: np.random.Generator, roughness: float, stretch: float) -> np.ndarray:
    """Octaves of noise, each weighted by its scale to the power `roughness`."""
    noise: np.ndarray = np.zeros((2, 2), np.float32)
    for cells in 2 ** np.arange(2, 9):
        shape = [int(min(max(cells * factor, 2), SIDE)) for factor in (stretch, 1 / stretch)]
        noise = cv2.resize(noise, shape, interpolation=cv2.INTER_CUBIC)
        noise += rng.standard_normal(noise.shape, np.float32) * float(cells) ** -roughness
    return cv2.resize(noise / noise.std(), (SIDE, SIDE))


def _clouds(rng: np.random.Generator) -> np.ndarray:
    return _noise(rng, rng.uniform(-1, 1), 2 ** rng.normal(-0.3, 0.8))


def _leaves(rng: np.random.Generator) -> np.ndarray:
    canvas = np.full((SIDE, SIDE), 128, np.uint8)
    count = int(2 ** rng.uniform(4, 9))
    radii = np.sort(SIDE / np.sqrt(count) * (0.5 + rng.pareto(2, count) / 2))[::-1]
    corners = rng.choice([3, 4, 4, 16, 16])
    turns = np.linspace(0, 2 * np.pi, corners, endpoint=False) + np.pi / 4
    axes = radii[:, None] * 2 ** rng.normal(0, 0.7, (count, 2))
    outlines = axes[:, :1] * np.cos(turns) + 1j * axes[:, 1:] * np.sin(turns)
    outlines *= np.exp(1j * rng.normal(0, rng.choice([0.03, 3, 3]), (count, 1)))
    points = np.stack([outlines.real, outlines.imag], -1) + rng.uniform(0, SIDE, (count, 1, 2))
    for outline, shade in zip(points.astype(np.int32), rng.uniform(0, 255, count), strict=True):
        cv2.fillConvexPoly(canvas, outline, (shade,), cv2.LINE_AA)
    return _warped(rng, canvas) + rng.uniform(0, 30) * _noise(rng, rng.uniform(0, 1), 1)


def _strokes(rng: np.random.Generator) -> np.ndarray:
    canvas = np.full((SIDE, SIDE), 128, np.uint8)
    count = int(2 ** rng.uniform(4, 9))
    angles = rng.normal(rng.choice([0, np.pi / 2, rng.uniform(0, np.pi)]), rng.random(), count)
    starts = rng.uniform(0, SIDE, (count, 2))
    reach = rng.exponential(40, (count, 1)) * np.column_stack([np.cos(angles), np.sin(angles)])
    for ends in np.stack([starts - reach, starts + reach], axis=1).astype(np.int32):
        shade, width = rng.uniform(0, 255), int(rng.integers(1, 5))
        cv2.polylines(canvas, [ends], False, (shade,), width, cv2.LINE_AA)
    return _warped(rng, canvas)


def _grid(rng: np.random.Generator) -> np.ndarray:
    """Bricks, windows, fences and stripes."""
    rows, columns = (np.sin(np.arange(SIDE) * 2 ** rng.uniform(-5, 0)) for _ in range(2))
    cells = np.minimum.outer(rows, columns) > rng.uniform(-0.9, 0.3)
    return _warped(rng, cells * np.uint8(255)) + 40 * _noise(rng, 0.5, 1)


def _warped(rng: np.random.Generator, canvas: np.ndarray) -> np.ndarray:
    bend = rng.standard_normal((6, 6, 2), np.float32) * rng.exponential(3)
    grid = _PIXELS + cv2.resize(bend, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)
    moved = cv2.remap(canvas, grid, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    return moved.astype(np.float32)
