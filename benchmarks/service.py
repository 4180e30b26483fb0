"""The service under eight clients, beside the library on two threads, and over many requests.

python -m benchmarks.service
"""

import http.client
import json
import re
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import cv2
import psutil

import vmmr
from benchmarks.measure import PHOTOS, VMMR, find_images, print_table, timed, train
from vmmr.data.images import decode

_CLIENTS, _ROUNDS, _REQUESTS = 8, 5, 20_000


@contextmanager
def serving(model: Path, **options: Any) -> Iterator[tuple[int, psutil.Popen]]:
    """`vmmr serve` on a free port of loopback."""
    command = [*VMMR, "serve", model, "--port", "0"]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True, **options) as process:
        try:
            found = (re.search(r"at http://.*:(\d+)/$", line) for line in process.stderr)
            yield int(next(filter(None, found))[1]), process
        finally:
            with suppress(psutil.NoSuchProcess):
                process.terminate()


def call_all(port: int, bodies: Sequence[bytes]) -> list[tuple[int, bytes, float]]:
    """The status, the answer and the seconds of each, in order."""

    def client(first: int) -> list[tuple[int, bytes, float]]:
        found = []
        with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
            for body in bodies[first::_CLIENTS]:
                start = time.perf_counter()
                connection.request("POST", "/predict", body)
                response = connection.getresponse()
                found.append((response.status, response.read(), time.perf_counter() - start))
        return found

    shares = list(ThreadPoolExecutor(_CLIENTS).map(client, range(_CLIENTS)))
    return [shares[number % _CLIENTS][number // _CLIENTS] for number in range(len(bodies))]


def _megabytes(process: psutil.Popen) -> float:
    return sum(each.memory_full_info().pss for each in (process, *process.children())) / 1e6


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        measure(train(PHOTOS / "frontal/labels.csv", Path(scratch)).model)


def measure(path: Path) -> None:
    cv2.setNumThreads(1)
    model = vmmr.load(path)
    photos = [each.read_bytes() for each in find_images(PHOTOS / "frontal/images")]

    def by_library() -> list[Any]:
        return list(ThreadPoolExecutor(2).map(lambda p: model.predict(decode(p, "")), photos))

    expected = [json.loads(json.dumps(model.as_json(model.search(decode(p, ""))))) for p in photos]
    with serving(path) as (port, process):
        rounds = [
            (timed(by_library)[0], *timed(lambda: call_all(port, photos))) for _ in range(_ROUNDS)
        ]
        library, service = (len(photos) * _ROUNDS / sum(each[i] for each in rounds) for i in (0, 1))
        times = [1000 * call[2] for each in rounds for call in each[2]]
        bad = [b"", b"<html>", photos[0][:3000]]
        bodies = [photos[i % len(photos)] if i % 10 else bad[i % 3] for i in range(_REQUESTS)]
        before = _megabytes(process)
        calls = call_all(port, bodies)
        after = _megabytes(process)
    same = sum(
        json.loads(c[1]).get("vehicles") == expected[i % len(photos)] for i, c in enumerate(calls)
    )
    statuses = ", ".join(f"{n:,} of {status}" for status, n in Counter(c[0] for c in calls).items())
    median, p99 = statistics.median(times), statistics.quantiles(times, n=100)[-1]
    rows = {
        "Frames a second": f"{service:.0f}, or {service / library:.0%} of the library's",
        "Latency, median and p99": f"{median:.0f} and {p99:.0f} ms",
        f"Statuses of {len(calls):,} requests, a tenth of them bad": statuses,
        "Answers that are the same as the library's": f"{same:,}",
        "Memory of all its processes, before those and after": f"{before:.0f} and {after:.0f} MB",
    }
    print_table(("The service", "Measured"), rows.items())


if __name__ == "__main__":
    main()
