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
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

if TYPE_CHECKING:
    from vmmr.pipeline.plan import Plan

_ADDRESS = "VMMR_STANDBY"  # the environment variable that names the socket
_LONGEST = 100  # bytes in a socket's path
_FEWEST = 3  # jobs, from which it pays
_LOADED = ("vmmr.pipeline.stages.report", "vmmr.pipeline.stages.scores", "scipy.optimize")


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
    atexit.register(process.terminate)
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


def _serve(listener: socket.socket) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    from numba.core.registry import cpu_target

    for name in ("vmmr.pipeline.execute", *_LOADED):
        importlib.import_module(name)
    cpu_target.target_context.refresh()  # which the first kernel would wait for
    gc.freeze()  # or each fork's collector would copy every page
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while sys.stdin not in select.select([sys.stdin, listener], [], [])[0]:
        with listener.accept()[0] as connection:
            if not os.fork():
                listener.close()
                _work(connection)


def _work(connection: socket.socket) -> NoReturn:
    """The job ends with its script, however Snakemake ends that."""
    from vmmr.pipeline.execute import execute

    def follow() -> None:
        connection.recv(1)
        os._exit(1)

    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        job, environment = json.loads(connection.makefile().readline())
        os.environ.update(environment)
        threading.Thread(target=follow, daemon=True).start()
        connection.sendall(bytes([execute(**job)]))
    finally:
        os._exit(0)


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])))
