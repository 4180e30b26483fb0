"""From what users write, in files and after `--set`, to checked settings."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from vmmr.config.fields import PARTIAL, Section
from vmmr.config.settings import Settings
from vmmr.errors import SettingsError, nearest_name
from vmmr.files import name_of
from vmmr.text import read_text

Values = dict[str, Any]  # by dotted key

# Where a file that was copied from a web page has no-break spaces.
_BEFORE_A_VALUE = re.compile(r"^[ \xa0-]*([\w.]+[ \xa0]*:[ \xa0]*)?", re.MULTILINE)
_NOTHING = ("", "~", "null", "none")
# The paper's symbols, and other names that people reach for.
_ALIASES = {
    "m": "codebook.words",
    "k": "encoding.neighbors",
    "c": "svm.cost",
    "dataset": "dataset.path",
    "detector": "detector.kind",
    "types": "types.dataset",
    "backbone": "backbone.name",
    "epochs": "cnn.epochs",
    "confidence": "detector.threshold",
}
# Stored models and settings files may name these, which are now constants, with these values.
RETIRED = {"lda.decay": "0.1", "cnn.held_out": "0.15", "regions.epochs": "0.4"}


def as_values(section: Section, prefix: str = "") -> Values:
    values: Values = {}
    for name, value in section:
        if isinstance(value, Section):
            values |= as_values(value, f"{prefix}{name}.")
        else:
            values[prefix + name] = value
    return values


DEFAULTS = as_values(Settings())


class _Loader(yaml.BaseLoader):
    """Leaves every value as text, for its setting to interpret: `007` is a name and 1e-3 a cost."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if (name := str(key.value)) in seen:
                problem = f"{name} is given twice; join the two"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(name)
        return super().construct_mapping(node, deep)


def _parse(text: str, source: str) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f", line {mark.line + 1}" if mark else ""
        problem = getattr(error, "problem", None) or error
        raise SettingsError(f"{source}{where} is not valid YAML: {problem}.") from None


def read_file(path: Path) -> Values:
    text = _BEFORE_A_VALUE.sub(lambda m: m[0].replace("\xa0", " "), read_text(path, limit_mb=1))
    content = _parse(text, str(path)) or {}
    if not isinstance(content, dict):
        raise SettingsError(f"{path} must hold settings as `key: value`, with a space after the :.")
    return flatten(content)


def read_assignments(assignments: Iterable[str]) -> Values:
    """The values of `KEY=VALUE` texts."""
    values: Values = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not equals:
            raise SettingsError(f"--set takes KEY=VALUE, as in codebook.words=1200, not {key}.")
        values |= flatten({key: _parse(text, f"The value of {key}")})
    return values


def dotted(content: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """The leaves of nested mappings, under dotted keys in lower case."""
    for name, value in content.items():
        key = prefix + str(name).strip().lower().replace("-", "_")
        if isinstance(value, Mapping):
            yield from dotted(value, f"{key}.")
        else:
            yield key, value


def flatten(content: Mapping[str, Any]) -> Values:
    """Nested or dotted settings by their dotted keys. A key that is no setting is refused."""
    values: Values = {}
    for key, value in dotted(content):
        empty = value is None or (isinstance(value, str) and value.strip().lower() in _NOTHING)
        if key in RETIRED:
            if str(value) != RETIRED[key]:
                raise SettingsError(f"{key} is fixed at {RETIRED[key]}. Leave it out.")
        elif key.startswith("sweep."):
            values["sweep"] = {**(values.get("sweep") or {}), key.removeprefix("sweep."): value}
        elif not (empty and any(known.startswith(f"{key}.") for known in DEFAULTS)):
            check_key(key)
            values[key] = None if empty and DEFAULTS[key] is None else value
    return values


def check_key(key: str) -> None:
    if key in DEFAULTS:
        return
    last = key.rpartition(".")[2]
    by_last = {known.rpartition(".")[2]: known for known in reversed(DEFAULTS)} | _ALIASES
    meant = by_last.get(last) or nearest_name(key, [*DEFAULTS, *by_last])
    raise SettingsError(f"There is no setting {key}. Did you mean {by_last.get(meant, meant)}?")


def build(values: Values, *, partial: bool = False) -> Settings:
    """Settings with these values, and the defaults for the rest. `partial` ones need not agree."""
    nested: dict[str, Any] = {}
    for key, value in values.items():
        section, _, name = key.rpartition(".")
        (nested.setdefault(section, {}) if section else nested)[name] = value
    try:
        return Settings.model_validate(nested, context=PARTIAL if partial else None)
    except ValidationError as error:
        problem = error.errors()[0]
        message = problem["msg"].removeprefix("Value error, ")
        place = ".".join(map(str, problem["loc"]))
        for key, value in values.items():
            if f"{place}.".startswith(f"{key}."):
                message = f"{key} cannot be {value!r}: {message[0].lower()}{message[1:]}"
                break
        raise SettingsError(f"{message}.") from None


def combine(files: Iterable[Path], overrides: Values, *, base: Path | None = None) -> Settings:
    """Later files override earlier ones, and `overrides` all of them. The run gets its name.

    `base` is the workflow's own settings file, which comes first and names no run.
    """
    files = [path for path in files if not (base and path.resolve() == base.resolve())]
    values: Values = {}
    for path in [base, *files] if base and base.exists() else files:
        values |= read_file(path)
    settings = build(values := values | overrides)
    if settings.name is not None:
        return settings
    if files:
        return build(values | {"name": files[-1].stem})
    dataset = Path(settings.dataset.path).expanduser() if settings.dataset.path else None
    name = name_of(dataset) if dataset else "demo"
    return build(values | {"name": name})
