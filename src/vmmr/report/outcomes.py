"""What one model of a run answered, and how well it did."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from vmmr.classify.decision import Answers, Rule, decide
from vmmr.classify.held_out import PLAIN_OFFSET, HeldOut
from vmmr.classify.metrics import Figures, is_right, measure
from vmmr.classify.mlp import Outputs
from vmmr.classify.suspects import suspects
from vmmr.data.columns import Table
from vmmr.methods.coarse_to_fine import Views
from vmmr.methods.subclasses import Subclasses
from vmmr.recognizer.classifier import Classifier
from vmmr.recognizer.recognizer import Recognizer
from vmmr.report.frames import FrameFigures, Survey
from vmmr.report.slices import Slice, slices_of


class Scored(NamedTuple):
    """Vehicles that a model was not trained on."""

    scores: np.ndarray
    outputs: Outputs
    targets: np.ndarray

    def only(self, rows: np.ndarray) -> "Scored":
        given = {name: each for name, each in vars(self.outputs).items() if each is not None}
        outputs = replace(self.outputs, **{name: each[rows] for name, each in given.items()})
        return Scored(self.scores[rows], outputs, self.targets[rows])


class TrialFigures(NamedTuple):
    scored: Figures  # on the test rows, or else as `validated`
    validated: Figures  # by cross-validation on the training rows
    tested: bool
    frames: FrameFigures = FrameFigures()
    table: int = 0  # the same for settings that have the same rows
    # For each of those: 1 if its best class was right, 0 if wrong, -1 if unknown or not scored.
    hits: np.ndarray | None = None


@dataclass(frozen=True)
class Trial:
    """The classifier of one setting with one seed, on the given boxes."""

    model: Classifier
    table: Table
    held_out: HeldOut
    crossed: Outputs
    test_scores: np.ndarray | None
    typed: np.ndarray | None  # the type classifier's scores of the rows that are scored
    subclasses: Subclasses | None
    weight: float | None  # of the second half, where the code has two
    views: Views | None

    @cached_property
    def validated(self) -> Scored:
        typed = self.typed if self.test_scores is None else None
        outputs = self.model.weighed(
            self.crossed, None if typed is None else typed[self.held_out.rows]
        )
        every = Scored(self.held_out.scores, outputs, self.held_out.targets)
        return every.only(np.full(len(every.targets), not self.held_out.guessed))

    @cached_property
    def scored(self) -> Scored:
        if self.test_scores is None:
            return self.validated
        targets = self.model.targets(self.table.labels[row] for row in self.table.test_rows)
        outputs = self.model.weighed(self.model.parts.mlps(self.test_scores), self.typed)
        return Scored(self.test_scores, outputs, targets)

    @cached_property
    def validated_rows(self) -> list[int]:
        held = self.held_out.rows[: len(self.validated.targets)]
        return [self.table.train_rows[row] for row in held]

    @cached_property
    def rows(self) -> list[int]:
        """The rows of the table that were scored."""
        return self.table.test_rows or self.validated_rows

    @cached_property
    def with_stand_ins(self) -> Scored:
        """The held-out known vehicles, and as unknown ones those whose class was left out."""
        held = self.held_out
        scores = np.concatenate([held.scores[held.known], held.stand_ins])
        unknown = np.full(len(held.stand_ins), held.classes + PLAIN_OFFSET)
        outputs = self.model.parts.mlps(scores)
        known = self.validated.only(held.known[: len(self.validated.targets)]).outputs
        outputs.first[: len(known.first)] = known.first
        if outputs.second is not None and known.second is not None:
            outputs.second[: len(known.second)] = known.second
        return Scored(scores, outputs, np.concatenate([held.targets[held.known], unknown]))

    @cached_property
    def said(self) -> Answers:
        """The model's answers for the rows that were scored."""
        return self.answers(self.scored)

    @cached_property
    def right(self) -> np.ndarray:
        """Which of those answers are."""
        return is_right(self.said.label, self.scored.targets, len(self.model.classes))

    @cached_property
    def confused_pairs(self) -> list[list[int]]:
        """For each two known classes, the scored vehicles of one whose best class was the other."""
        targets, best, pairs = self.scored.targets, self.said.best, defaultdict(list)
        wrong = np.flatnonzero((targets < len(self.model.classes)) & (best != targets))
        for place in wrong[np.argsort(-self.said.best_odds[wrong], kind="stable")].tolist():
            pairs[frozenset((targets[place], best[place]))].append(place)
        return sorted(pairs.values(), key=len, reverse=True)

    @cached_property
    def sure_mistakes(self) -> np.ndarray:
        """The scored vehicles that were given a wrong class, the surest first."""
        wrong = np.flatnonzero(~self.right & (self.said.label < len(self.model.classes)))
        return wrong[np.argsort(-self.said.confidence[wrong], kind="stable")]

    @cached_property
    def slices(self) -> dict[str, list[Slice]]:
        """For each of the table's traits that varies among the scored vehicles, its values."""
        found, classes = {}, len(self.model.classes)
        for column, cells in self.table.traits.items():
            values = [cells[row] for row in self.rows]
            found[column] = slices_of(column, values, self.scored.targets, self.said, classes)
        return {column: slices for column, slices in found.items() if len(slices) > 1}

    @cached_property
    def suspects(self) -> list[tuple[int, str, float]]:
        """The rows that look mislabelled, each with the class that it looks like, and how much."""
        held, first = self.held_out, self.crossed.first
        best = held.scores[:, : held.classes].argmax(axis=1)
        return [
            (self.validated_rows[i], self.model.classes[best[i]], float(first[i, best[i]]))
            for i in suspects(held, first)
        ]

    def answers(self, scored: Scored, rule: Rule | None = None) -> Answers:
        rule = rule or self.model.settings.unknown.rule
        return decide(scored.scores, scored.outputs, self.model.parts.thresholds, rule)

    def measure(self, scored: Scored, rule: Rule | None = None) -> Figures:
        return measure(self.answers(scored, rule), scored.outputs.first, scored.targets)

    @cached_property
    def figures(self) -> TrialFigures:
        table, scored, classes = self.table, self.scored, self.held_out.classes
        hits = np.full(len(table.paths), -1, np.int8)
        right = scored.scores[:, :classes].argmax(axis=1) == scored.targets
        hits[self.rows] = np.where(scored.targets < classes, right, -1)
        return TrialFigures(
            scored=self.measure(scored),
            validated=self.measure(self.validated),
            tested=self.test_scores is not None,
            table=hash((*table.photos, *table.labels, *table.tested)),
            hits=hits,
        )

    @property
    def basis(self) -> str:
        """What the figures were measured on, in a sentence."""
        count, kind = len(self.rows), "synthetic demo " if self.table.synthetic else ""
        if self.test_scores is not None:
            return f"Scored on {count} {kind}test vehicles."
        if not count:
            return "No test rows, and too few photos to cross-validate: nothing was measured."
        kind += "held-out " if count < len(self.table.train_rows) else ""
        return f"No test rows: the figures are cross-validated on {count} {kind}training vehicles."


@dataclass(frozen=True)
class Outcome:
    """One setting with one seed. It has a classifier's trial, a detector's survey, or both."""

    model: Recognizer
    table: Table
    trial: Trial | None
    survey: Survey | None
    types: "Outcome | None"  # of `types.dataset`

    @property
    def figures(self) -> TrialFigures:
        unscored = TrialFigures(Figures(), Figures(), bool(self.table.test_rows))
        figures = self.trial.figures if self.trial else unscored
        return figures._replace(frames=self.survey.figures) if self.survey else figures
