"""Load from wrk: POST requests that cycle through a list of bodies."""

import json
import os
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tests.support.serving import Server, pinned_to

SCRIPT = """
local requests, turn = {}, 0
function init(args)
  for body in io.lines(args[1]) do
    local headers = {["Content-Type"] = "application/json", ["Authorization"] = "Bearer " .. args[2]}
    requests[#requests + 1] = wrk.format("POST", nil, headers, body)
  end
end
function request()
  turn = turn % #requests + 1
  return requests[turn]
end
function done(summary, latency)
  local errors = summary.errors
  io.write(string.format("%d %d %d %d %d", summary.requests, summary.duration, latency:percentile(99),
    latency.max, errors.status + errors.connect + errors.read + errors.write + errors.timeout))
end
"""
KEY = "benchmark"  # sent to every server, so that our key check is part of what is measured
SERVER_CORE, CLIENT_CORE = ({core} for core in sorted(os.sched_getaffinity(0))[:2])
UNTIL_STOPPED = 3600


@dataclass
class Outcome:
    per_second: float = 0
    p99_ms: float = 0
    worst_ms: float = 0
    cpu_microseconds: float = 0  # of the server's processes, for each request


@dataclass(frozen=True)
class Load:
    server: Server
    path: str
    bodies: Sequence[object]
    connections: int = 16

    @contextmanager
    def running(self) -> Iterator[Outcome]:
        """Keeps up the load during the block. The outcome is filled in at its end."""
        outcome = Outcome()
        with tempfile.TemporaryDirectory() as scratch:
            script, bodies = Path(scratch, "load.lua"), Path(scratch, "bodies")
            script.write_text(SCRIPT)
            bodies.write_text("".join(json.dumps(body) + "\n" for body in self.bodies))
            options = [
                "-t1",
                f"-c{self.connections}",
                f"-d{UNTIL_STOPPED}",
                "--timeout",
                "30",
                "-s",
                str(script),
            ]
            command = [
                *pinned_to(CLIENT_CORE),
                "wrk",
                *options,
                self.server.url + self.path,
                str(bodies),
                KEY,
            ]
            cpu_before = self.server.cpu_seconds()
            with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as wrk:
                try:
                    yield outcome
                finally:
                    wrk.send_signal(signal.SIGINT)
                report = wrk.communicate()[0]
        requests, microseconds, p99, worst, errors = map(int, report.splitlines()[-1].split())
        if errors or not requests:
            raise RuntimeError(f"{errors} of {requests} requests to {self.path} failed.")
        outcome.per_second = requests / microseconds * 1e6
        outcome.p99_ms, outcome.worst_ms = p99 / 1000, worst / 1000
        outcome.cpu_microseconds = (self.server.cpu_seconds() - cpu_before) / requests * 1e6


def tensor(rows: list[list[float]]) -> dict[str, Any]:
    """The rows as a request of the Open Inference Protocol."""
    shape, data = np.shape(rows), np.ravel(rows).tolist()
    return {"inputs": [{"name": "rows", "datatype": "FP32", "shape": shape, "data": data}]}
