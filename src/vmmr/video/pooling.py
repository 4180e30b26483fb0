"""One answer from a vehicle's best frames.

They are chosen by what the picture shows, and never by what the classifier says: of a hundred
frames of an unknown car, the one that looks most like a known one would pass for it.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from vmmr.data.boxes import Box, cut
from vmmr.features.preprocess import as_grey
from vmmr.recognizer.recognizer import Look, Recognizer

_POOLED = 7
_SIDE = 128  # of the picture on which sharpness is compared
_CUT_OFF = 0.3  # what a box is worth that touches the edge of the view


@dataclass
class Shot:
    quality: float
    time: float
    box: Box
    odds: float
    crop: np.ndarray
    look: Look | None = None  # computed when an answer first needs it


class Shots:
    """A vehicle's best frames so far, the best first."""

    def __init__(self) -> None:
        self.best: list[Shot] = []

    def offer(self, time: float, frame: np.ndarray, box: Box, odds: float, view: Box) -> None:
        crop = cut(frame, box)
        small = as_grey(cv2.resize(crop, (_SIDE, _SIDE)))
        sharpness = cv2.norm(cv2.Laplacian(small, cv2.CV_16S, ksize=3), cv2.NORM_L1)
        margin = min(box[0] - view[0], box[1] - view[1], view[2] - box[2], view[3] - box[3])
        whole = 1 if margin > 0.01 * crop.shape[1] else _CUT_OFF
        quality = odds**2 * whole * (crop.size * (sharpness + 1)) ** 0.5
        if len(self.best) < _POOLED or quality > self.best[-1].quality:
            shots = [*self.best, Shot(quality, time, box, odds, crop.copy())]
            self.best = sorted(shots, key=lambda shot: -shot.quality)[:_POOLED]

    def pooled(self, model: Recognizer) -> Look:
        """The mean of their scores, in the best one's box, unless that is surer than any of them.

        Frames of one pass share their mistakes, so they are no independent witnesses. The answer
        is known only if half of them are, and has at most the confidence of the surest.
        """
        first = self.best[0]
        shots = [shot for shot in self.best if shot.quality >= first.quality / 2]
        for shot in shots:
            shot.look = shot.look or model.look(shot.crop, odds=shot.odds)
        looks = [Look(first.box, first.odds, shot.look.scores) for shot in shots if shot.look]
        mean = looks[0]._replace(scores=np.mean([look.scores for look in looks], axis=0))
        answer, singles = model.vehicle(mean), [(model.vehicle(look), look) for look in looks]
        unknown = [pair for pair in singles if not pair[0].known]
        if 2 * len(unknown) > len(singles):
            return unknown[0][1] if answer.known else mean
        agreeing = [pair for pair in singles if pair[0].label == answer.label] or singles
        surest, look = max(agreeing, key=lambda pair: pair[0].confidence)
        return look if answer.known and answer.confidence > surest.confidence else mean
