"""A real `softmargin serve` on a free port, and a client that trains and predicts through HTTP."""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx

START_SECONDS = 300  # the first start compiles every kernel
STOP_SECONDS = 15


@dataclass
class Server:
    url: str
    pid: int
    start_seconds: float

    def cpu_seconds(self) -> float:
        """CPU time so far of the server and every process under it. Linux only."""
        table = _process_table()
        # User and system time, each process's own and that of its reaped children.
        ticks = sum(int(field) for pid in _family(self.pid, table) for field in table[pid][11:15])
        return ticks / os.sysconf("SC_CLK_TCK")

    def peak_megabytes(self) -> float:
        """The sum of each living process's peak memory, so an upper bound. Linux only."""
        return sum(map(peak_megabytes, _family(self.pid, _process_table())))


@dataclass
class Service(Server):
    client: httpx.Client
    data_dir: Path

    def call(self, method: str, path: str, **request: Any) -> httpx.Response:
        """A request that must succeed."""
        reply = self.client.request(method, path, **request)
        if reply.is_error:
            raise RuntimeError(f"{method} {path} answered {reply.status_code}: {reply.text}")
        return reply

    def train(self, table: bytes | Path, *, name: str, target: str, **fields: Any) -> dict[str, Any]:
        """Trains on a file of any supported format, and returns what `GET /models/{ref}` says."""
        query = {"name": name, "target": target, "wait": 600} | {
            field: value if isinstance(value, str) else json.dumps(value) for field, value in fields.items()
        }
        job = self.call("POST", "/train", params=query, content=_content(table)).json()
        while job["state"] in ("queued", "running"):
            job = self.call("GET", f"/jobs/{job['id']}", params={"wait": 600}).json()
        if job["state"] != "succeeded":
            raise RuntimeError(f"The job ended as {job['state']}: {job['error']}")
        return self.call("GET", f"/models/{job['model']}").json()

    def predict(self, model: str, table: bytes | Path) -> dict[str, Any]:
        return self.call("POST", "/predict", params={"model": model}, content=_content(table)).json()


@contextmanager
def running_service(
    env: Mapping[str, str] | None = None,
    *,
    data_dir: Path | None = None,
    options: Sequence[str] = (),
    cores: set[int] | None = None,
) -> Iterator[Service]:
    """The embedded service. It inherits no `SOFTMARGIN_` setting. Its client has the first key."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("SOFTMARGIN_")}
    port = free_port()
    key = (env or {}).get("SOFTMARGIN_API_KEYS", "").split(",")[0]
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    with tempfile.TemporaryDirectory() as scratch:
        data_dir = data_dir or Path(scratch)
        program = str(Path(sys.executable).with_name("softmargin"))
        command = [program, "serve", "--port", str(port), "--data-dir", str(data_dir), *options]
        with (
            running_server(command, port, "/health/ready", inherited | dict(env or {}), cores) as server,
            httpx.Client(base_url=server.url, headers=headers, timeout=660, trust_env=False) as client,
        ):
            yield Service(server.url, server.pid, server.start_seconds, client, data_dir)


@contextmanager
def running_server(
    command: Sequence[str],
    port: int,
    ready_path: str,
    env: Mapping[str, str],
    cores: set[int] | None = None,
) -> Iterator[Server]:
    """Any HTTP server, from when `ready_path` answers 200. `cores` confines it and its children."""
    url = f"http://127.0.0.1:{port}"
    started = time.perf_counter()
    with tempfile.NamedTemporaryFile(suffix=".log") as log:
        process = subprocess.Popen(
            [*pinned_to(cores), *command], env=env, stdout=log, stderr=log, process_group=0
        )
        try:
            if not _becomes_ready(process, url + ready_path):
                raise RuntimeError(f"{command[0]} did not start:\n{Path(log.name).read_text()}")
            yield Server(url, process.pid, time.perf_counter() - started)
        finally:
            _stop(process)


def pinned_to(cores: set[int] | None) -> list[str]:
    """What to put before a command so that it runs on those cores only."""
    return ["taskset", "--cpu-list", ",".join(map(str, cores))] if cores else []


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _becomes_ready(process: subprocess.Popen[bytes], url: str) -> bool:
    deadline = time.monotonic() + START_SECONDS
    with httpx.Client(trust_env=False) as client:
        while process.poll() is None and time.monotonic() < deadline:
            with suppress(httpx.TransportError):
                if client.get(url).is_success:
                    return True
            time.sleep(0.05)
    return False


def _stop(process: subprocess.Popen[bytes]) -> None:
    process.terminate()
    try:
        process.wait(STOP_SECONDS)
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _content(table: bytes | Path) -> bytes:
    return table.read_bytes() if isinstance(table, Path) else table


def _process_table() -> dict[int, list[str]]:
    """For each process, the fields of /proc/PID/stat that follow its name."""
    table = {}
    for file in Path("/proc").glob("[0-9]*/stat"):
        with suppress(FileNotFoundError, ProcessLookupError):
            table[int(file.parent.name)] = file.read_text().rpartition(")")[2].split()
    return table


def _family(pid: int, table: dict[int, list[str]]) -> Iterator[int]:
    yield pid
    for child, stat in table.items():
        if int(stat[1]) == pid:
            yield from _family(child, table)


def peak_megabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024
