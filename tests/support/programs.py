"""Child processes that can be stopped, paused, killed and started again."""

import os
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import psutil
import pytest

Value = TypeVar("Value")

PATIENCE_SECONDS = 60


def wait_for(condition: Callable[[], Value], seconds: float = PATIENCE_SECONDS) -> Value:
    """The first true value of `condition`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Still false after {seconds} s: {condition}")
        time.sleep(0.02)
    return value


def find_program(name: str, *folders: Path) -> str:
    """The program's path. Without the program, the test is skipped."""
    search_path = os.pathsep.join([*map(str, folders), os.environ["PATH"]])
    return shutil.which(name, path=search_path) or pytest.skip(f"{name} is not installed")


def unprivileged_user() -> str | None:
    """Who to run as, for what must not run as root."""
    return "nobody" if os.geteuid() == 0 else None


def is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Program:
    stop_signal = signal.SIGTERM

    def __init__(
        self, command: Sequence[str], folder: Path, env: Mapping[str, str] = {}, user: str | None = None
    ) -> None:
        self.command = list(command)
        self.folder = folder
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("SOFTMARGIN_")}
        self.env.update(env)
        self.user = user
        self.process: subprocess.Popen[bytes] | None = None
        self._log_file = folder / f"{type(self).__name__.lower()}-{id(self):x}.log"

    @property
    def log(self) -> str:
        return self._log_file.read_text()

    @property
    def running(self) -> bool:
        return self.process is not None and self.process.poll() is None

    def is_ready(self) -> bool:
        return True

    def launch(self) -> None:
        """Starts it, unless it is running, and does not wait."""
        if not self.running:
            with self._log_file.open("ab") as log:
                options = {"cwd": self.folder, "env": self.env, "user": self.user, "process_group": 0}
                self.process = subprocess.Popen(self.command, stdout=log, stderr=log, **options)

    def start(self) -> None:
        self.launch()
        wait_for(lambda: not self.running or self.is_ready(), seconds=600)  # it may have to compile
        assert self.running, self.log

    def family(self) -> list[psutil.Process]:
        """The process and all its descendants."""
        if not self.running:
            return []
        head = psutil.Process(self.process.pid)
        return [head, *head.children(recursive=True)]

    def signal_all(self, number: signal.Signals) -> None:
        for member in self.family():
            with suppress(psutil.NoSuchProcess):
                member.send_signal(number)

    @contextmanager
    def paused(self) -> Iterator[None]:
        self.signal_all(signal.SIGSTOP)
        try:
            yield
        finally:
            self.signal_all(signal.SIGCONT)

    def kill(self) -> None:
        """As in a power cut: no process gets to see another one die."""
        self.signal_all(signal.SIGSTOP)
        self.signal_all(signal.SIGKILL)
        self.process.wait()

    def stop(self) -> None:
        if not self.running:
            return
        self.signal_all(signal.SIGCONT)
        self.process.send_signal(self.stop_signal)
        try:
            self.process.wait(PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            self.kill()
            raise

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
