"""The OpenAPI description of POST /predict, which reads its request itself."""

from dataclasses import dataclass
from typing import Any, Literal

from vmmr.server.uploads import MAX_BODY_MB
from vmmr.vehicle import Vehicle


@dataclass(frozen=True)
class CheckedVehicle(Vehicle):
    verdict: Literal["match", "mismatch", "cannot tell"]
    nearest: str | None


@dataclass(frozen=True)
class Answer:
    source: str
    vehicles: list[Vehicle | CheckedVehicle]


@dataclass(frozen=True)
class Refusal:
    error: str


_FILE = {"type": "string", "format": "binary"}
_OPTIONS = {
    "boxes": {"type": "string", "description": "The caller's own: [[x1, y1, x2, y2], ...]"},
    "expect": {"type": "string", "description": "A class to check each vehicle against"},
    "crops": {"type": "boolean", "description": "The picture is one vehicle"},
}
_REFUSALS = {
    400: "The body is no picture",
    401: "The token is missing or wrong",
    413: f"The body is over {MAX_BODY_MB} MB",
    422: "An option is at fault",
    503: "The service is busy",
}
_FORM = {"type": "object", "properties": {"image": _FILE, **_OPTIONS}, "required": ["image"]}

PREDICT: dict[str, Any] = {
    "responses": {200: {"model": Answer}}
    | {status: {"model": Refusal, "description": text} for status, text in _REFUSALS.items()},
    "openapi_extra": {
        "parameters": [{"name": n, "in": "query", "schema": each} for n, each in _OPTIONS.items()],
        "requestBody": {
            "required": True,
            "content": {"image/*": {"schema": _FILE}, "multipart/form-data": {"schema": _FORM}},
        },
    },
}
