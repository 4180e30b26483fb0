"""Invented vehicles, each decided by its number.

Lengths are in half-widths of the vehicle, and heights are above the road.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

MODELS_PER_MAKE = 4


@dataclass(frozen=True)
class Body:
    """Heights at which the parts of a front meet, as a camera on a post sees them."""

    kind: str
    nose: float  # the top of the grille and the headlamps
    scuttle: float  # the bottom of the windscreen
    roof: float
    roof_width: float
    scale: float  # the width, as a multiple of a car's


CAR = Body("car", nose=0.80, scuttle=1.14, roof=1.66, roof_width=0.63, scale=1.0)
OFF_ROADER = Body("off-roader", nose=0.92, scuttle=1.22, roof=1.78, roof_width=0.69, scale=1.04)
VAN = Body("van", nose=0.92, scuttle=1.20, roof=2.02, roof_width=0.78, scale=1.08)
TRUCK = Body("truck", nose=0.74, scuttle=1.42, roof=2.36, roof_width=0.93, scale=1.25)
BUS = Body("bus", nose=0.72, scuttle=0.90, roof=2.30, roof_width=0.94, scale=1.27)


@dataclass(frozen=True)
class Make:
    """What the models of one make have in common."""

    badge_corners: int
    badge_aspect: float
    grille: str
    grille_bars: int
    grille_taper: float


@dataclass(frozen=True)
class Design:
    """Everything about a front that is the same on all vehicles of a class."""

    make: Make
    body: Body
    lamp: str
    bulbs: int
    intake: str
    fog_lamp: str
    creases: int
    grille_width: float
    grille_height: float
    lamp_height: float
    lamp_slant: float
    intake_width: float


_LIGHT_BODIES = (CAR, CAR, CAR, CAR, OFF_ROADER, CAR, CAR, CAR, OFF_ROADER, VAN, CAR)
_HEAVY_BODIES = (TRUCK, BUS)
_GRILLES = ("slats", "ribs", "mesh", "chevrons", "split")
_BADGE_CORNERS = (24, 4, 3, 6, 5, 24, 4)
_TRIMS = tuple(
    product(
        ("box", "wedge", "oval", "blade", "drop"),
        (1, 2, 3),
        ("smile", "frown", "slot", "triple"),
        ("round", "strip", "vent"),
        (0, 1, 2),
    )
)
# Coprime with the number of trims, so that no trim recurs until all 540 are used.
_TRIM_STRIDE = 157


def design(number: int, *, heavy: bool = False) -> Design:
    """A light or a heavy vehicle. Each run of `MODELS_PER_MAKE` numbers is one make."""
    rng = np.random.default_rng([number, heavy, 0])
    bodies = _HEAVY_BODIES if heavy else _LIGHT_BODIES
    return Design(
        _make(number // MODELS_PER_MAKE, heavy),
        bodies[number % len(bodies)],
        *_TRIMS[number * _TRIM_STRIDE % len(_TRIMS)],
        grille_width=rng.uniform(0.33, 0.50),
        grille_height=rng.uniform(0.15, 0.25),
        lamp_height=rng.uniform(0.13, 0.19),
        lamp_slant=rng.uniform(0.0, 0.04 if heavy else 0.10),
        intake_width=rng.uniform(0.38, 0.54),
    )


def _make(number: int, heavy: bool) -> Make:
    rng = np.random.default_rng([number, heavy, 1])
    return Make(
        badge_corners=_BADGE_CORNERS[number % len(_BADGE_CORNERS)],
        badge_aspect=rng.uniform(0.9, 1.6),
        grille=_GRILLES[number % len(_GRILLES)],
        grille_bars=int(rng.integers(3, 6)),
        grille_taper=rng.uniform(0.65, 1.05),
    )
