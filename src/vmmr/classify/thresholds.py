"""Choosing the thresholds, and calibrating the confidence, from held-out training rows alone.

Every rule turns away the same share of the held-out known vehicles. That needs no example of an
unknown one. The SVMs behind those scores saw fewer photos than the model's own, so the share
errs on the safe side.
"""

import numpy as np

from vmmr.classify.decision import (
    LOWEST,
    Thresholds,
    beta_terms,
    familiarity,
    make_shares,
    strengths,
    unknown_confidence,
)
from vmmr.classify.held_out import HEAVY, HEAVY_OFFSET, LIGHT_OFFSET, VEHICLE, HeldOut
from vmmr.classify.logistic import fit_logistic
from vmmr.classify.mlp import Mlps, Outputs

# The VEHICLE score is 1 on vehicles and -1 on drawn clutter. Photos of other things fall between,
# so the threshold goes as high as half the allowed share lets it, within these limits.
_VEHICLE_RANGE = (0.0, 0.6)
# The confidence assumes these shares of the pictures, unless the training rows have more unknowns.
_UNKNOWN_SHARE = 0.05
_CLUTTER_SHARE = 0.01
_ACCUSED = 0.005  # the share of true claims that may be called a mismatch
_MISMATCH_AT_MOST = 0.02


def fit_thresholds(
    held_out: HeldOut,
    mlps: Mlps,
    crossed: Outputs,
    makes: np.ndarray,
    *,
    turn_away: float,
    t1: float | None,
    t2: float | None,
) -> Thresholds:
    """`crossed` holds the MLPs' outputs for the held-out rows; t1 and t2 are tuned if None."""
    known, classes = held_out.known, held_out.classes
    scores, targets = held_out.scores[known], held_out.targets[known]
    vehicle = float(np.clip(lowest_kept(scores[:, VEHICLE], turn_away / 2), *_VEHICLE_RANGE))
    is_vehicle = held_out.scores[:, VEHICLE] >= vehicle

    def threshold(values: np.ndarray) -> float:
        return lowest_kept(np.where(is_vehicle[known], values, LOWEST), turn_away)

    typical = _typical(scores, targets, classes)
    familiar = familiarity(scores, typical)
    best = held_out.scores[:, :classes].argmax(axis=1)
    sure = crossed.first[np.arange(len(best)), best]
    if crossed.second is None:
        t1 = float(np.nextafter(threshold(sure[known]), -1)) if t1 is None else t1
        t2 = 0.0 if t2 is None else t2
    else:
        doubt = unknown_confidence(crossed.second, classes)
        t1, t2 = _tune_pair(held_out, sure, doubt, is_vehicle, turn_away, t1, t2)
    claims = crossed.first[known][np.arange(len(targets)), targets]
    terms, right = beta_terms(sure[known]), best[known] == targets
    return Thresholds(
        vehicle=vehicle,
        novelty=threshold(familiar),
        top_score=threshold(scores[:, :classes].max(axis=1)),
        t1=t1,
        t2=t2,
        mismatch=min(lowest_kept(claims, _ACCUSED), _MISMATCH_AT_MOST),
        typical=typical,
        right=fit_logistic(terms[right], terms[~right], towards=np.array([1.0, 1.0, 0.0])),
        novel=_novel_curve(held_out, familiar, typical),
        clutter=fit_logistic(held_out.clutter, held_out.scores[:, VEHICLE], prior=_CLUTTER_SHARE),
        heavy=_heavy_curve(held_out),
        sibling=_sibling_curve(held_out, mlps, makes),
    )


def lowest_kept(values: np.ndarray, share: float) -> float:
    """A threshold that at most `share` of new values fall below, if there are enough to tell.

    A new value is as likely in each of the n + 1 gaps between those seen. With too few, the
    lowest has to do.
    """
    if share == 0:
        return LOWEST
    return float(np.sort(values)[max(int(share * (len(values) + 1)) - 1, 0)])


def _typical(scores: np.ndarray, targets: np.ndarray, classes: int) -> np.ndarray:
    """Each class's mean strength, drawn towards that of all classes as if by three more photos."""
    own = strengths(scores, classes)[np.arange(len(targets)), targets]
    sums, counts = np.bincount(targets, own, classes), np.bincount(targets, minlength=classes)
    return np.maximum((sums + 3 * own.mean()) / (counts + 3), 0.01)


def _tune_pair(
    held_out: HeldOut,
    sure: np.ndarray,
    doubt: np.ndarray,
    is_vehicle: np.ndarray,
    turn_away: float,
    t1: float | None,
    t2: float | None,
) -> tuple[float, float]:
    """The pair that refuses most unknown examples within the share.

    Of equals, the strictest: vehicles never seen are harder to tell than the examples are.
    """
    grid = np.concatenate([np.arange(0, 1, 0.025), [0.99, 0.999, 1]]).round(3)
    firsts, seconds = (grid if t is None else np.array([t]) for t in (t1, t2))

    def refused(rows: np.ndarray) -> np.ndarray:
        both = rows & is_vehicle
        below, above = sure[both, None] <= firsts, doubt[both, None] > seconds
        return (below.T.astype(float) @ above + (rows & ~is_vehicle).sum()) / rows.sum()

    lost, caught = refused(held_out.known), refused(held_out.unknown)
    merit = np.where(lost <= max(turn_away, lost.min()), caught + 1e-3 * lost, -1)
    i, j = np.unravel_index(merit.argmax(), merit.shape)
    return float(firsts[i]), float(seconds[j])


def _novel_curve(held_out: HeldOut, familiar: np.ndarray, typical: np.ndarray) -> np.ndarray:
    strangers = np.concatenate([held_out.stand_ins, held_out.scores[held_out.unknown]])
    # A few made-up values carry two classes, which have no stand-ins, and vanish among real ones.
    assumed = np.median(familiar) * np.linspace(0.3, 0.8, 6)
    return fit_logistic(
        np.concatenate([familiarity(strangers, typical), assumed]),
        familiar,
        prior=max(held_out.unknown.mean(), _UNKNOWN_SHARE),
    )


def _heavy_curve(held_out: HeldOut) -> np.ndarray | None:
    heavy, light = (
        held_out.scores[held_out.targets == held_out.classes + offset, HEAVY]
        for offset in (HEAVY_OFFSET, LIGHT_OFFSET)
    )
    if not (len(heavy) and len(light)):
        return None
    # The SVM's own targets: one example of each, held out, would otherwise teach the reverse.
    return fit_logistic(np.append(heavy, [1, 1, 1]), np.append(light, [-1, -1, -1]))


def _sibling_curve(held_out: HeldOut, mlps: Mlps, makes: np.ndarray) -> np.ndarray:
    if makes.max() < 0:
        return np.zeros(2)
    shares = make_shares(mlps.first(held_out.stand_ins), makes)
    right = shares.argmax(axis=1) == makes[held_out.stand_in_targets]
    top = shares.max(axis=1)
    return fit_logistic(np.append(top[right], 1), np.append(top[~right], [0, 1]))
