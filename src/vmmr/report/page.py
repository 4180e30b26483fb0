"""report.html: one file, with its charts drawn as SVG by the templates."""

import math
from typing import Any, NamedTuple

import jinja2
import numpy as np

from vmmr.classify.decision import RULES, Rule
from vmmr.classify.metrics import reliability
from vmmr.data.columns import FEW
from vmmr.report.advice import advice_on
from vmmr.report.comparison import accuracy_by_time, by_class
from vmmr.report.confusion import confusion_section
from vmmr.report.detection_section import detection_section
from vmmr.report.evidence import evidence_section
from vmmr.report.mistakes import mistakes_section
from vmmr.report.outcomes import Outcome, Scored, Trial
from vmmr.report.regions_section import regions_section
from vmmr.report.results import Result
from vmmr.report.tables import summary_row
from vmmr.report.text import headline
from vmmr.report.timing import Timing
from vmmr.report.views_section import views_section

_CURVE_POINTS = 200


class Run(NamedTuple):
    """What the page says of the run itself."""

    name: str
    config: str
    notes: list[str]
    leaks: list[int]  # the test rows that training has seen, or nearly
    suspects_file: str
    stages: list[dict[str, Any]]
    versions: dict[str, str]


def render_page(run: Run, results: list[Result], selected: int, outcome: Outcome) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("vmmr.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["number"] = _number
    trial, survey, types = outcome.trial, outcome.survey, outcome.types and outcome.types.trial
    views = (views_section(t.subclasses, t.table) for t in (trial, types) if t and t.subclasses)
    return environment.get_template("report.html").render(
        run=run,
        few=FEW,
        table=outcome.table,
        settings=outcome.model.settings,
        advice=advice_on(outcome, run.leaks, run.suspects_file),
        per_second=_per_second(results[selected].timing, outcome),
        sweep=[(result.columns, summary_row(result, results[selected])) for result in results],
        selected=selected,
        by_class=by_class(results, selected, outcome.table.classes),
        by_time=accuracy_by_time(results, selected),
        detection=detection_section(survey, outcome.table) if survey else None,
        regions=regions_section(trial.views, trial.table) if trial and trial.views else [],
        views=next(views, []),
        types=_types_section(types) if types else None,
        classifies=trial is not None,
        **(_classifier_sections(trial) if trial else {}),
    )


def _per_second(timing: Timing, outcome: Outcome) -> float:
    """Frames with as many vehicles as the test frames have, or else crops."""
    frames = outcome.survey.found if outcome.survey else []
    found = [len(each.above(outcome.model.threshold).boxes) for each in frames]
    vehicles = max(sum(found) / len(found), 1) if found else 1
    return 1000 / np.nansum([timing.detect, vehicles * timing.classify])


def _types_section(types: Trial) -> dict[str, Any]:
    return {"basis": types.basis, "figures": types.figures.scored, "classes": _classes(types)}


def _classifier_sections(trial: Trial) -> dict[str, Any]:
    scored, figures, answers = trial.scored, trial.figures.scored, trial.said
    stood_in = not figures.refused.total
    open_set = trial.with_stand_ins if stood_in else scored
    sections = {"basis": trial.basis, "figures": figures, "headline": headline(figures)}
    sections["classes"] = _classes(trial)
    if not len(scored.targets):
        return sections
    return sections | {
        "thresholds": trial.model.parts.thresholds,
        "stood_in": stood_in,
        "rules": {rule: trial.measure(open_set, rule) for rule in RULES},
        "curves": {rule: _kept_against_refused(trial, open_set, rule) for rule in RULES},
        "reliability": reliability(answers.confidence, trial.right).tolist(),
        "confusion": confusion_section(trial.model.labels, scored.targets, answers.label),
        "mistakes": mistakes_section(trial),
        "slices": trial.slices,
        "evidence": evidence_section(trial),
    }


def _number(value: float, form: str = ".1%") -> str:
    return "\N{EN DASH}" if math.isnan(value) else format(value, form)


def _kept_against_refused(trial: Trial, scored: Scored, rule: Rule) -> list[tuple[float, float]]:
    """The shares of known vehicles kept and of unknown ones refused, as the threshold rises."""
    evidence = trial.answers(scored, rule).evidence
    is_known = scored.targets < len(trial.model.classes)
    known, unknown = np.sort(evidence[is_known]), np.sort(evidence[~is_known])
    if not (len(known) and len(unknown)):
        return []
    levels = np.linspace(0, 1, _CURVE_POINTS)
    cuts = np.append(np.quantile(evidence, levels, method="lower"), np.inf)
    kept = 1 - np.searchsorted(known, cuts) / len(known)
    return list(zip(kept, np.searchsorted(unknown, cuts) / len(unknown), strict=True))


def _classes(trial: Trial) -> list[dict[str, Any]]:
    """A row for each class, the least accurate first."""
    table, targets, label = trial.table, trial.scored.targets, trial.said.label
    counts = table.train_counts
    rows = [
        {
            "name": name,
            "photos": counts[name],
            "accuracy": trial.figures.scored.by_class[number],
            "turned_away": int((label[targets == number] >= len(table.classes)).sum()),
        }
        for number, name in enumerate(table.classes)
    ]
    return sorted(rows, key=lambda row: np.nan_to_num(row["accuracy"].value, nan=2))
