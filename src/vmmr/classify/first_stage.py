"""The SVMs that give the label, fitted together with those that cross-validate them."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from vmmr.classify import svm
from vmmr.classify.balance import best_power, class_gains, stretch, stretched
from vmmr.classify.codes import Codes, Linear, blocks, mean_direction
from vmmr.classify.folds import draw_folds
from vmmr.classify.held_out import (
    EXTRA_COLUMNS,
    HEAVY,
    HEAVY_OFFSET,
    LIGHT_OFFSET,
    ORDINARY,
    VEHICLE,
    HeldOut,
)

_CLUTTER = -1  # the target of a row that is no vehicle
_TEAMS = 5  # groups of classes that are left out in turn
_GUESS = 0.6  # how much of its own training score a new photo of a class is assumed to reach


class Fits(NamedTuple):
    """The rows that each fit learns from. The first has them all, and the others cross-validate."""

    targets: np.ndarray  # (n,) negative for clutter
    classes: int
    folds: np.ndarray  # (n,)
    kept: list[np.ndarray]  # an (n,) mask for each fit
    negatives: bool  # whether unknown vehicles and clutter count against every class

    @property
    def known(self) -> np.ndarray:
        return (self.targets >= 0) & (self.targets < self.classes)

    @property
    def taught(self) -> np.ndarray:
        return self.known | self.negatives


class FirstStage(NamedTuple):
    svm: Linear
    held_out: HeldOut
    own: Any = None  # the method's own scorer of the classes, if the SVMs are not that
    gains: np.ndarray | None = None  # to `stretch` its scores by


def usual_cost(rows: int, features: int) -> float:
    """A hard margin for few rows, and a softer one as they come to fill the feature space."""
    return max(1 / (0.01 + rows / features), 1.5)


def fit_first_stage(
    codes: Codes,
    targets: np.ndarray,
    groups: np.ndarray,
    *,
    classes: int,
    cost: float,
    hinge: bool,
    negatives: bool,
    balance: float | None,
    folds: int,
    gram_rows: int,
    seed: int,
    fit_own: Callable[[Fits], tuple[Any, np.ndarray]] | None = None,
    threads: int = 1,
    progress: Callable[[int, int], None] = lambda done, most: None,
) -> FirstStage:
    """The SVMs of all rows, and what SVMs of fewer rows say of the others.

    `codes` has a row for each of `targets`, and then the rows of drawn clutter. With `negatives`,
    clutter and unknown vehicles count against every class. `balance` is the power by which rare
    classes are favoured, and is chosen on the held-out rows if None.

    `fit_own` takes the place of the classes' SVMs. It returns a scorer, and (n, fits, C) scores.
    """
    count = len(targets)
    # Many rows calibrate well from few fits, and every fit costs a streamed pass its share.
    large = len(codes) > gram_rows
    folds = min(folds, 3) if large else folds
    fold = draw_folds(targets, groups, count=folds, seed=seed)
    fold = np.concatenate([fold, np.arange(len(codes) - count) % folds])
    every = np.concatenate([targets, np.full(len(codes) - count, _CLUTTER)])
    known = (every >= 0) & (every < classes)

    # Some fits also leave whole classes out. One class alone is no model to learn from.
    teams = min(classes, _TEAMS) if classes > 2 else 0
    team_of_class = np.random.default_rng(seed).permutation(classes) % max(teams, 1)
    team = np.where(known, team_of_class[np.where(known, every, 0)], -1)
    absent = [team == number for number in range(min(teams, 1 if large else teams))]
    kept = [np.ones(len(codes), bool), *(fold != number for number in range(folds))]
    kept += [(fold != number % folds) & ~rows for number, rows in enumerate(absent)]

    signs = _signs(every, classes, negatives)[:, classes if fit_own else 0 :]
    solution = svm.solve(
        codes,
        np.hstack([signs * rows[:, None] for rows in kept]),
        cost=cost,
        hinge=hinge,
        streamed=large,
        seed=seed,
        threads=threads,
        progress=progress,
    )
    fits = solution.scores.reshape(len(codes), len(kept), -1)
    if fit_own:
        own, own_scores = fit_own(Fits(every, classes, fold, kept, negatives))
        fits = np.concatenate([own_scores.astype(fits.dtype), fits], axis=2)
    likeness, held_out_likeness = _likeness(codes, known)
    fits[:, :, ORDINARY] = held_out_likeness[:, None]
    out_of_fold = fits[np.arange(len(codes)), 1 + fold]
    scores = out_of_fold[:count]
    spread = np.array([len(set(fold[every == target])) > 1 for target in range(every.max() + 1)])
    usable = spread[targets] | ~known[:count]
    if guessed := not (usable & known[:count]).any():
        scores[:, :classes] = _GUESS * (fits[:count, 0, :classes] + 1) - 1
        usable[:] = True
    counts, judged = np.bincount(every[known]), usable & known[:count]
    if balance is None:
        balance = best_power(scores[judged, :classes], targets[judged], counts)
    gains = class_gains(counts, balance)
    stretch(scores, gains)
    stretch(fits, gains)
    stood_in = np.flatnonzero((team >= 0) & (team < len(absent)))
    held_out = HeldOut(
        scores=scores,
        targets=targets,
        folds=fold[:count],
        usable=usable,
        stand_ins=fits[stood_in, 1 + folds + team[stood_in]],
        stand_in_targets=every[stood_in],
        clutter=out_of_fold[count:, VEHICLE],
        guessed=guessed,
    )
    linear = solution.linear(codes, slice(0, signs.shape[1] + ORDINARY))
    if fit_own:
        return FirstStage(linear.joined(likeness), held_out, own, gains)
    return FirstStage(stretched(linear, gains).joined(likeness), held_out)


def _likeness(codes: Codes, known: np.ndarray) -> tuple[Linear, np.ndarray]:
    """The ORDINARY function, and its value for each row when that is left out of the mean."""
    mean, count = mean_direction(codes, np.flatnonzero(known)), known.sum()
    square = max(float(mean @ mean), 1e-6)
    function = Linear.rounded(mean[None] / square, mean, np.ones(1))
    values = np.concatenate([function(block)[:, 0] for _, block in blocks(codes)])
    return function, np.where(known, (count * values - 1 / square) / (count - 1), values)


def _signs(targets: np.ndarray, classes: int, negatives: bool) -> np.ndarray:
    signs = np.full((len(targets), classes + EXTRA_COLUMNS), -1, np.int8)
    known = (targets >= 0) & (targets < classes)
    signs[known, targets[known]] = 1
    if not negatives:
        signs[~known, :classes] = 0
    signs[targets != _CLUTTER, VEHICLE] = 1
    signs[:, [HEAVY, ORDINARY]] = 0
    signs[targets == classes + LIGHT_OFFSET, HEAVY] = -1
    signs[targets == classes + HEAVY_OFFSET, HEAVY] = 1
    return signs
