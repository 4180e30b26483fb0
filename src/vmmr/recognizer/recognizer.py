"""The object that `vmmr.load` returns: a detector, a classifier, or one after the other."""

import dataclasses
import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from vmmr.data.boxes import Box, clip, cut
from vmmr.data.images import as_image
from vmmr.data.labels import UNKNOWN, UNKNOWN_LABELS, composed
from vmmr.detect.detector import detector_of
from vmmr.detect.matching import Detections
from vmmr.detect.network import Network
from vmmr.recognizer.classifier import Classifier, type_classifier
from vmmr.recognizer.model_file import Model
from vmmr.vehicle import Candidate, Vehicle, Verdict

Picture = str | os.PathLike[str] | np.ndarray


class Look(NamedTuple):
    """All that is computed from one vehicle's pixels. Its answers follow from this."""

    box: Box
    odds: float | None  # that the box holds a vehicle, if a detector said so
    scores: np.ndarray  # (1, columns) of the classes and the types, as far as the model has any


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
        return list(map(self.vehicle, self.search(as_image(image))))

    def classify(self, crop: Picture) -> Vehicle:
        """The vehicle that fills the picture. A detector alone says whether it holds one."""
        return self.vehicle(self.look(as_image(crop)))

    def verify(self, crop: Picture, label: str) -> Verdict:
        """Whether the vehicle is of the class `label`, which its plate's record may claim."""
        return self.verdict(self.look(as_image(crop)), label)

    def search(self, frame: np.ndarray, region: Box | None = None) -> list[Look]:
        """A look at each vehicle in the frame, or in its `region`."""
        if not self.detector:
            return [self.look(frame, region)]
        boxes, odds = self.detect(frame, region).above(self.threshold)
        return [self.look(frame, *each) for each in zip(boxes.tolist(), odds.tolist(), strict=True)]

    def detect(self, frame: np.ndarray, region: Box | None = None) -> Detections:
        """Down to the least likely."""
        assert self.detector
        found = self.detector(cut(frame, region))
        corner = np.maximum(region[:2] * 2, 0) if region else 0
        return found._replace(boxes=found.boxes + corner)

    def look(
        self, frame: np.ndarray, box: Sequence[int] | None = None, odds: float | None = None
    ) -> Look:
        """At the vehicle in `box`, or in the whole picture."""
        height, width = frame.shape[:2]
        own = clip(tuple(box or (0, 0, width, height)), width, height)  # type: ignore[arg-type]
        crop, scorer = cut(frame, own), self.classifier or self._types
        if odds is None and self.detector and not self.classifier:
            odds = float(self.detector(crop).confidence.max(initial=0))
        return Look(own, odds, scorer.score(crop) if scorer else np.empty((1, 0)))

    def vehicle(self, look: Look) -> Vehicle:
        if not self.classifier:
            return self._only_class(look)
        return _detected(self.classifier.vehicle(look.scores, look.box), look.odds)

    def verdict(self, look: Look, label: str) -> Verdict:
        """A box that more likely holds no vehicle says nothing either way."""
        if self.classifier:
            verdict = self.classifier.verdict(look.scores, look.box, label)
            answer = "cannot tell" if look.odds is not None and look.odds < 0.5 else verdict.answer
            return Verdict(answer, label, verdict.nearest, _detected(verdict.vehicle, look.odds))
        vehicle, taught = self._only_class(look), composed(label) == composed(self.classes[0])
        agrees = taught and vehicle.known and vehicle.confidence >= 0.5
        nearest = None if taught else self.classes[0]
        return Verdict("match" if agrees else "cannot tell", label, nearest, vehicle)

    def as_json(self, looks: Iterable[Look], expect: str | None = None) -> list[dict]:
        """The vehicles as the command and the service give them, with any verdict on a claim."""
        if expect is None:
            return [_plain(self.vehicle(look)) for look in looks]
        verdicts = (self.verdict(look, expect) for look in looks)
        return [_plain(v.vehicle) | {"verdict": v.answer, "nearest": v.nearest} for v in verdicts]

    def _only_class(self, look: Look) -> Vehicle:
        label, odds = self.classes[0], look.odds or 0.0
        known = odds >= self.threshold
        make, types = self.stored.makes[0] if known else None, self._types
        return Vehicle(
            box=look.box,
            box_confidence=odds,
            label=label if known else UNKNOWN,
            known=known,
            confidence=odds if known else 1 - odds,
            candidates=[Candidate(label, odds)],
            make=make or None,
            make_confidence=odds if make else None,
            type=types.best_class(look.scores) if types and known else None,
        )


def _plain(vehicle: Vehicle) -> dict:
    """What `dataclasses.asdict` gives, in a twentieth of its time."""
    return vars(vehicle) | {"candidates": list(map(vars, vehicle.candidates))}


def _detected(vehicle: Vehicle, odds: float | None) -> Vehicle:
    """A class is right only if the box holds a vehicle, so its confidence takes `odds` in."""
    if odds is None:
        return vehicle
    # Plain `unknown` claims no vehicle, and is right of a false detection too.
    confidence = odds * vehicle.confidence + (1 - odds) * (vehicle.label == UNKNOWN)
    return dataclasses.replace(
        vehicle,
        box_confidence=odds,
        confidence=confidence,
        candidates=[Candidate(each.label, odds * each.confidence) for each in vehicle.candidates],
        make_confidence=vehicle.make_confidence and odds * vehicle.make_confidence,
    )
