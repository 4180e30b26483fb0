"""From a crop to its label. Training scores its test rows with the same object."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from vmmr.classify.decision import Answers, decide, make_shares, number_makes
from vmmr.classify.held_out import EXTRA_COLUMNS, PLAIN_OFFSET, VEHICLE
from vmmr.classify.logistic import logistic
from vmmr.classify.mlp import Outputs
from vmmr.data.boxes import Box
from vmmr.data.labels import UNKNOWN_LABELS, composed, is_among
from vmmr.errors import nearest_name
from vmmr.methods.choice import coder_of
from vmmr.recognizer.model_file import Model, Parts
from vmmr.vehicle import Candidate, Vehicle, Verdict

CANDIDATES = 5


class Classifier:
    def __init__(self, model: Model, parts: Parts) -> None:
        self.settings, self.classes, self.parts = model.settings, model.classes, parts
        self.labels = [*self.classes, *UNKNOWN_LABELS]
        self._numbers = {composed(label): number for number, label in enumerate(self.labels)}
        self._makes, self._make_of = number_makes(model.makes)
        self._columns = len(self.classes) + EXTRA_COLUMNS
        self.code = coder_of(self.settings, parts.codebook, parts.extractor)
        self.types: Classifier | None = type_classifier(model)
        self._heavy = np.array(
            is_among(self.types.classes if self.types else [], self.settings.types.heavy), bool
        )

    def verdict(self, scores: np.ndarray, box: Box, label: str) -> Verdict:
        vehicle, answers, first = self._examine(scores, box)
        number = int(self.targets([label])[0])
        if number >= len(self.classes):
            return Verdict("cannot tell", label, nearest_name(label, self.classes), vehicle)
        if answers.label[0] == number and vehicle.confidence >= 0.5:
            return Verdict("match", label, None, vehicle)
        unlikely = number != answers.best[0] and first[number] < self.parts.thresholds.mismatch
        accused = unlikely and answers.is_vehicle[0]
        return Verdict("mismatch" if accused else "cannot tell", label, None, vehicle)

    def score(self, crop: np.ndarray, code: np.ndarray | None = None) -> np.ndarray:
        """(1, C + 3) scores: the paper's first stage. Those of the types follow, if it has any."""
        scores = self.parts.scorer((self.code(crop) if code is None else code)[None])
        return np.hstack([scores, self.types.score(crop)]) if self.types else scores

    def answer(self, scores: np.ndarray) -> tuple[Answers, Outputs]:
        """The later stages, for any number of rows of scores."""
        own, typed = scores[:, : self._columns], scores[:, self._columns :]
        outputs = self.weighed(self.parts.mlps(own), typed)
        return decide(own, outputs, self.parts.thresholds, self.settings.unknown.rule), outputs

    def weighed(self, outputs: Outputs, typed: np.ndarray | None) -> Outputs:
        """With how likely each picture is a vehicle, and a heavy one, by its types' scores."""
        if not self.types or typed is None:
            return outputs
        limits, likeness = self.types.parts.thresholds, typed[:, VEHICLE]
        vehicle = (likeness >= limits.vehicle) * (1 - logistic(limits.clutter, likeness))
        heavy = self.types.parts.mlps.first(typed)[:, self._heavy].sum(axis=1)
        # The weight goes by the best type, even where two others are together a little likelier.
        is_heavy = self._heavy[typed[:, : len(self._heavy)].argmax(axis=1)]
        heavy = np.where(is_heavy, np.maximum(heavy, 0.501), np.minimum(heavy, 0.5))
        return replace(outputs, vehicle=vehicle, heavy=heavy)

    def best_class(self, scores: np.ndarray) -> str:
        return self.classes[scores[0, : len(self.classes)].argmax()]

    def vehicle(self, scores: np.ndarray, box: Box) -> Vehicle:
        """All that follows from the `score` of the crop in `box`."""
        return self._examine(scores, box)[0]

    def targets(self, labels: Iterable[str]) -> np.ndarray:
        """Each label's place in `self.labels`. A class that was not taught is unknown."""
        unknown = len(self.classes) + PLAIN_OFFSET
        return np.array([self._numbers.get(composed(name), unknown) for name in labels], np.int64)

    def _examine(self, scores: np.ndarray, box: Box) -> tuple[Vehicle, Answers, np.ndarray]:
        answers, outputs = self.answer(scores)
        first, label = outputs.first[0], int(answers.label[0])
        ranked = np.argsort(-scores[0, : len(self.classes)], kind="stable")[:CANDIDATES]
        # The SVMs rank. Where the MLP disagrees, a runner-up is still never said to be surer.
        shares = _with_share(first, ranked[0], answers.best_odds[0])
        odds = np.minimum.accumulate(shares[ranked]) * answers.known_odds[0]
        make, make_confidence = self._make(answers, shares)
        vehicle = Vehicle(
            box=box,
            box_confidence=None,
            label=self.labels[label],
            known=label < len(self.classes),
            confidence=float(answers.confidence[0]),
            candidates=[
                Candidate(self.classes[number], confidence)
                for number, confidence in zip(ranked.tolist(), odds.tolist(), strict=True)
            ],
            make=make,
            make_confidence=make_confidence,
            type=self.types.best_class(scores[:, self._columns :]) if self.types else None,
        )
        return vehicle, answers, first

    def _make(self, answers: Answers, classes: np.ndarray) -> tuple[str | None, float | None]:
        """A known vehicle's class's make; an unknown one's likeliest."""
        if not (self._makes and answers.is_vehicle[0]):
            return None, None
        shares, label = make_shares(classes, self._make_of), answers.label[0]
        number = self._make_of[label] if label < len(self.classes) else shares.argmax()
        if number < 0:
            return None, None
        as_sibling = logistic(self.parts.thresholds.sibling, shares[number])
        odds = answers.known_odds[0] * shares[number] + answers.novel_odds[0] * as_sibling
        return self._makes[number], float(odds)


def type_classifier(model: Model) -> Classifier | None:
    types = model.types
    return Classifier(types, types.parts) if types and types.parts else None


def _with_share(shares: np.ndarray, index: int, share: float) -> np.ndarray:
    """`shares` with one of them replaced, and the others scaled to make up the whole."""
    rest = shares.copy()
    rest[index] = 0
    rest *= (1 - share) / rest.sum()
    rest[index] = share
    return rest
