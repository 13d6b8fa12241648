"""The client commands, run as programs against the real service."""

import csv
import io
import json
import os
import pty
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from app.cli.training import parse_params
from tests.app.customers import FULL_KEY, PREDICT_KEY
from tests.support.programs import wait_for
from tests.support.service import SOFTMARGIN
from tests.support.serving import free_port
from tests.support.training import noisy_csv

CHURN = Path(__file__).parents[3] / "examples" / "churn.csv"
QUICK = ["--algorithm", "adaboost_reg", "--folds", "2", "--param", "c=0.1", "--param", "rounds=10"]


def start(url: str, *arguments: object, key: str = "", **streams) -> subprocess.Popen[bytes]:
    env = {"SOFTMARGIN_URL": url, "SOFTMARGIN_API_KEY": key, "COLUMNS": "120", "TERM": "xterm"}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([SOFTMARGIN, *map(str, arguments)], env=env, **pipes | streams)


def run(url: str, *arguments: object, key: str = "", stdin: bytes = b"") -> tuple[int, str, str]:
    process = start(url, *arguments, key=key)
    output, messages = process.communicate(stdin, timeout=120)
    return process.returncode, output.decode(), messages.decode()


def output_of(url: str, *arguments: object, **options) -> str:
    code, output, messages = run(url, *arguments, **options)
    assert code == 0, messages
    return output


def on_a_terminal(url: str, *arguments: object) -> str:
    ours, theirs = pty.openpty()
    with start(url, *arguments, stdout=theirs, stderr=theirs), os.fdopen(ours, "rb", buffering=0) as screen:
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # how Linux says that the other end has closed
            while block := screen.read(4096):
                shown += block
    return shown.decode()


@pytest.fixture(scope="module")
def model(service) -> dict:
    options = ["--ignore", "region", "--categorical", "support_calls", "--class-weight", "yes=2", "--seed", 3]
    arguments = ["train", CHURN, "--name", "by-command", "--target", "churned", *QUICK, *options, "--json"]
    return json.loads(output_of(service.url, *arguments))


def test_training_options_reach_the_service(service, model):
    assert service.client.get(f"/jobs/{model['job']}").json()["request"] == {
        "target": "churned",
        "algorithm": "adaboost_reg",
        "folds": 2,
        "params": {"c": 0.1, "rounds": 10},
        "ignore": ["region"],
        "categorical": ["support_calls"],
        "class_weight": {"yes": 2},
        "seed": 3,
    }


@pytest.mark.parametrize(
    ("pairs", "params"),
    [
        (["depth=3", "output=sign", "scale=false"], {"depth": 3, "output": "sign", "scale": False}),
        (["c=.1,1", "c=1e1"], {"c": [0.1, 1, 10.0]}),
        (["sigma=[2, mean_variance]"], {"sigma": [2, "mean_variance"]}),
    ],
)
def test_parameters_get_their_types(pairs, params):
    assert json.dumps(parse_params(pairs)) == json.dumps(params)


def test_predictions_from_a_pipe_are_those_of_the_api(service, model):
    table = CHURN.read_bytes().replace(b"premium", b"platinum")
    code, output, messages = run(service.url, "predict", model["model"], "-", stdin=table)
    labels = [row["label"] for row in csv.DictReader(io.StringIO(output))]
    assert (code, labels) == (0, service.predict(model["model"], table)["labels"])
    assert "platinum" in messages


def test_suspects_are_those_of_the_api(service, model):
    query = {"limit": 5, "offset": 2, "values": True, "format": "csv"}
    expected = service.client.get(f"/models/{model['model']}/suspects", params=query).text
    assert (
        output_of(service.url, "suspects", model["model"], "--limit=5", "--offset=2", "--values") == expected
    )


def test_a_promoted_version_is_listed_with_its_alias(service, model):
    output_of(service.url, "promote", model["model"], "--alias", "staging")
    lines = [line.split()[:2] for line in output_of(service.url, "models").splitlines()]
    assert [model["model"], f"staging={model['version']}"] in lines


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["train", "absent.csv", "--name=a", "--target=b"], 2, "absent.csv"),
        (["train", CHURN, "--name=a", "--target=left"], 3, "'left'"),
        (["suspects", "no/such?model"], 3, "Error: "),
        (["models", f"--url=127.0.0.1:{free_port()}"], 5, "softmargin serve"),
    ],
)
def test_a_failure_has_its_exit_code_and_names_its_cause(service, arguments, code, message):
    found, output, messages = run(service.url, *arguments)
    assert (found, output) == (code, "")
    assert message in messages
    assert "Traceback" not in messages


@pytest.mark.parametrize(("key", "code"), [("", 4), (PREDICT_KEY, 4), (FULL_KEY, 0)])
def test_the_key_comes_from_the_environment(guarded, key, code):
    assert run(str(guarded.client.base_url), "models", key=key)[0] == code


def test_too_large_a_file_gets_the_services_reason(guarded, tmp_path):
    file = tmp_path / "large.csv"
    file.write_bytes(b"1,2\n" * 5_000_000)
    code, _, messages = run(
        str(guarded.client.base_url), "train", file, "--name=a", "--target=b", key=FULL_KEY
    )
    assert code == 3
    assert "3,000,000 bytes" in messages


def test_ctrl_c_cancels_the_job(service, tmp_path):
    file = tmp_path / "slow.csv"
    file.write_bytes(noisy_csv(20_000))
    slow = ["--algorithm=adaboost_reg", "--param=rounds=2000"]
    with start(service.url, "train", file, "--name=interrupted", "--target=y", *slow) as process:
        job_id = process.stderr.readline().split()[1].strip(b":").decode()
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    assert wait_for(lambda: service.client.get(f"/jobs/{job_id}").json()["state"] == "cancelled")


def test_a_terminal_obeys_nothing_in_a_table(service, tmp_path):
    file = tmp_path / "hostile.csv"
    rows = (f"{row},{'[/red]:smile:' if row < 30 else chr(27) + '[2Jgone'}" for row in range(60))
    file.write_text("\n".join(["[bold]size,y", *rows]))
    summary = on_a_terminal(service.url, "train", file, "--name=hostile", "--target=y", *QUICK)
    assert "[bold]size" in summary
    for shown in summary, on_a_terminal(service.url, "predict", "hostile", file):
        assert "[/red]:smile:" in shown
        assert r"\x1b[2Jgone" in shown
        assert "\x1b[2J" not in shown


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", SOFTMARGIN, "train", "--help"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in imported
    assert not imported & {"celery", "fastapi", "httpx", "numba", "numpy", "polars", "sqlalchemy"}
