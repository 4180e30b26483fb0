"""Settings as a commented YAML file. `python -m vmmr.config.writing` prints the defaults."""

import math
from collections.abc import Iterator

import yaml

from vmmr.config.fields import Section
from vmmr.config.settings import Settings

_HEADER = "# Every setting of vmmr. docs/settings.md says how to change and sweep them.\n\n"


def as_yaml(settings: Settings) -> str:
    return _HEADER + "".join(_lines(settings, indent="")).lstrip()


def _lines(section: Section, indent: str) -> Iterator[str]:
    plain = section.model_dump(mode="json")
    for name, value in section:
        if not indent:
            yield "\n"
        if isinstance(value, Section):
            yield f"{name}:\n"
            yield from _lines(value, indent="  ")
            continue
        yield f"{indent}# {type(section).model_fields[name].description}\n"
        flow = yaml.safe_dump(
            [plain[name]],
            default_flow_style=True,
            allow_unicode=True,
            sort_keys=False,
            width=math.inf,
        )
        yield f"{indent}{name}: {flow.strip()[1:-1]}\n"


if __name__ == "__main__":
    print(as_yaml(Settings()), end="")
