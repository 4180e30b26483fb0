"""Photographs of a design: all that varies between two vehicles of one class."""

import cv2
import numpy as np

from vmmr.data.demo.designs import Design
from vmmr.data.demo.fronts import front
from vmmr.data.demo.shapes import box, oval

FRAME_WIDTH, FRAME_HEIGHT = 640, 480

_SUBPIXEL_BITS = 4
_PAINTS = (
    *((grey, grey, grey) for grey in (45, 100, 170, 225)),
    *((40, 40, 175), (150, 80, 35), (75, 45, 30), (60, 95, 45), (130, 165, 185), (50, 180, 215)),
)
_PLATE = box(-0.26, 0.32, 0.26, 0.44)
_CHARACTERS = np.array(list("ABCEFHKLMNPRSTVXZ0123456789"))
# Matrices from true colours to the camera's, which sees no colour at night.
_DAY, _DUSK, _NIGHT = np.eye(3), np.diag([0.55, 0.62, 0.8]), np.full((3, 3), 0.17)
_LIGHTS = (_DAY, _DAY, _DAY, _DUSK, _NIGHT)


def draw_frame(
    design: Design, rng: np.random.Generator
) -> tuple[np.ndarray, tuple[int, int, int, int]]:
    """A BGR frame from a gate camera, and the vehicle's box, right and bottom edge excluded."""
    pose = _pose(rng)
    low, high = _extent(design, pose)
    scale = design.body.scale * rng.uniform(80, 120)
    room = np.array([FRAME_WIDTH, FRAME_HEIGHT]) - scale * (high - low)
    corner = room * rng.uniform(0.15, 0.85, 2)
    view = _placement(scale, corner - scale * low) @ pose
    x1, y1 = np.floor(corner).astype(int).tolist()
    x2, y2 = np.ceil(corner + scale * (high - low)).astype(int).tolist()
    return _photograph(design, view, (FRAME_WIDTH, FRAME_HEIGHT), rng), (x1, y1, x2, y2)


def draw_crop(design: Design, rng: np.random.Generator, *, width: int = 300) -> np.ndarray:
    """A BGR picture of the vehicle with a little road around; its height follows the vehicle's."""
    pose = _pose(rng)
    low, high = _extent(design, pose)
    low, high = low - rng.uniform(0.02, 0.14, 2), high + rng.uniform(0.02, 0.14, 2)
    scale = width / (high - low)[0]
    view = _placement(scale, -scale * low) @ pose
    return _photograph(design, view, (width, round(scale * (high - low)[1])), rng)


def _pose(rng: np.random.Generator) -> np.ndarray:
    """A homography from the vehicle's axes to the picture's, whose y points down."""
    roll, shear, yaw, pitch = rng.uniform(-1, 1, 4) * (0.06, 0.09, 0.07, 0.02)
    return np.array([(1, roll + shear, 0), (roll, -rng.uniform(0.94, 1.06), 0), (yaw, pitch, 1)])


def _placement(scale: float, offset: np.ndarray) -> np.ndarray:
    return np.array([(scale, 0, offset[0]), (0, scale, offset[1]), (0, 0, 1)])


def _project(points: np.ndarray, view: np.ndarray) -> np.ndarray:
    return cv2.perspectiveTransform(points[None], view)[0]


def _extent(design: Design, pose: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    points = _project(front(design).points, pose)
    return points.min(axis=0), points.max(axis=0)


def _fixed_point(points: np.ndarray, view: np.ndarray) -> np.ndarray:
    return np.rint(_project(points, view) * 2**_SUBPIXEL_BITS).astype(np.int32)


def _fill(image: np.ndarray, outline: np.ndarray, colour: list[float]) -> None:
    cv2.fillPoly(image, [outline], colour, cv2.LINE_AA, _SUBPIXEL_BITS)


def _photograph(
    design: Design, view: np.ndarray, size: tuple[int, int], rng: np.random.Generator
) -> np.ndarray:
    image = _road(view, size, rng)
    _paint_vehicle(image, design, view, rng)
    _paint_plate(image, view, rng)
    if rng.random() < 0.25:
        _paint_barrier(image, view, rng)
    return _record(_illuminate(image, rng), rng)


def _road(view: np.ndarray, size: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
    grey = rng.uniform(85, 140)
    asphalt = (grey + rng.normal(0, 4, (18, 24, 1)) + rng.normal(0, 2, 3)).astype(np.uint8)
    image = cv2.resize(asphalt, size)
    for side in (-1, 1):
        x = rng.uniform(1.5, 2.1)
        line = np.array([(x, -4), (x + 0.1, -4), (x - 0.64, 7), (x - 0.7, 7)])
        verge = np.array([(x + 0.5, -4), (10, -4), (10, 7), (x - 0.4, 7)])
        _fill(image, _fixed_point(line * (side, 1), view), [grey + 80] * 3)
        _fill(image, _fixed_point(verge * (side, 1), view), [0.6 * grey, 0.9 * grey, 0.75 * grey])
    shadow = oval(rng.uniform(-0.2, 0.2), 0.14, 1.2, 0.24, 20)
    _fill(image, _fixed_point(shadow, view), [0.45 * grey] * 3)
    return image


def _paint_vehicle(
    image: np.ndarray, design: Design, view: np.ndarray, rng: np.random.Generator
) -> None:
    patches = front(design)
    paint = rng.choice(_PAINTS) * rng.uniform(0.85, 1.1)
    colours = patches.finishes @ (paint, np.ones(3))
    points = _fixed_point(patches.points, view)
    for span, colour in zip(patches.spans, colours.tolist(), strict=True):
        _fill(image, points[span], colour)


def _paint_plate(image: np.ndarray, view: np.ndarray, rng: np.random.Generator) -> None:
    _fill(image, _fixed_point(_PLATE, view), [225] * 3)
    left, right = _project(np.array([(-0.23, 0.345), (0.23, 0.345)]), view)
    characters = rng.choice(_CHARACTERS, 6)
    size = (right - left)[0] / 105
    for character, origin in zip(characters, np.linspace(left, right, 7), strict=False):
        x, y = np.rint(origin).astype(int).tolist()
        cv2.putText(image, character, (x, y), cv2.FONT_HERSHEY_SIMPLEX, size, [30] * 3)


def _paint_barrier(image: np.ndarray, view: np.ndarray, rng: np.random.Generator) -> None:
    """The gate's striped arm, on its way up, which hides a band of the vehicle."""
    angle, pivot = rng.uniform(0, 0.4), (-2, rng.uniform(0.2, 0.7))
    axes = np.array([(np.cos(angle), np.sin(angle)), (-np.sin(angle), np.cos(angle))])
    for stripe in range(9):
        outline = box(0.4 * stripe, 0, 0.4 * (stripe + 1), 0.13) @ axes + pivot
        _fill(image, _fixed_point(outline, view), [45, 45, 200] if stripe % 2 else [230] * 3)


def _illuminate(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Uneven light, at times a shadow's edge or glare, and the hour's colour.

    The light is smooth, so it is worked out on a coarse grid and enlarged.
    """
    y, x = np.ogrid[-1:1:24j, -1:1:32j]
    gain = rng.uniform(0.85, 1.15) + rng.uniform(-0.2, 0.2) * x - rng.uniform(0, 0.2) * y
    if rng.random() < 0.35:
        angle, offset = rng.uniform(0, 2 * np.pi), rng.uniform(-0.3, 0.5)
        gain *= 0.78 - 0.22 * np.tanh(12 * (np.cos(angle) * x + np.sin(angle) * y - offset))
    if rng.random() < 0.25:
        glare_x, glare_y = rng.uniform(-0.5, 0.5, 2)
        gain += 0.9 * np.exp(-12 * ((x - glare_x) ** 2 + (y - glare_y) ** 2))
    field = cv2.resize(np.rint(100 * gain).astype(np.uint8), image.shape[1::-1])
    lit = cv2.multiply(image, cv2.cvtColor(field, cv2.COLOR_GRAY2BGR), scale=0.01)
    return cv2.transform(lit, _LIGHTS[rng.integers(len(_LIGHTS))])


def _record(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The lens's blur and the sensor's noise."""
    height, width = image.shape[:2]
    blurred = cv2.GaussianBlur(image, (5, 5), rng.uniform(0.4, 1.2))
    noise = np.frombuffer(rng.bytes(height * width), np.uint8).reshape(height, width)
    strength = rng.uniform(0.02, 0.08)
    grain = cv2.cvtColor(noise, cv2.COLOR_GRAY2BGR)
    return cv2.addWeighted(blurred, 1, grain, strength, -127.5 * strength)
