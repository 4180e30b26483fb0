"""The settings of a sweep side by side: the papers' Tables III and IV, and accuracy by time."""

import math
from typing import Any

import numpy as np

from vmmr.classify.metrics import Share
from vmmr.report.results import Result

_COLUMNS = 12  # settings that fit side by side
_LABELLED = 16  # dots that have room for a number each


def name_of(result: Result) -> str:
    columns = result.columns
    if "setting" in columns:
        return str(columns["setting"])
    named = (str(v) if key == "method" else f"{key} {v}" for key, v in columns.items())
    return ", ".join(named)


def by_class(results: list[Result], selected: int, classes: list[str]) -> dict[str, Any] | None:
    """Each class's accuracy under each setting, and where each is ahead of the selected one."""
    alike = all(result.seeds[0].table == results[0].seeds[0].table for result in results)
    figures = [result.seeds[0].scored for result in results]
    if not (1 < len(results) <= _COLUMNS and alike and all(each.by_class for each in figures)):
        return None
    shares: list[tuple[Share, ...]] = list(zip(*(f.by_class for f in figures), strict=True))
    values = np.array([[share.value for share in row] for row in shares])
    return {
        "names": list(map(name_of, results)),
        "rows": list(zip(classes, shares, strict=True)),
        "means": [each.mean_class_accuracy for each in figures],
        "ahead": (values > values[:, selected, None]).sum(axis=0).tolist(),
        "behind": (values < values[:, selected, None]).sum(axis=0).tolist(),
    }


def accuracy_by_time(results: list[Result], selected: int) -> dict[str, Any] | None:
    """Dots and ticks in a unit square, with time on a logarithmic scale."""
    timed = [
        (number, result, result.seeds[0].scored.accuracy)
        for number, result in enumerate(results)
        if result.timing.classify > 0 and result.seeds[0].scored.accuracy.total
    ]
    if len(timed) < 2:
        return None
    times = [math.log10(result.timing.classify) for _, result, _ in timed]
    left, right = min(times) - 0.2, max(times) + 0.3
    lowest = min(accuracy.interval[0] for *_, accuracy in timed)
    highest = max(accuracy.interval[1] for *_, accuracy in timed)
    step = next(
        each for each in (0.005, 0.01, 0.02, 0.05, 0.1, 0.2) if highest - lowest <= 6 * each
    )
    bottom, top = math.floor(lowest / step) * step, min(math.ceil(highest / step) * step, 1)

    def across(time: float) -> float:
        return (time - left) / (right - left)

    def up(accuracy: float) -> float:
        return (accuracy - bottom) / (top - bottom)

    rounded = [digit * 10.0**power for power in range(-2, 5) for digit in (1, 2, 5)]
    return {
        "across": [(across(t), f"{10**t:g}") for t in map(math.log10, rounded) if left < t < right],
        "up": [(up(at), f"{100 * at:g}%") for at in np.arange(bottom, top + step / 2, step)],
        "dots": [
            {
                "x": across(time),
                "y": up(float(result.values("accuracy").mean())),
                "interval": list(map(up, accuracy.interval)),
                "name": name_of(result),
                "label": number + 1 if len(timed) <= _LABELLED or number == selected else "",
                "selected": number == selected,
            }
            for (number, result, accuracy), time in zip(timed, times, strict=True)
        ],
    }
