"""A process that stands by with the libraries loaded, and forks for each local job.

Loading Numba, OpenCV and the rest takes most of a second, which is longer than most jobs of a
sweep work. A job's script hands its work over through a socket in a private folder, and waits.
On a cluster, or in a conda environment, nothing stands by and the script does the work itself.
"""

import atexit
import gc
import importlib
import json
import os
import select
import signal
import socket
import socketserver
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from vmmr.pipeline.plan import Plan

_ADDRESS = "VMMR_STANDBY"  # the environment variable that names the socket
_LONGEST = 100  # bytes in a socket's path
_FEWEST = 3  # jobs, from which it pays
_LOADED = (
    "vmmr.pipeline.execute",
    "vmmr.pipeline.stages.report",
    "scipy.optimize",
    "scipy.sparse.csgraph",
)


def stand_by(plan: "Plan") -> None:
    """In Snakemake's main process, with which the new one ends."""
    if sys.platform != "linux" or len(plan.steps) - len(plan.read("cached")) < _FEWEST:
        return
    folder = tempfile.TemporaryDirectory(prefix="vmmr")
    atexit.register(folder.cleanup)
    if len(address := os.fsencode(Path(folder.name, "jobs"))) > _LONGEST:
        return
    with socket.create_server(address, family=socket.AF_UNIX, backlog=1024) as listener:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(listener.fileno())],
            stdin=subprocess.PIPE,
            pass_fds=[listener.fileno()],
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        )
    atexit.register(process.communicate)
    os.environ[_ADDRESS] = os.fsdecode(address)


def run_job(**job: Any) -> int:
    """The status of `execute(**job)`, in a fork of the standby if there is one."""
    if _ADDRESS not in os.environ:
        from vmmr.pipeline.execute import execute

        return execute(**job)
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(os.environ[_ADDRESS])
        connection.sendall(json.dumps([job, dict(os.environ)]).encode() + b"\n")
        if status := connection.recv(1):
            return status[0]
    print("Error: The job was killed, perhaps for lack of memory.", file=sys.stderr)
    return 1


class _Job(socketserver.StreamRequestHandler):
    def handle(self) -> None:
        from vmmr.pipeline.execute import execute

        job, environment = json.loads(self.rfile.readline())
        os.environ.update(environment)
        threading.Thread(target=self._end_with_the_script, daemon=True).start()
        self.wfile.write(bytes([execute(**job)]))

    def _end_with_the_script(self) -> None:
        self.connection.recv(1)
        os._exit(1)


class _Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
    max_children = sys.maxsize  # Snakemake limits them


def _serve(listener: socket.socket) -> None:
    """Until standard input ends, which it does with the main process."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    for name in _LOADED:
        importlib.import_module(name)
    gc.freeze()  # or each fork's collector would copy every page
    with _Server("", _Job, bind_and_activate=False) as server:
        server.socket = listener
        while sys.stdin not in select.select([sys.stdin, listener], [], [])[0]:
            server.handle_request()
            server.collect_children()


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])))
    os._exit(0)  # without the time that it takes to unload Numba
