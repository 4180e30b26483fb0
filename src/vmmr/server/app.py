"""The routes. The event loop only reads and writes, and a worker for each core computes."""

import asyncio
import json
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from functools import partial
from importlib.metadata import version
from importlib.resources import files
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.responses import HTMLResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException

from vmmr.data.images import decode
from vmmr.errors import ImageError
from vmmr.forks import Workers
from vmmr.recognizer.recognizer import Recognizer
from vmmr.server.description import PREDICT
from vmmr.server.guards import Admission, check_caller
from vmmr.server.metrics import Metrics
from vmmr.server.uploads import Upload, read_upload

_WAITING = 16  # requests beyond those that are being computed
_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; "
    "img-src blob: data:; connect-src 'self'; frame-ancestors 'none'"
)


def create_app(
    model: Recognizer, *, token: str | None, cores: int, fail: Callable[[str], None]
) -> FastAPI:
    """`fail` is told why the service cannot go on."""
    # The interactive docs would load their scripts from elsewhere.
    app = FastAPI(title="vmmr", version=version("vmmr"), docs_url=None, redoc_url=None)
    workers, admit = Workers(partial(_vehicles, model), cores), Admission(2 * cores + _WAITING)
    metrics, page = Metrics(admit), files("vmmr.server").joinpath("page.html").read_text("utf-8")

    @app.exception_handler(HTTPException)
    async def refuse(request: Request, error: HTTPException) -> Response:
        if request.scope["path"] == "/predict":
            metrics.requests.labels(error.status_code).inc()
        return _json({"error": error.detail}, error.status_code, error.headers)

    @app.post("/predict", **PREDICT)
    async def predict(request: Request) -> Response:
        """Find and name the vehicles in a picture."""
        start = time.perf_counter()
        check_caller(request, token)
        with admit():
            upload = await read_upload(request)
            try:
                vehicles = await asyncio.wrap_future(workers.submit(upload))
            except BrokenExecutor:
                reason = "A worker was killed, perhaps for lack of memory. The service stops."
                fail(reason)
                raise HTTPException(503, reason) from None
        for vehicle in vehicles:
            metrics.vehicles.labels(vehicle["label"].encode(errors="replace").decode()).inc()
        metrics.requests.labels(200).inc()
        metrics.seconds.observe(time.perf_counter() - start)
        return _json({"source": upload.name, "vehicles": vehicles})

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answers only once the model is warm, and needs no token."""
        return {"status": "ok"}

    @app.get("/classes")
    async def classes(request: Request) -> Response:
        """The classes that the model knows, and whether it finds vehicles in whole frames."""
        check_caller(request, token)
        return _json({"classes": model.classes, "detector": bool(model.detector)})

    @app.get("/metrics", response_class=Response)
    async def prometheus(request: Request) -> Response:
        """In Prometheus' text format."""
        check_caller(request, token)
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    @app.get("/", include_in_schema=False)
    async def index() -> Response:
        return HTMLResponse(page, headers={"Content-Security-Policy": _POLICY})

    return app


def _vehicles(model: Recognizer, upload: Upload) -> list[dict[str, Any]]:
    try:
        frame = decode(upload.content, upload.name)
    except ImageError as error:
        raise HTTPException(400, str(error)) from None
    try:
        if upload.boxes is not None:
            looks = [model.look(frame, box) for box in upload.boxes]
        else:
            looks = [model.look(frame)] if upload.crops else model.search(frame)
    except ImageError as error:
        raise HTTPException(422, str(error)) from None
    return model.as_json(looks, upload.expect)


def _json(content: Any, status: int = 200, headers: Any = None) -> Response:
    """The very text that the command prints."""
    return Response(json.dumps(content), status, headers, "application/json")
