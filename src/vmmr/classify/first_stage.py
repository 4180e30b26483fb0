"""The SVMs that give the label, fitted together with those that cross-validate them."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from vmmr.classify import svm
from vmmr.classify.balance import best_power, class_gains, stretch, stretched
from vmmr.classify.blend import best_weight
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


class Half(NamedTuple):
    """Codes with SVMs of their own. A method has one such, or two whose scores are blended."""

    codes: Codes  # a row for each target, and then the rows of drawn clutter
    cost: float
    signed: bool = False  # whether they come from `quantise_signed`


class Fits(NamedTuple):
    """The rows that each fit learns from. The first has them all, and the others cross-validate."""

    targets: np.ndarray  # (n,) negative for clutter
    classes: int
    folds: np.ndarray  # (n,)
    kept: list[np.ndarray]  # an (n,) mask for each fit
    absent_from: np.ndarray  # (n,) the fit that leaves a row's whole class out, or -1
    negatives: bool  # whether unknown vehicles and clutter count against every class

    @property
    def known(self) -> np.ndarray:
        return (self.targets >= 0) & (self.targets < self.classes)

    @property
    def taught(self) -> np.ndarray:
        return self.known | self.negatives


class Fitted(NamedTuple):
    """A method's own scorer of the classes, which takes the place of their SVMs."""

    scorer: Any  # of the first fit
    scores: np.ndarray  # (n, fits, C) of every fit
    findings: dict[str, Any] | None = None  # by name, for the report


class FirstStage(NamedTuple):
    svms: list[Linear]  # of each half, weighted so that their scores add up
    held_out: HeldOut
    weight: float  # of the last half
    own: Fitted | None = None
    gains: np.ndarray | None = None  # to `stretch` its scores by


def usual_cost(rows: int, features: int) -> float:
    """A hard margin for few rows, and a softer one as they come to fill the feature space."""
    return max(1 / (0.01 + rows / features), 1.5)


def fit_first_stage(
    halves: Sequence[Half],
    targets: np.ndarray,
    groups: np.ndarray,
    *,
    classes: int,
    hinge: bool,
    negatives: bool,
    balance: float | None,
    folds: int,
    gram_rows: int,
    seed: int,
    weight: float | None = None,
    unseen: np.ndarray | None = None,
    fit_own: Callable[[Fits], Fitted] | None = None,
    threads: int = 1,
    progress: Callable[[int, int], None] = lambda done, most: None,
) -> FirstStage:
    """The SVMs of all rows, and what SVMs of fewer rows say of the others.

    With `negatives`, clutter and unknown vehicles count against every class. `balance` is the
    power by which rare classes are favoured, and `weight` the share of the second half. Either
    is chosen on the held-out rows if None.

    Where a network has learnt the labels, only the rows that are `unseen` by it count as held out,
    and no class can stand in for an unknown one.
    """
    count, total = len(targets), len(halves[0].codes)
    # Many rows calibrate well from few fits, and every fit costs a streamed pass its share.
    large = total > gram_rows
    teams = 0 if unseen is not None else 1 if large else _TEAMS
    folds = min(folds, 3) if large else folds
    fits = _draw_fits(targets, groups, total, classes, folds, teams, negatives, seed)
    signs = _signs(fits.targets, classes, negatives)[:, classes if fit_own else 0 :]
    options = {"hinge": hinge, "streamed": large, "seed": seed, "threads": threads}
    svms, scored = zip(*(_fit_half(h, fits, signs, options, progress) for h in halves), strict=True)
    if own := fit_own(fits) if fit_own else None:
        scored = (np.concatenate([own.scores.astype(np.float32), scored[0]], axis=2),)

    known, fold = fits.known[:count], fits.folds[:count]
    spread = np.array(
        [len(set(fold[targets == target])) > 1 for target in range(targets.max() + 1)]
    )
    usable, held = spread[targets] | ~known, np.ones(count, bool) if unseen is None else unseen
    if guessed := not (usable & known & held).any():
        usable, held = np.ones(count, bool), np.ones(count, bool)
    judged = np.flatnonzero(usable & known & held)

    if len(halves) == 1:
        weight = 1.0
    elif weight is None:
        first, second = (each[judged, 1 + fold[judged], :classes] for each in scored)
        weight = 0.5 if guessed else best_weight(first, second, targets[judged])
    shares = [1 - weight, weight][-len(halves) :]
    blended = scored[0] if len(halves) == 1 else scored[0] * shares[0] + scored[1] * shares[1]
    if guessed:
        blended[:, 1 : 1 + folds, :classes] = _GUESS * (blended[:, :1, :classes] + 1) - 1

    counts = np.bincount(targets[known])
    if balance is None:
        balance = best_power(blended[judged, 1 + fold[judged], :classes], targets[judged], counts)
    gains = class_gains(counts, balance)
    stretch(blended, gains)
    out_of_fold = blended[np.arange(total), 1 + fits.folds]
    rows, stood_in = np.flatnonzero(held), np.flatnonzero(fits.absent_from >= 0)
    held_out = HeldOut(
        rows=rows,
        scores=out_of_fold[rows],
        targets=targets[rows],
        folds=fold[rows],
        usable=usable[rows],
        stand_ins=blended[stood_in, fits.absent_from[stood_in]],
        stand_in_targets=targets[stood_in],
        clutter=out_of_fold[count:, VEHICLE],
        guessed=guessed,
    )
    if own:
        return FirstStage(list(svms), held_out, weight, own, gains)
    weighted = [stretched(each, gains).times(by) for each, by in zip(svms, shares, strict=True)]
    return FirstStage(weighted, held_out, weight)


def _draw_fits(
    targets: np.ndarray,
    groups: np.ndarray,
    total: int,
    classes: int,
    folds: int,
    teams: int,
    negatives: bool,
    seed: int,
) -> Fits:
    """All rows, all but each fold, and then without up to `teams` groups of classes as well."""
    clutter = np.arange(total - len(targets))
    fold = np.concatenate([draw_folds(targets, groups, count=folds, seed=seed), clutter % folds])
    every = np.concatenate([targets, np.full(len(clutter), _CLUTTER)])
    known = (every >= 0) & (every < classes)
    teams = min(teams, classes) if classes > 2 else 0  # one class alone is no model to learn from
    team_of_class = np.random.default_rng(seed).permutation(classes) % _TEAMS
    team = np.where(known, team_of_class[np.where(known, every, 0)], -1)
    kept = [np.ones(total, bool), *(fold != number for number in range(folds))]
    kept += [(fold != number % folds) & (team != number) for number in range(teams)]
    absent_from = np.where(known & (team < teams), 1 + folds + team, -1)
    return Fits(every, classes, fold, kept, absent_from, negatives)


def _fit_half(
    half: Half,
    fits: Fits,
    signs: np.ndarray,
    options: dict[str, Any],
    progress: Callable[[int, int], None],
) -> tuple[Linear, np.ndarray]:
    """The functions of the first fit, and the (n, fits, columns) scores of them all."""
    problems = np.hstack([signs * rows[:, None] for rows in fits.kept])
    solution = svm.solve(
        half.codes, problems, cost=half.cost, rescale=half.signed, progress=progress, **options
    )
    scores = solution.scores.reshape(len(signs), len(fits.kept), -1)
    likeness, held_out_likeness = _likeness(half.codes, fits.known)
    scores[:, :, ORDINARY] = held_out_likeness[:, None]
    return solution.linear(half.codes, slice(0, signs.shape[1] + ORDINARY)).joined(likeness), scores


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
