"""The latent SVM: placing the filters and fitting them, in turns.

A round places the filters on every box, and then mines some frames for hard negatives. Fitting
costs far less than mining, so the filters are fitted again after every few frames. Given the
placements, components share nothing, and each is a problem of its own.
"""

import copy
import dataclasses
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vmmr.detect.components import with_parts
from vmmr.detect.filters import LOWEST, Filters
from vmmr.detect.frames import Frame
from vmmr.detect.mining import Miner
from vmmr.detect.scoring import NEVER
from vmmr.detect.svm import Examples, Solution, fit_svm, joined, stage_scores
from vmmr.features.hog import CHANNELS
from vmmr.threads import in_order

POSITIVE = 2.0  # what a missed vehicle costs, against a false one
LOSS = 0.15  # the share of barely acceptable placements that one gate of the cascade may stop
KEPT = 0.5  # of a trained root stays when parts join it, so that it still tells where to go on
PART_COST = 0.4  # of the roots' C: with parts, a row is longer and needs less
HARD = 5  # negatives that a frame gives to a component, once the filters have settled
BATCH = 64  # frames between two fits, by then
SPARE = 300  # negatives that are always kept: with only the hardest, filters swing about


class Learner(NamedTuple):
    """One component's examples, with their duals from the last fit."""

    examples: Examples
    wanted: np.ndarray  # (n,) true for a positive
    duals: np.ndarray

    def take(self, rows: np.ndarray) -> "Learner":
        return Learner(self.examples.take(rows), self.wanted[rows], self.duals[rows])

    def plus(self, examples: Examples, *, wanted: bool) -> "Learner":
        more = (0, len(examples.rows))
        marks = np.pad(self.wanted, more, constant_values=wanted)
        return Learner(joined([self.examples, examples]), marks, np.pad(self.duals, more))

    def placed(self, positives: Examples) -> "Learner":
        """A component that no vehicle suits any longer keeps those that it had."""
        return self.take(~self.wanted).plus(positives, wanted=True) if len(positives.rows) else self

    def without(self, frames: np.ndarray) -> "Learner":
        """Without the examples from the frames that are marked, unless no positive would remain."""
        kept = ~frames[self.examples.frames]
        return self.take(kept | self.wanted & ~(kept & self.wanted).any())

    def learn(
        self, negatives: Examples, cost: float, side: int, prior: np.ndarray
    ) -> tuple["Learner", Solution, np.ndarray]:
        """Itself without the negatives that are now easy, the solution, and its `_gates`."""
        known = {row[::16].tobytes() for row in self.examples.rows}
        new = np.flatnonzero([row[::16].tobytes() not in known for row in negatives.rows])
        examples, wanted, duals = self.plus(negatives.take(new), wanted=False)
        limits = cost * np.where(wanted, POSITIVE, 1)
        solution = fit_svm(examples, np.where(wanted, 1.0, -1.0), limits, duals, prior)
        stages = stage_scores(examples, solution, CHANNELS * side**2)
        count = wanted.sum() + max(2 * np.count_nonzero(solution.duals[~wanted]), SPARE)
        kept = np.lexsort((-stages[:, -1], ~wanted))[:count]
        learner = Learner(examples, wanted, solution.duals).take(kept)
        return learner, solution, _gates(stages, wanted)


def _gates(stages: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """(2, P + 1): what most placements that end on LOWEST have at each stage, and its slope.

    Each stage supplies some share of the lead that vehicles have over negatives. Examples are
    moved along those shares until they end on LOWEST, and then differ only by chance.
    """
    if not wanted.any():  # the component has no vehicles, and is never searched
        return np.array([np.full(stages.shape[1], -NEVER), np.zeros(stages.shape[1])])
    if wanted.all():
        return np.array([[NEVER] * (stages.shape[1] - 1) + [LOWEST], np.ones(stages.shape[1])])
    lead = stages[wanted].mean(axis=0) - stages[~wanted].mean(axis=0)
    shares = lead / max(lead[-1], 1e-3)
    barely = stages - np.outer(stages[:, -1] - LOWEST, shares)
    gates = np.min([np.quantile(barely[kind], LOSS, axis=0) for kind in (wanted, ~wanted)], axis=0)
    return np.array([gates, shares])


class LatentSvm:
    """Trains `filters`, whose shapes and anchors stay as they are."""

    def __init__(
        self,
        filters: Filters,
        frames: Sequence[Frame],
        order: np.ndarray,
        cost: float,
        threads: int,
    ) -> None:
        """Frames are mined in the `order` of their numbers, over and over."""
        self.filters, self._frames, self._cost, self._threads = filters, frames, cost, threads
        self._order, self._mined, self._batch = order, 0, 8
        self._roots: LatentSvm | None = None  # what these filters grew from
        self._learners: list[Learner] = []
        self._slopes = np.zeros_like(filters.gates)

    def with_parts(self, count: int) -> "LatentSvm":
        """The next phase, which starts without examples."""
        filters, order = with_parts(self.filters, count), np.roll(self._order, -self._mined)
        grown = LatentSvm(filters, self._frames, order, PART_COST * self._cost, self._threads)
        grown._roots = self
        return grown

    def place(self) -> None:
        """Find the positives anew."""
        positives = Miner(self.filters, self._frames, self._threads).positives()
        blank = (Learner(each.take(slice(0)), np.empty(0, bool), np.empty(0)) for each in positives)
        self._learners = list(map(Learner.placed, self._learners or blank, positives))

    def mine(self, count: int) -> None:
        """Learn from the mistakes in the next `count` frames, or twice in all if there are few."""
        stop = self._mined + min(count, 2 * len(self._order))
        while self._mined < stop:
            turns = self._mined + np.arange(min(self._batch, len(self._order)))
            numbers = self._order.take(turns, mode="wrap")
            most = HARD * (1 if len(turns) >= BATCH / 2 else 4)
            self._learn(Miner(self.filters, self._frames, self._threads).negatives(numbers, most))
            self._mined, self._batch = self._mined + len(turns), min(self._batch + 8, BATCH)

    def without(self, frames: np.ndarray) -> "LatentSvm":
        """A copy that has forgotten the frames that are marked, and will not mine them."""
        other = copy.copy(self)
        other._learners = [learner.without(frames) for learner in self._learners]
        other._roots = self._roots and self._roots.without(frames)
        other._order = self._order[~frames[self._order]]
        other._learn([learner.examples.take(slice(0)) for learner in self._learners])
        return other

    def gated_for(self, lowest: float) -> Filters:
        """The filters, with a cascade that lets only scores from `lowest` upwards through."""
        gates = self.filters.gates + np.float32(lowest - LOWEST) * self._slopes
        return dataclasses.replace(self.filters, gates=gates)

    def _learn(self, negatives: Sequence[Examples]) -> None:
        priors = np.zeros_like(self.filters.weights)
        if self._roots:
            priors[:, : self._roots.filters.weights.shape[1]] = KEPT * self._roots.filters.weights

        def learn(c: int) -> tuple[Learner, Solution, np.ndarray]:
            side, prior = self.filters.shapes[c, 2], priors[c, : self.filters.lengths[c]]
            return self._learners[c].learn(negatives[c], self._cost, side, prior)

        learnt = in_order(learn, range(len(negatives)), self._threads)
        learners, solutions, gates = zip(*learnt, strict=True)
        weights = np.zeros_like(self.filters.weights)
        for row, solution in zip(weights, solutions, strict=True):
            row[: len(solution.weights)] = solution.weights
        self._learners, self._slopes = list(learners), np.array(gates, np.float32)[:, 1]
        self.filters = dataclasses.replace(
            self.filters,
            weights=weights,
            costs=np.array([solution.costs for solution in solutions], np.float32),
            bias=np.array([solution.bias for solution in solutions], np.float32),
            gates=np.array(gates, np.float32)[:, 0].copy(),
        )
