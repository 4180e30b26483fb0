"""What a caller of POST /predict sent: a picture, as the body or in a form, and its options."""

import asyncio
import re
from dataclasses import dataclass

from fastapi import HTTPException, Request
from starlette.datastructures import UploadFile
from starlette.requests import ClientDisconnect
from starlette.types import Message

from vmmr.data.boxes import Box

MAX_BODY_MB = 32
MAX_BOXES = 200
_PATIENCE = 20  # seconds for a body
_OPTIONS = ("boxes", "expect", "crops")


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes
    boxes: list[Box] | None
    expect: str | None
    crops: bool


async def read_upload(request: Request) -> Upload:
    if int(request.headers.get("content-length", 0)) > MAX_BODY_MB * 2**20:
        raise _too_large()
    request, fields = _limited(request), request.query_params.multi_items()
    try:
        async with asyncio.timeout(_PATIENCE):
            if request.headers.get("content-type", "").lower().startswith("multipart/"):
                async with request.form(max_files=1, max_fields=MAX_BOXES + 2) as form:
                    files = [each for _, each in form.multi_items() if isinstance(each, UploadFile)]
                    if not files:
                        raise HTTPException(400, "The form has no file. Add the photo as one.")
                    name, content = files[0].filename or "upload", await files[0].read()
                    fields += [(key, v) for key, v in form.multi_items() if isinstance(v, str)]
            else:
                name, content = "upload", await request.body()
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, f"The body did not arrive within {_PATIENCE} s.") from None
    except (ValueError, LookupError):
        raise HTTPException(400, "The body is no valid multipart form.") from None
    return _with_options(name, content, fields)


def _limited(request: Request) -> Request:
    """A chunked body does not say how long it is."""
    received = 0

    async def receive() -> Message:
        nonlocal received
        message = await request.receive()
        received += len(message.get("body", b""))
        if received > MAX_BODY_MB * 2**20:
            raise _too_large()
        return message

    return Request(request.scope, receive)


def _too_large() -> HTTPException:
    return HTTPException(413, f"The body is over the limit of {MAX_BODY_MB} MB. Scale it down.")


def _with_options(name: str, content: bytes, fields: list[tuple[str, str]]) -> Upload:
    if strays := [key for key, _ in fields if key not in _OPTIONS]:
        raise HTTPException(422, f"There is no option {strays[0]:.40}, only {', '.join(_OPTIONS)}.")
    given = {key: value.strip() for key, value in fields}
    if (crops := given.get("crops", "").lower()) not in ("", "0", "1", "false", "true"):
        raise HTTPException(422, "crops is true or false.")
    boxes = " ".join(value for key, value in fields if key == "boxes").strip()
    expect = given.get("expect", "")[:500] or None
    return Upload(name, content, _boxes(boxes) if boxes else None, expect, crops in ("1", "true"))


def _boxes(text: str) -> list[Box]:
    """JSON, or just the numbers."""
    try:
        parts = (part.replace(",", " ").split() for part in re.split(r"[\[\];]", text))
        lists = [list(map(float, part)) for part in parts]
        numbers = [round(number) for each in lists for number in each]
    except (ValueError, OverflowError):
        lists, numbers = [[0]], []
    if any(len(each) % 4 for each in lists) or max(numbers, default=2) <= 1:
        raise HTTPException(422, "boxes needs x1,y1,x2,y2 in pixels for each vehicle.")
    if len(numbers) > 4 * MAX_BOXES:
        raise HTTPException(422, f"There are more boxes than the limit of {MAX_BOXES}.")
    return list(zip(*[iter(numbers)] * 4, strict=True))
