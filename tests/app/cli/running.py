"""The command, run in this process where that is enough, since starting a program takes half a second."""

import io
import json
import os
import pty
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import pytest

from app.cli.main import main
from tests.support.service import SOFTMARGIN

EXAMPLES = Path(__file__).parents[3] / "examples"
CHURN, HELD_OUT = EXAMPLES / "churn.csv", EXAMPLES / "churn_test.csv"
QUICK = ["--algorithm", "adaboost_reg", "--folds", "2", "--param", "c=0.1", "--param", "rounds=10"]


class Ended(NamedTuple):
    code: int
    output: str
    messages: str


class Command:
    def __init__(self, url: str, key: str = "") -> None:
        self.env = {"SOFTMARGIN_URL": url, "SOFTMARGIN_API_KEY": key, "COLUMNS": "120", "TERM": "xterm"}

    def run(self, *arguments: object, stdin: bytes = b"") -> Ended:
        given, output, messages = (io.TextIOWrapper(io.BytesIO(data), "utf-8") for data in (stdin, b"", b""))
        with (
            patch.dict(os.environ, self.env),
            patch.multiple(sys, argv=["softmargin", *map(str, arguments)], stdin=given),
            redirect_stdout(output),
            redirect_stderr(messages),
            pytest.raises(SystemExit) as ending,
        ):
            main()
        output.seek(0), messages.seek(0)
        return Ended(ending.value.code, output.read(), messages.read())

    def __call__(self, *arguments: object, stdin: bytes = b"") -> str:
        """The output of a command that must succeed."""
        ended = self.run(*arguments, stdin=stdin)
        assert ended.code == 0, ended.messages
        return ended.output

    def json(self, *arguments: object, stdin: bytes = b"") -> Any:
        return json.loads(self(*arguments, "--json", stdin=stdin))

    def train(self, name: str, *options: object) -> str:
        return self.json("train", CHURN, "--name", name, "--target=churned", *QUICK, *options)["model"]

    def start(self, *arguments: object, **streams) -> subprocess.Popen[bytes]:
        """As a program of its own."""
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen([SOFTMARGIN, *map(str, arguments)], env=self.env, **pipes | streams)

    def on_a_terminal(self, *arguments: object, typing: bytes = b"") -> str:
        ours, theirs = pty.openpty()
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
        with self.start(*arguments, **streams), os.fdopen(ours, "r+b", buffering=0) as screen:
            os.close(theirs)
            screen.write(typing)
            shown = b""
            with suppress(OSError):  # how Linux says that the other end has closed
                while block := screen.read(4096):
                    shown += block
        return shown.decode()
