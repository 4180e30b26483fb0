"""report.html: one file, with its charts drawn as SVG by the templates."""

import math
from collections import Counter
from typing import Any

import jinja2
import numpy as np

from vmmr.classify.decision import RULES
from vmmr.classify.metrics import is_right, reliability
from vmmr.report.comparison import accuracy_by_time, by_class
from vmmr.report.detection_section import detection_section
from vmmr.report.notes import FEW
from vmmr.report.regions_section import regions_section
from vmmr.report.results import Outcome, Result, Scored, Trial
from vmmr.report.tables import summary_row
from vmmr.report.text import headline
from vmmr.report.views_section import views_section

_CURVE_POINTS = 200


def render_page(
    name: str, config: str, results: list[Result], selected: int, outcome: Outcome, notes: list[str]
) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("vmmr.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["number"] = _number
    trial, survey, types = outcome.trial, outcome.survey, outcome.types and outcome.types.trial
    return environment.get_template("report.html").render(
        name=name,
        config=config,
        notes=notes,
        few=FEW,
        table=outcome.table,
        settings=outcome.model.settings,
        sweep=[(result.columns, summary_row(result, results[selected])) for result in results],
        selected=selected,
        detection=detection_section(survey, outcome.table) if survey else None,
        classifies=trial is not None,
        by_class=by_class(results, selected, outcome.table.classes),
        by_time=accuracy_by_time(results, selected),
        regions=regions_section(trial.views, trial.table) if trial and trial.views else [],
        types=types
        and {
            "basis": types.basis,
            "accuracy": types.figures.scored.accuracy,
            "classes": _classes(types),
        },
        views=next(
            (
                views_section(each.subclasses, each.table)
                for each in (trial, types)
                if each and each.subclasses
            ),
            [],
        ),
        **(_classifier_sections(trial) if trial else {}),
    )


def _classifier_sections(trial: Trial) -> dict[str, Any]:
    scored, figures = trial.scored, trial.figures.scored
    answers = trial.answers(scored)
    right = is_right(answers.label, scored.targets, len(trial.model.classes))
    stood_in = not figures.refused.total
    open_set = trial.with_stand_ins if stood_in else scored
    return {
        "basis": trial.basis,
        "thresholds": trial.model.parts.thresholds,
        "figures": figures,
        "headline": headline(figures),
        "stood_in": stood_in,
        "rules": {rule: trial.measure(open_set, rule) for rule in RULES},
        "curves": {rule: _kept_against_refused(trial, open_set, rule) for rule in RULES},
        "reliability": reliability(answers.confidence, right).tolist(),
        "classes": _classes(trial),
        "confusion": _confusion(trial.model.labels, scored.targets, answers.label),
    }


def _number(value: float, form: str = ".1%") -> str:
    return "\N{EN DASH}" if math.isnan(value) else format(value, form)


def _kept_against_refused(trial: Trial, scored: Scored, rule: Any) -> list[tuple[float, float]]:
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
    table, targets, label = trial.table, trial.scored.targets, trial.answers(trial.scored).label
    counts = Counter(table.labels[row] for row in table.train_rows)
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


def _confusion(labels: list[str], targets: np.ndarray, answered: np.ndarray) -> dict[str, Any]:
    """The labels that occur, and (row, column, count, share of the row) of each cell in use."""
    used = np.union1d(targets, answered)
    rows, columns = (np.searchsorted(used, values).tolist() for values in (targets, answered))
    totals, cells = Counter(rows), Counter(zip(rows, columns, strict=True))
    return {
        "labels": [labels[number] for number in used],
        "cells": [(row, column, n, n / totals[row]) for (row, column), n in sorted(cells.items())],
    }
