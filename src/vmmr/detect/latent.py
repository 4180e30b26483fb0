"""The latent SVM: placing the filters and fitting them, in turns.

A round places the filters on every box, and then mines some frames for hard negatives. Fitting
costs far less than mining, so the filters are fitted again after every few frames. Given the
placements, components share nothing, and each is a problem of its own.
"""

import dataclasses
from collections.abc import Sequence
from itertools import cycle, islice

import numpy as np

from vmmr.detect.filters import Filters
from vmmr.detect.frames import Frame
from vmmr.detect.mining import Miner
from vmmr.detect.scoring import NEVER
from vmmr.detect.svm import Examples, Solution, fit_svm, joined, stage_scores
from vmmr.features.hog import CHANNELS
from vmmr.threads import in_order

POSITIVE = 2.0  # what a missed vehicle costs, against a false one
LOSS = 0.15  # the share of barely acceptable placements that one gate of the cascade may stop
LOWEST = -1.05  # a placement that scores less is beyond the SVM's margin, and of no interest
HARD = 5  # negatives that a frame gives to a component, once the filters have settled
BATCH = 64  # frames between two fits, by then
SPARE = 300  # negatives that are always kept: with only the hardest, filters swing about


class Learner:
    """One component's examples, and the SVM that they give."""

    def __init__(self, positives: Examples, side: int, cost: float) -> None:
        self._part, self._cost = CHANNELS * side**2, cost
        self.examples, self._positives = positives, len(positives.rows)
        self._duals = np.zeros(self._positives)

    def place(self, positives: Examples) -> None:
        """A component that no vehicle suits any longer keeps those that it had."""
        if count := len(positives.rows):
            self.examples = joined([positives, self.examples.take(slice(self._positives, None))])
            self._duals = np.r_[np.zeros(count), self._duals[self._positives :]]
            self._positives = count

    def learn(self, negatives: Examples) -> tuple[Solution, np.ndarray]:
        """The solution and its gates. Negatives that are now easy are forgotten."""
        known = {row[::16].tobytes() for row in self.examples.rows[self._positives :]}
        new = negatives.take(np.flatnonzero([r[::16].tobytes() not in known for r in negatives.rows]))
        examples, duals = joined([self.examples, new]), np.pad(self._duals, (0, len(new.rows)))
        solution, gates, scores = self._fit(examples, duals, self._positives)
        first = self._positives
        hardest = first + np.argsort(-scores[first:], kind="stable")
        kept = np.r_[:first, hardest[: max(2 * np.count_nonzero(solution.duals[first:]), SPARE)]]
        self.examples, self._duals = examples.take(kept), solution.duals[kept]
        return solution, gates

    def without(self, left_out: np.ndarray) -> tuple[Solution, np.ndarray]:
        """What the examples give without those of the frames that `left_out` marks."""
        kept = ~left_out[self.examples.frames]
        if not kept[: self._positives].any():
            kept[:] = True
        count = kept[: self._positives].sum()
        return self._fit(self.examples.take(kept), self._duals[kept], count)[:2]

    def _fit(self, examples: Examples, duals: np.ndarray, positives: int) -> tuple:
        wanted = np.arange(len(duals)) < positives
        limits = self._cost * np.where(wanted, POSITIVE, 1)
        solution = fit_svm(examples, np.where(wanted, 1.0, -1.0), limits, duals)
        stages = stage_scores(examples, solution, self._part)
        return solution, _gates(stages, wanted), stages[:, -1]


def _gates(stages: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """What nearly every placement has at each stage, if it is to end on LOWEST or above.

    Each stage supplies some share of the lead that vehicles have over negatives. Examples are
    moved along those shares until they end on LOWEST, and then differ only by chance.
    """
    if wanted.all():
        return np.full(stages.shape[1], NEVER)
    lead = stages[wanted].mean(axis=0) - stages[~wanted].mean(axis=0)
    barely = stages - np.outer(stages[:, -1] - LOWEST, lead / max(lead[-1], 1e-3))
    return np.min([np.quantile(barely[kind], LOSS, axis=0) for kind in (wanted, ~wanted)], axis=0)


class LatentSvm:
    """Trains `filters`, whose shapes and anchors stay as they are."""

    def __init__(
        self, filters: Filters, frames: Sequence[Frame], order: np.ndarray, cost: float, threads: int
    ) -> None:
        self.filters, self._frames, self._cost, self._threads = filters, frames, cost, threads
        self._queue, self._batch = cycle(order.tolist()), 8
        self._learners: list[Learner] = []

    def round(self, mined: int) -> None:
        """Place the filters on all boxes, and learn from the mistakes in `mined` frames."""
        miner = Miner(self.filters, self._frames, self._threads)
        for c, positives in enumerate(miner.positives()):
            if c == len(self._learners):
                self._learners.append(Learner(positives, self.filters.shapes[c, 2], self._cost))
            self._learners[c].place(positives)
        while mined > 0:
            numbers = list(islice(self._queue, min(self._batch, len(self._frames))))
            miner = Miner(self.filters, self._frames, self._threads)
            negatives = miner.negatives(numbers, HARD if self._batch >= BATCH / 2 else 4 * HARD)
            pairs = zip(self._learners, negatives, strict=True)
            self.filters = self._with(in_order(lambda p: p[0].learn(p[1]), pairs, self._threads))
            mined, self._batch = mined - len(numbers), min(self._batch + 8, BATCH)

    def without(self, left_out: np.ndarray) -> Filters:
        """The filters that would have come of the frames that `left_out` does not mark."""
        return self._with(in_order(lambda each: each.without(left_out), self._learners, self._threads))

    def _with(self, found) -> Filters:
        solutions, gates = zip(*found, strict=True)
        weights = np.zeros_like(self.filters.weights)
        for row, solution in zip(weights, solutions, strict=True):
            row[: len(solution.weights)] = solution.weights
        return dataclasses.replace(
            self.filters,
            weights=weights,
            costs=np.array([solution.costs for solution in solutions], np.float32),
            bias=np.array([solution.bias for solution in solutions], np.float32),
            gates=np.array(gates, np.float32),
        )
