"""The three things most worth doing, by the share of vehicles that each might gain."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from vmmr.data import audit
from vmmr.data.columns import FEW
from vmmr.report.frames import Survey
from vmmr.report.outcomes import Outcome, Trial
from vmmr.report.text import some

Advice = Iterator[tuple[float, str]]  # a share of the vehicles, and what to do

_ASSUMED = 0.005  # for what no count can be put on


def advice_on(outcome: Outcome, leaks: list[int], suspects_file: str) -> list[str]:
    found = list(_on_the_data(outcome, leaks))
    if outcome.survey:
        found += _on_detection(outcome.survey)
    if trial := outcome.trial:
        found += [*_on_classes(trial), *_on_refusals(trial), *_on_slices(trial)]
        if count := len(trial.suspects):
            use = "add the lines of {} to" if outcome.table.excluded else "give {} as"
            text = (
                f"Check the training photos that look mislabelled ({count}). Correct them, or "
                f"{use.format(suspects_file)} dataset.exclude."
            )
            found.append((count / len(trial.held_out.rows), text))
    return [text for _, text in sorted(found, key=lambda advice: -advice[0])[:3]]


def _on_the_data(outcome: Outcome, leaks: list[int]) -> Advice:
    table = outcome.table
    counts, rows = Counter(table.labels), len(table.labels)
    for names in audit.alike_names(table.labels)[:1]:
        share = sum(counts[name] for name in names) / rows
        yield (
            share,
            f"Spell {' and '.join(map(repr, names))} alike: they count as different classes.",
        )
    if leaks:
        yield (
            len(leaks) / len(table.test_rows),
            f"Take out the test photos that are near copies of training photos ({len(leaks)}). "
            "They flatter the figures.",
        )
    if count := len(table.problems):
        yield (
            count / (count + rows) / 2,
            f"Mend the rows that were left out ({count}), listed below.",
        )
    yield (
        _ASSUMED / 2 if table.test_rows else _ASSUMED,
        "Test on photos from another day, with vmmr evaluate. Light and weather change more than "
        "one set of photos shows.",
    )
    if not outcome.model.detector and table.unboxed:
        yield _ASSUMED / 3, "Add boxes, so that the model can find vehicles in whole frames."


def _on_detection(survey: Survey) -> Advice:
    recall, precision = survey.figures.recall, survey.figures.precision
    if missed := recall.total - recall.count:
        yield (
            missed / recall.total,
            f"Box more frames like the worst misses below, or lower detector.threshold: {missed} "
            f"of {recall.total} vehicles were not found.",
        )
    if false := precision.total - precision.count:
        yield (
            false / precision.total / 2,
            f"Look at the false detections below: {false} were on no box. Box those that are "
            "vehicles, or raise detector.threshold.",
        )
    yield 0, "Add frames without any vehicle, so that the detector learns this camera's background."


def _on_classes(trial: Trial) -> Advice:
    table, figures = trial.table, trial.figures.scored
    photos, total = table.train_counts, figures.accuracy.total
    if few := table.rare_classes:
        yield (
            len(few) / len(table.classes) / 2,
            f"Add photos of {some(few, 5)}: each has under {FEW}.",
        )
    if not (wrong := total - figures.accuracy.count):
        fewest = min(table.classes, key=photos.__getitem__)
        yield 0, f"Add photos of {fewest} first. It has the fewest, {photos[fewest]}."
        return
    lost = np.array([share.total - share.count for share in figures.by_class])
    worst = [number for number in np.argsort(-lost, kind="stable")[:3] if lost[number]]
    names = ", ".join(f"{table.classes[n]} (it has {photos[table.classes[n]]})" for n in worst)
    yield (
        lost[worst].sum() / total / 2,
        f"Add training photos of {names}. Mistakes made there: {lost[worst].sum()} of {wrong}.",
    )
    if len(places := trial.confused_pairs[0]) > 1:
        a, b = (table.classes[each[places[0]]] for each in (trial.scored.targets, trial.said.best))
        yield (
            len(places) / total,
            f"Compare {a} with {b}, which were confused {len(places)} times. If you cannot tell "
            "them apart either, make them one class.",
        )
    if trial.model.settings.method != "fused":
        yield (
            wrong / total / 3,
            "Try the method fused. It needs the extra neural and some ten times the time of llc, "
            "and gains most where vehicles are seen from many sides.",
        )


def _on_refusals(trial: Trial) -> Advice:
    figures = trial.figures.scored
    refused, turned = figures.refused, figures.turned_away
    slipped = refused.total - refused.count
    needless = figures.accuracy.count - figures.named_rightly.count
    if slipped > needless:
        yield (
            (slipped - needless) / figures.open_accuracy.total,
            f"Raise unknown.turn_away, or teach more classes: {slipped} of {refused.total} unknown "
            "vehicles were given a class.",
        )
    elif needless:
        yield (
            (needless - slipped) / figures.open_accuracy.total / 2,
            f"Lower unknown.turn_away if unknown vehicles are rare: {needless} of the "
            f"{turned.count} known ones that were turned away had the right best class.",
        )
    if not refused.total:
        yield (
            2 * _ASSUMED,
            "Add some vehicles of other models, labelled unknown. None were tested, so how many "
            "are refused has not been measured.",
        )


def _on_slices(trial: Trial) -> Advice:
    for slices in trial.slices.values():
        for each in [each for each in slices if each.is_worse][:1]:
            own, others = each.named_rightly, each.others
            yield (
                (others.value - own.value) * own.total / (own.total + others.total) * 2,
                f"Look at the photos whose {each.column} is {each.value}, and train on more of "
                f"them: {own.value:.0%} are named rightly, against {others.value:.0%} of the rest.",
            )
