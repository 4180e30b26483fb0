"""Who may call the service, and how many at once."""

import hmac
import ipaddress
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

from fastapi import HTTPException, Request

TOKEN = "VMMR_TOKEN"  # the environment variable


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def check_caller(request: Request, token: str | None) -> None:
    """Without a token, a web page must not reach the service under a name of its own."""
    if token:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        same = hmac.compare_digest(given.strip().encode("latin-1"), token.encode())
        if not (scheme.lower() == "bearer" and same):
            reason = "Send the service's token in the header `Authorization: Bearer TOKEN`."
            raise HTTPException(401, reason, {"WWW-Authenticate": "Bearer"})
    elif not is_loopback(_host(request)):
        raise HTTPException(403, f"Call the service as localhost, or start it with {TOKEN} set.")


def _host(request: Request) -> str:
    try:
        return urlsplit(f"//{request.headers.get('host', 'localhost')}").hostname or ""
    except ValueError:
        return ""


class Admission:
    """Counts the requests under way. Only the event loop's thread may use it."""

    def __init__(self, most: int) -> None:
        self.most, self.count = most, 0

    @contextmanager
    def __call__(self) -> Iterator[None]:
        if self.count >= self.most:
            reason = f"The service is busy with {self.most} pictures. Try again."
            raise HTTPException(503, reason, {"Retry-After": "1"})
        self.count += 1
        try:
            yield
        finally:
            self.count -= 1
