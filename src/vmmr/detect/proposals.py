"""From the placements of a frame to one box for each vehicle.

Non-maximum suppression runs twice: before box regression, to spare it, and after it. A box that
is kept then moves to the mean of those that it suppressed, by their votes.
"""

from typing import NamedTuple

import numpy as np

from vmmr.detect.filters import Filters
from vmmr.detect.overlap import moved, sides, suppress
from vmmr.detect.pyramid import Pyramid
from vmmr.detect.regression import Regression
from vmmr.detect.search import Search

PLACEMENTS = 3000  # the best of a frame that are looked at
ALIKE, VOTERS = 0.75, 400  # of placements that overlap so much, one is regressed and votes for all
SAME, MOST = 0.4, 200  # regressed boxes that overlap so much are one proposal
SHARP = 3.0  # a vote is the exponential of this times the score


class Proposals(NamedTuple):
    boxes: np.ndarray  # (n, 4) in the pyramid's units, inside the frame
    scores: np.ndarray  # (n,) falling
    support: np.ndarray  # (n,) the logarithm of the votes for each, its own being 1


class Proposer:
    def __init__(self, filters: Filters, regression: Regression) -> None:
        self._search, self._regression = Search(filters), regression.paired(filters)

    def __call__(self, pyramid: Pyramid, *, cascade: bool = True) -> Proposals:
        found = self._search.everywhere(pyramid, cascade=cascade).best(PLACEMENTS)
        boxes = self._search.boxes(found)
        leaders = suppress(boxes, ALIKE, VOTERS)
        voters = np.flatnonzero(leaders == np.arange(len(leaders)))
        weights = np.exp(SHARP * found.scores.astype(float))
        votes = np.bincount(leaders + 1, weights)[voters + 1]
        found = found.take(voters)
        rows = self._search.features(pyramid, found)
        boxes = moved(boxes[voters], self._regression(found.places[:, 0], rows, found.moves))
        boxes = np.clip(boxes, 0, np.tile(pyramid.extent, 2))
        leaders = suppress(boxes, SAME, MOST)
        kept = np.flatnonzero(leaders == np.arange(len(leaders)))
        shares = (leaders == kept[:, None]) * votes
        totals = shares.sum(axis=1)
        boxes = shares @ boxes / totals[:, None]
        support = np.log(totals / weights[voters[kept]])
        real = sides(boxes).min(axis=1) >= 2
        return Proposals(boxes[real], found.scores[kept][real], support[real])
