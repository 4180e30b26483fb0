"""What every section of the settings is made of."""

from collections.abc import Callable
from typing import Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo, model_validator

PARTIAL = "partial"


def _folded(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


Word = BeforeValidator(_folded)
Several = BeforeValidator(_listed)


def setting(default: Any, description: str, **limits: Any) -> Any:
    return Field(default, description=description, **limits)


def across(check: Callable[[Any], Any]) -> Any:
    """A check across settings. A job is given only those that it reads, and skips these."""

    def validate(self: Any, info: ValidationInfo) -> Any:
        return self if info.context == PARTIAL else check(self)

    return model_validator(mode="after")(validate)


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )
