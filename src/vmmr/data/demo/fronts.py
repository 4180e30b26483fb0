"""The front of a design as flat patches of colour, in the order in which they are painted."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from vmmr.data.demo.designs import BUS, TRUCK, Body, Design
from vmmr.data.demo.shapes import box, mirrored, oval, rounded, symmetric

# A patch is an outline and a finish: a share of the vehicle's paint, plus a grey level.
Finish = tuple[float, float]
Patch = tuple[np.ndarray, Finish]

SEAM, SHADED, PAINT, LIT, GLOSS = (0.4, 0), (0.68, 0), (0.9, 0), (0.95, 16), (0.95, 36)
BLACK, PLASTIC, GLASS, SKY = (0, 14), (0, 36), (0, 52), (0, 76)
STEEL, CHROME, WHITE = (0, 130), (0, 195), (0, 235)

# Outlines in a unit square whose x runs from the grille to the wing.
_LAMPS = {
    "box": rounded(box(0, 0, 1, 1), 0.1),
    "wedge": rounded([(0, 0), (0.95, 0), (1, 1.15), (0.15, 0.75)], 0.1),
    "oval": oval(0.5, 0.5, 0.5, 0.58, 16),
    "blade": rounded([(0.2, 0.2), (0.85, 0.15), (1.05, 0.95), (-0.05, 0.9)], 0.06),
    "drop": rounded([(-0.05, 0.1), (0.7, -0.2), (1.05, 0.5), (0.95, 1.5), (0.3, 0.9)]),
}
# The widths of the top and of the bottom edge.
_INTAKES = {"smile": (1.1, 0.75), "frown": (0.8, 1.1), "slot": (1, 1), "triple": (1.05, 1)}


@dataclass(frozen=True, eq=False)
class Front:
    """Patches laid end to end, so that one product moves all their points."""

    points: np.ndarray  # (n, 2)
    spans: tuple[slice, ...]  # each patch's rows of `points`
    finishes: np.ndarray  # (patches, 2)


@lru_cache(maxsize=512)
def front(design: Design) -> Front:
    parts = (_shell, _cabin, _mirrors, _bonnet, _bumper, _grille, _badge, _headlamps)
    outlines, finishes = zip(*(patch for part in parts for patch in part(design)), strict=True)
    ends = np.cumsum([0, *map(len, outlines)]).tolist()
    return Front(np.vstack(outlines), tuple(map(slice, ends, ends[1:])), np.array(finishes))


def _pair(outline: np.ndarray, finish: Finish) -> list[Patch]:
    return [(outline, finish), (mirrored(outline), finish)]


def _is_heavy(body: Body) -> bool:
    return body in (BUS, TRUCK)


def _cabin_width(body: Body) -> float:
    return min(body.roof_width + 0.22, 0.98)


def _shell(design: Design) -> Iterator[Patch]:
    body, cabin = design.body, _cabin_width(design.body)
    yield box(-0.9, 0.05, 0.9, 0.3), BLACK
    yield from _pair(rounded(box(0.68, 0, 0.96, 0.5), 0.12), BLACK)
    side = [(0.97, 0.15), (1, 0.55), (0.99, body.scuttle - 0.2), (cabin + 0.03, body.scuttle)]
    roof = [(body.roof_width + 0.04, body.roof - 0.1), (body.roof_width - 0.08, body.roof)]
    yield rounded(symmetric(*side, *roof), 0.1), SHADED
    yield rounded(symmetric((0.9, 0.2), (0.95, body.nose), (cabin, body.scuttle)), 0.1), PAINT


def _cabin(design: Design) -> Iterator[Patch]:
    body, width = design.body, _cabin_width(design.body)
    low, high, top = body.scuttle, body.roof - (0.3 if _is_heavy(body) else 0.15), body.roof_width
    yield rounded(symmetric((top + 0.01, high), (top - 0.09, body.roof - 0.01))), GLOSS
    screen = symmetric((0.4, low - 0.03), (width - 0.04, low + 0.01), (top - 0.02, high))
    yield rounded(screen, 0.08), GLASS
    yield symmetric((top - 0.03, high - 0.13), (top - 0.07, high - 0.02)), SKY
    seat, headrest = box(0.17, low + 0.02, 0.55, low + 0.19), oval(0.36, low + 0.24, 0.08, 0.06)
    yield from _pair(rounded(seat), PLASTIC) + _pair(headrest, PLASTIC)
    for wiper in (-0.6, 0.0):
        yield np.array([(0, 0), (0.5, 0.06), (0, 0.02)]) + np.array([wiper, low]), BLACK
    if body is BUS:
        yield box(-0.7, high + 0.05, 0.7, high + 0.2), BLACK


def _mirrors(design: Design) -> Iterator[Patch]:
    body, width = design.body, _cabin_width(design.body)
    if _is_heavy(body):
        yield from _pair(rounded(box(0.99, body.roof - 0.8, 1.11, body.roof - 0.4)), PLASTIC)
    else:
        low = body.scuttle
        yield from _pair(rounded(box(width + 0.02, low, width + 0.22, low + 0.12)), SEAM)


def _bonnet(design: Design) -> Iterator[Patch]:
    if _is_heavy(design.body):
        return
    low, high = design.body.nose + 0.03, design.body.scuttle - 0.04
    yield rounded(symmetric((0.8, low), (0.79, high)), 0.1), LIT
    yield rounded(symmetric((0.68, (low + high) / 2), (0.72, high))), GLOSS
    for x in (0.5, 0.2)[: design.creases]:
        yield from _pair(np.array([(0.7 * x, low), (x + 0.1, high), (x + 0.13, high)]), SHADED)


def _bumper(design: Design) -> Iterator[Patch]:
    top, bottom = np.multiply(_INTAKES[design.intake], design.intake_width)
    ledge = design.body.nose - 0.29
    yield rounded(symmetric((0.9, ledge - 0.04), (0.96, ledge + 0.02))), GLOSS
    yield rounded(symmetric((0.92, 0.14), (0.96, 0.2))), SEAM
    yield rounded(symmetric((bottom, 0.2), (top, 0.29 if design.intake == "slot" else 0.39))), BLACK
    if design.intake == "triple":
        yield from _pair(box(0.28, 0.2, 0.33, 0.39), PAINT)
    match design.fog_lamp:
        case "round":
            yield from _pair(oval(0.75, 0.32, 0.075, 0.07), BLACK)
            yield from _pair(oval(0.75, 0.32, 0.045, 0.045), CHROME)
        case "strip":
            yield from _pair(box(0.62, 0.28, 0.88, 0.36), BLACK)
            yield from _pair(box(0.65, 0.31, 0.85, 0.33), WHITE)
        case "vent":
            yield from _pair(rounded([(0.6, 0.23), (0.9, 0.24), (0.9, 0.47)], 0.1), BLACK)


def _grille_frame(design: Design) -> tuple[float, float, float]:
    """The grille's half-width, bottom and top. A truck's reaches up its flat face."""
    body = design.body
    top = body.nose + (0.45 if body is TRUCK else 0)
    return design.grille_width, body.nose - design.grille_height, top


def _grille(design: Design) -> Iterator[Patch]:
    make, (width, bottom, top) = design.make, _grille_frame(design)

    def placed(outline: np.ndarray) -> np.ndarray:
        """From x in -1..1 and y in 0..1 to the tapering opening."""
        x, y = outline.T
        half_width = width * np.interp(y, (0, 1), (make.grille_taper, 1))
        return np.column_stack([x * half_width, bottom + y * (top - bottom)])

    yield placed(rounded(box(-1.04, -0.06, 1.04, 1.06), 0.08)), CHROME
    yield placed(rounded(box(-1, 0.02, 1, 0.98), 0.08)), BLACK
    if make.grille in ("slats", "mesh", "chevrons"):
        rise = 0.3 if make.grille == "chevrons" else 0
        for y in np.linspace(0, 1 - rise, make.grille_bars + 1)[1:-1]:
            bar = symmetric((0, y), (0.94, y + rise), (0.94, y + rise + 0.03), (0, y + 0.03))
            yield placed(bar), STEEL
    if make.grille in ("ribs", "mesh", "split"):
        for x in np.linspace(0, 1, make.grille_bars + 2)[1:-1]:
            yield from _pair(placed(box(x, 0.06, x + 0.015, 0.94)), STEEL)
    if make.grille == "split":
        yield placed(box(-0.16, -0.08, 0.16, 1.08)), PAINT


def _badge(design: Design) -> Iterator[Patch]:
    make, (_, bottom, top) = design.make, _grille_frame(design)
    for radius, finish in ((0.085, BLACK), (0.068, WHITE), (0.035, PLASTIC)):
        x_radius = radius * make.badge_aspect
        yield oval(0, (bottom + top) / 2, x_radius, radius, make.badge_corners), finish


def _headlamps(design: Design) -> Iterator[Patch]:
    left, height = design.grille_width + 0.06, design.lamp_height
    axes = np.array([(0.95 - left, design.lamp_slant), (0, height)])
    corner = (left, design.body.nose - height)
    outline = _LAMPS[design.lamp] @ axes + corner
    centre = outline.mean(axis=0)
    yield from _pair(outline, BLACK)
    yield from _pair(centre + (outline - centre) * (0.9, 0.8), STEEL)
    for along in np.linspace(0.05, 1, design.bulbs + 2)[1:-1]:
        x, y = (along, 0.5) @ axes + corner
        radius = height * (0.38 - 0.05 * design.bulbs)
        yield from _pair(oval(x, y, radius, radius), WHITE)
