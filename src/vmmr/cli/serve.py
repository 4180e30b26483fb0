"""`vmmr serve`: a model behind HTTP."""

import os
import signal
import socket
import sys
from pathlib import Path

import uvicorn

import vmmr
from vmmr.errors import SettingsError, VmmrError
from vmmr.recognizer.warming import warm_up
from vmmr.server.app import create_app
from vmmr.server.guards import TOKEN, is_loopback
from vmmr.threads import usable_cores


def serve_model(path: Path, host: str, port: int) -> None:
    token = os.environ.get(TOKEN, "").strip() or None
    if not (token or is_loopback(host)):
        raise SettingsError(
            f"On {host or 'every address'}, other machines could call the service. Set the "
            f"environment variable {TOKEN} to a long secret, which callers must then send."
        )
    model = vmmr.load(path)
    warm_up(model)
    failures = []

    def fail(reason: str) -> None:
        failures.append(reason)
        server.should_exit = True

    # Before any socket is open, which its workers would inherit.
    app = create_app(model, token=token, cores=usable_cores(), fail=fail)
    server = uvicorn.Server(
        uvicorn.Config(app, log_level="warning", access_log=False, timeout_graceful_shutdown=10)
    )
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise SettingsError(f"{error.strerror}. Choose another --host or --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # which its connections inherit
    signal.signal(signal.SIGPIPE, signal.SIG_IGN)  # a caller that hangs up must not end the service
    place = f"[{host}]" if ":" in host else host
    print(f"Serving {path} at http://{place}:{listener.getsockname()[1]}/", file=sys.stderr)
    server.run([listener])
    if failures:
        raise VmmrError(failures[0])
