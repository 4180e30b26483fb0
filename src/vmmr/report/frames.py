"""What a model found in whole frames, and what it made of it."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from vmmr.classify.metrics import NO_SHARE, Share
from vmmr.data.boxes import Box
from vmmr.data.scenes import Scene
from vmmr.detect.dpm import Dpm
from vmmr.detect.matching import FALSE, Detections, average_precision, match, precision_recall
from vmmr.detect.overlap import iou
from vmmr.recognizer.recognizer import Recognizer


class FrameFigures(NamedTuple):
    average_precision: float = math.nan
    cv_average_precision: float = math.nan  # on the training frames
    recall: Share = NO_SHARE  # these four are at the model's threshold
    precision: Share = NO_SHARE
    frame_accuracy: Share = NO_SHARE  # known vehicles that are found, with their class best
    named_from_frames: Share = NO_SHARE  # and with that class as their label


class Sighting(NamedTuple):
    """A true vehicle, and the detection that found it, whatever its confidence."""

    scene: Scene
    box: Box
    label: str
    found: Box | None
    overlap: float
    confidence: float  # 0 if none did
    answer: str = ""  # the label and the best known class, if it is above the threshold
    best: str = ""


@dataclass(frozen=True)
class Survey:
    """A model on frames that it was not trained on. The lists have an item for each."""

    model: Recognizer
    scenes: list[Scene]
    found: list[Detections]
    scores: list[np.ndarray] | None  # the SVMs' of the detections above the threshold
    own_boxes: bool = False  # the true boxes are the detector's own, and cannot judge it

    @cached_property
    def matches(self) -> list[np.ndarray]:
        pairs = zip(self.scenes, self.found, strict=True)
        return [match(found.boxes, scene.boxes, scene.ignored) for scene, found in pairs]

    @cached_property
    def sightings(self) -> list[Sighting]:
        sightings = []
        for number, scene in enumerate(self.scenes):
            boxes, confidence = self.found[number]
            finders = {vehicle: i for i, vehicle in enumerate(self.matches[number].tolist())}
            names, overlaps = self._names(number), iou(boxes, scene.boxes)
            for vehicle, (box, label) in enumerate(zip(scene.boxes, scene.labels, strict=True)):
                sighting = Sighting(scene, box, label, None, 0.0, 0.0)
                if (i := finders.get(vehicle)) is not None:
                    seen = tuple(boxes[i].tolist()), overlaps[i, vehicle], confidence[i]
                    sighting = Sighting(*sighting[:3], *seen, *(names[i] if i < len(names) else ()))
                sightings.append(sighting)
        return sightings

    @property
    def curve(self) -> np.ndarray:
        """(n, 2) recall and precision."""
        return precision_recall(*self._ranked, len(self.sightings))

    @property
    def false_alarms(self) -> list[tuple[Scene, Box, float]]:
        """The detections above the threshold that are on no true box, the surest first."""
        alarms = [
            (scene, tuple(boxes[i].tolist()), float(confidence[i]))
            for scene, (boxes, confidence), matches in zip(
                self.scenes, self.found, self.matches, strict=True
            )
            for i in np.flatnonzero((matches == FALSE) & (confidence >= self.model.threshold))
        ]
        return sorted(alarms, key=lambda alarm: -alarm[2])

    @cached_property
    def figures(self) -> FrameFigures:
        detector, classifier = self.model.stored.detector, self.model.classifier
        figures = FrameFigures(
            cv_average_precision=detector.validated if isinstance(detector, Dpm) else math.nan
        )
        if not self.own_boxes:
            hits = sum(each.confidence >= self.model.threshold for each in self.sightings)
            figures = figures._replace(
                average_precision=average_precision(*self._ranked, len(self.sightings)),
                recall=Share(int(hits), len(self.sightings)),
                precision=Share(int(hits), int(hits) + len(self.false_alarms)),
            )
        if classifier and self.scores is not None:
            targets = classifier.targets(each.label for each in self.sightings)
            known = targets < len(classifier.classes)
            best = classifier.targets(each.best for each in self.sightings) == targets
            named = classifier.targets(each.answer for each in self.sightings) == targets
            figures = figures._replace(
                frame_accuracy=Share.of(best[known]), named_from_frames=Share.of(named[known])
            )
        return figures

    @property
    def _ranked(self) -> tuple[np.ndarray, np.ndarray]:
        confidence = [np.empty(0), *(found.confidence for found in self.found)]
        return np.concatenate(confidence), np.concatenate([np.empty(0, int), *self.matches])

    def _names(self, number: int) -> list[tuple[str, str]]:
        """The label and the best known class of each detection above the threshold."""
        model = self.model
        if not model.classifier:
            return [(model.classes[0],) * 2] * len(self.found[number].above(model.threshold).boxes)
        if self.scores is None or not len(self.scores[number]):
            return []
        answers = model.classifier.answer(self.scores[number])[0]
        pairs = zip(answers.label, answers.best, strict=True)
        return [(model.labels[label], model.labels[best]) for label, best in pairs]
