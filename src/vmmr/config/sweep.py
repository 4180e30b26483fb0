"""A sweep, as the list of settings that it stands for."""

import itertools
import math
from dataclasses import dataclass

from vmmr.config.reading import Values, as_values, build, dotted, flatten
from vmmr.config.settings import Settings
from vmmr.errors import SettingsError

MOST_RUNS = 2000
_OF_THE_RUN = ("name", "results", "repeats", "sweep")


@dataclass(frozen=True)
class Point:
    """One row of the summary."""

    columns: Values  # its name, in a sweep of named settings, and the value of each swept key
    seeds: list[Settings]  # one for each repeat


def expand(settings: Settings) -> list[Point]:
    """Each point of the sweep, all checked. Without a sweep there is one."""
    changes, names = _changes(settings)
    swept = list(dict.fromkeys(key for change in changes for key in change))
    if fixed := [key for key in swept if key in _OF_THE_RUN]:
        raise SettingsError(f"{fixed[0]} belongs to the whole run, and cannot be swept.")
    base = as_values(settings) | {"sweep": None}
    points: list[Point] = []
    for change, name in zip(changes, names, strict=True):
        values = as_values(build(base | change))
        columns = ({"setting": name} if name else {}) | {key: values[key] for key in swept}
        seeds = range(values["seed"], values["seed"] + settings.repeats)
        if all(columns != point.columns for point in points):
            points.append(Point(columns, [build(values | {"seed": seed}) for seed in seeds]))
    return points


def _changes(settings: Settings) -> tuple[list[Values], list[str]]:
    if isinstance(settings.sweep, list) and settings.sweep:
        _check_size(len(settings.sweep) * settings.repeats)
        changes = [flatten(entry) for entry in settings.sweep]
        names = [change.pop("name", None) or f"setting {i}" for i, change in enumerate(changes, 1)]
        return changes, list(map(str, names))
    axes = {
        key: values if isinstance(values, list) else [values]
        for key, values in dotted(dict(settings.sweep or {}))  # type: ignore[arg-type]
    }
    if empty := [key for key, values in axes.items() if not values]:
        raise SettingsError(f"The sweep gives {empty[0]} no value. List some, or leave it out.")
    _check_size(math.prod(map(len, axes.values())) * settings.repeats)
    grid = [flatten(dict(zip(axes, row, strict=True))) for row in itertools.product(*axes.values())]
    return grid, [""] * len(grid)


def _check_size(runs: int) -> None:
    if runs > MOST_RUNS:
        raise SettingsError(
            f"The sweep and its repeats make {runs} runs. The limit is {MOST_RUNS}."
        )
