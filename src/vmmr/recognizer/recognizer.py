"""The object that `vmmr.load` returns: a detector, a classifier, or one after the other."""

import dataclasses
import os

import numpy as np

from vmmr.data.boxes import Box, cut
from vmmr.data.images import as_image
from vmmr.data.labels import UNKNOWN, UNKNOWN_LABELS, composed
from vmmr.detect.detector import detector_of
from vmmr.detect.network import Network
from vmmr.recognizer.classifier import Classifier, type_classifier
from vmmr.recognizer.model_file import Model
from vmmr.vehicle import Candidate, Vehicle, Verdict

Picture = str | os.PathLike[str] | np.ndarray


class Recognizer:
    """Finds and names the vehicles in a picture: a path, or a uint8 array, BGR or grey."""

    def __init__(self, model: Model) -> None:
        self.stored, self.settings, self.classes = model, model.settings, model.classes
        self.labels = [*self.classes, *UNKNOWN_LABELS]
        self.classifier = Classifier(model, model.parts) if model.parts else None
        self.detector = (
            detector_of(model.detector, model.settings.detector) if model.detector else None
        )
        self._types = None if model.parts else type_classifier(model)  # or the classifier has it
        self.threshold = model.settings.detector.least(neural=isinstance(model.detector, Network))

    def predict(self, image: Picture) -> list[Vehicle]:
        """Every vehicle, the surest detection first. Without a detector, the picture is one."""
        if not self.detector:
            return [self.classify(image)]
        frame = as_image(image)
        boxes, odds = self.detector(frame).above(self.threshold)
        found = zip(map(tuple, boxes.tolist()), odds.tolist(), strict=True)
        return [self._detected(frame, box, confidence) for box, confidence in found]

    def classify(self, crop: Picture) -> Vehicle:
        """The vehicle that fills the picture. A detector alone says whether it holds one."""
        image = as_image(crop)
        if self.classifier:
            return self.classifier.vehicle(self.classifier.score(image), image.shape)
        assert self.detector
        odds = float(self.detector(image).confidence.max(initial=0))
        vehicle = self._only_class(image, (0, 0, image.shape[1], image.shape[0]), odds)
        if odds >= self.threshold:
            return vehicle
        return dataclasses.replace(
            vehicle,
            label=UNKNOWN,
            known=False,
            confidence=1 - odds,
            make=None,
            type=None,
            make_confidence=None,
        )

    def verify(self, crop: Picture, label: str) -> Verdict:
        """Whether the vehicle is of the class `label`, which its plate's record may claim."""
        if self.classifier:
            return self.classifier.verify(as_image(crop), label)
        vehicle, taught = self.classify(crop), composed(label) == composed(self.classes[0])
        agrees = taught and vehicle.known and vehicle.confidence >= 0.5
        return Verdict(
            "match" if agrees else "cannot tell",
            label,
            None if taught else self.classes[0],
            vehicle,
        )

    def _detected(self, frame: np.ndarray, box: Box, odds: float) -> Vehicle:
        """A class is right only if the box holds a vehicle, so its confidence takes `odds` in."""
        if not self.classifier:
            return self._only_class(frame, box, odds)
        vehicle = self.classify(cut(frame, box))
        # Plain `unknown` claims no vehicle, and is right of a false detection too.
        confidence = odds * vehicle.confidence + (1 - odds) * (vehicle.label == UNKNOWN)
        return dataclasses.replace(
            vehicle,
            box=box,
            box_confidence=odds,
            confidence=confidence,
            candidates=[
                Candidate(each.label, odds * each.confidence) for each in vehicle.candidates
            ],
            make_confidence=vehicle.make_confidence and odds * vehicle.make_confidence,
        )

    def _only_class(self, frame: np.ndarray, box: Box, odds: float) -> Vehicle:
        label, make, types = self.classes[0], self.stored.makes[0] or None, self._types
        return Vehicle(
            box=box,
            box_confidence=odds,
            label=label,
            known=True,
            confidence=odds,
            candidates=[Candidate(label, odds)],
            make=make,
            make_confidence=odds if make else None,
            type=types.best_class(types.score(cut(frame, box))) if types else None,
        )
