"""The paper's two MLPs, which turn SVM scores into probabilities (sections III-B3 and III-C).

Besides the hidden layer, each class's score reaches its own output directly, through one shared
gain. Where there are too few rows to teach the hidden layer, weight decay silences it, and what
remains is a softmax of the scores at a fitted temperature: still well calibrated.
"""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np
import scipy

from vmmr.classify.held_out import ORDINARY, HeldOut
from vmmr.data.labels import UNKNOWN_LABELS
from vmmr.threads import in_order

_ROWS = 12_000  # more teach so small a network nothing new
_ITERATIONS = 40
_SPREAD = 4.0  # brings the scores that matter to about unit size


@dataclass(frozen=True)
class Mlp:
    classes: int  # the first inputs and the first outputs are theirs
    gain: np.ndarray  # (1,)
    inner: np.ndarray  # (inputs, hidden)
    inner_bias: np.ndarray  # (hidden,)
    outer: np.ndarray  # (hidden, outputs)
    outer_bias: np.ndarray  # (outputs,)

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        """(n, inputs or more) scores to (n, outputs) probabilities."""
        return self._forward(_inputs(scores[:, : len(self.inner)]))[1]

    def _forward(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        hidden = np.maximum(x @ self.inner + self.inner_bias, 0)
        logits = hidden @ self.outer + self.outer_bias
        logits[:, : self.classes] += self.gain * x[:, : self.classes]
        odds = np.exp(np.maximum(logits - logits.max(axis=1, keepdims=True), -50))
        return hidden, odds / odds.sum(axis=1, keepdims=True)


@dataclass(frozen=True)
class Mlps:
    first: Mlp  # from the classes' scores, to the classes
    second: Mlp | None  # from all SVMs' scores, to the unknown labels too, if any had examples

    def __call__(self, scores: np.ndarray) -> "Outputs":
        return Outputs(self.first(scores), self.second(scores) if self.second else None)


@dataclass(frozen=True)
class Outputs:
    first: np.ndarray  # (n, C)
    second: np.ndarray | None  # (n, C + 3)
    # By a type classifier, the (n,) probabilities of being a vehicle, and then of a heavy type:
    vehicle: np.ndarray | None = None
    heavy: np.ndarray | None = None


def _inputs(scores: np.ndarray) -> np.ndarray:
    return (scores + 1) * _SPREAD


def fit_mlp(
    scores: np.ndarray,
    targets: np.ndarray,
    *,
    classes: int,
    outputs: int,
    hidden: int,
    decay: float,
    seed: int,
) -> Mlp:
    """Minimise the cross-entropy on (n, inputs) `scores` by L-BFGS."""
    rng = np.random.default_rng(seed)
    rows = np.sort(rng.permutation(len(scores))[:_ROWS])
    x = _inputs(scores[rows]).astype(np.float32)
    count, inputs = x.shape
    # As if one more row had each label equally (Platt): rows without a mistake prove no certainty.
    doubt = 1 / (count + 2)
    wanted = np.full((count, outputs), doubt / outputs, np.float32)
    wanted[np.arange(count), targets[rows]] += 1 - doubt
    shapes = [(1,), (inputs, hidden), (hidden,), (hidden, outputs), (outputs,)]
    ends = np.cumsum([math.prod(shape) for shape in shapes])

    def unpack(flat: np.ndarray) -> Mlp:
        parts = np.split(flat.astype(np.float32), ends[:-1])
        return Mlp(
            classes, *(part.reshape(shape) for part, shape in zip(parts, shapes, strict=True))
        )

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        net = unpack(flat)
        active, found = net._forward(x)
        error = found - wanted
        back = (error @ net.outer.T) * (active > 0)
        direct = (error[:, :classes] * x[:, :classes]).sum()
        slopes = (direct, x.T @ back, back.sum(0), active.T @ error)
        gradient = np.concatenate([np.ravel(slope) for slope in (*slopes, error.sum(0))])
        penalised = np.concatenate([[0], flat[1:]])
        entropy = -(wanted * np.log(found)).sum(dtype=float)
        return entropy + decay / 2 * penalised @ penalised, gradient + decay * penalised

    start = rng.normal(0, 0.05, ends[-1])
    start[0] = 1
    best = scipy.optimize.minimize(
        loss, start, jac=True, method="L-BFGS-B", options={"maxiter": _ITERATIONS}
    )
    return unpack(best.x)


def fit_mlps(
    held_out: HeldOut, *, hidden: int, decay: float, seed: int, threads: int = 1
) -> tuple[Mlps, Outputs]:
    """The MLPs of all held-out rows, and each row's outputs from MLPs that left its fold out."""
    classes = held_out.classes
    scores, targets = held_out.scores, held_out.targets
    fit = partial(fit_mlp, classes=classes, hidden=hidden, decay=decay, seed=seed)

    def fit_both(without: int) -> Mlps:
        rows = held_out.usable & (held_out.folds != without)
        known = rows & held_out.known
        first = fit(scores[known, :classes], targets[known], outputs=classes)
        if not held_out.unknown.any():
            return Mlps(first, None)
        outputs = classes + len(UNKNOWN_LABELS)
        return Mlps(first, fit(scores[rows, :ORDINARY], targets[rows], outputs=outputs))

    folds = np.unique(held_out.folds)
    whole, *parts = in_order(fit_both, [-1, *folds], threads)
    crossed = whole(held_out.scores)
    for fold, part in zip(folds, parts, strict=True):
        rows = held_out.folds == fold
        outputs = part(held_out.scores[rows])
        crossed.first[rows] = outputs.first
        if crossed.second is not None:
            crossed.second[rows] = outputs.second
    return whole, crossed
