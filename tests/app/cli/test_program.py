"""What all commands share: exit codes, keys, advice, the terminal and the help."""

import subprocess
import sys
from importlib.metadata import version

import pytest
import typer

from app.cli.advice import OPPOSITES, OPTIONS, in_command_words
from app.cli.main import cli
from tests.app.cli.running import CHURN, EXAMPLES, QUICK, Command
from tests.app.customers import FULL_KEY, PREDICT_KEY
from tests.support.service import SOFTMARGIN
from tests.support.serving import free_port

TRAIN = ["train", CHURN, "--name=a", "--target=churned"]
COMMANDS = typer.main.get_command(cli).commands
FLAGS = {flag for each in COMMANDS.values() for it in each.params for flag in (*it.opts, *it.secondary_opts)}


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["train", "absent.csv", "--name=a", "--target=b"], 2, "absent.csv"),
        (["train", "--name=a", "--target=b"], 2, "--dataset"),
        ([*TRAIN, "--threshold=0.3"], 2, "CLASS=PROBABILITY"),
        (["predict", "absent.safetensors", CHURN], 2, "absent.safetensors"),
        (["train", CHURN, "--name=a", "--target=left"], 3, "'left' for --target"),
        ([*TRAIN, "--group=plan", "--time=tenure"], 3, "--group and --time"),
        ([*TRAIN, "--folds=99"], 3, "--folds cannot be"),
        (["suspects", "no/such?model"], 3, "Error: "),
        (["retrain", "any", "-"], 3, "The file is empty."),
        (["retrain", "absent"], 3, "`softmargin models` lists them"),
        (["cancel", "absent"], 3, "`softmargin jobs` lists them"),
        (["models", f"--url=127.0.0.1:{free_port()}"], 5, "softmargin serve"),
    ],
)
def test_a_failure_has_its_exit_code_and_names_its_cause(softmargin, arguments, code, message):
    ended = softmargin.run(*arguments)
    assert (ended.code, ended.output) == (code, "")
    assert message in ended.messages


@pytest.mark.parametrize(
    ("message", "reworded"),
    [
        ("Set `day_first` to true or false.", "Pass --day-first or --month-first."),
        ("If it is data, set `header` to false.", "If it is data, pass --no-header."),
        ('Or set `split` to "random", or use `group`.', "Or pass --split random, or use --group."),
        ("Set `decimal` to '.' or ','.", "Pass --decimal '.' or ','."),
        ("Or set `force` to change it.", "Or pass --force to change it."),
        ("`folds: 0` leaves nothing.", "--folds 0 leaves nothing."),
        ("The model's column 'a `keep`' isn't in `keep`.", "The model's column 'a `keep`' isn't in --keep."),
        ("Call that member `rows`.", "Call that member `rows`."),
    ],
)
def test_advice_names_options_and_leaves_the_users_text(message, reworded):
    assert in_command_words(message) == reworded


def test_advice_names_only_options_that_exist():
    assert {*OPTIONS.values(), *OPPOSITES.values()} <= FLAGS


def test_the_manual_names_every_command_and_option():
    pages = "".join(
        (EXAMPLES.parent / "docs" / page).read_text() for page in ("command-line.md", "deployment.md")
    )
    wanted = [f"softmargin {name}" for name in COMMANDS] + [flag for flag in FLAGS if flag.startswith("--")]
    assert [words for words in wanted if words not in pages] == []


@pytest.mark.parametrize(("key", "code"), [("", 4), (PREDICT_KEY, 4), (FULL_KEY, 0)])
def test_the_key_comes_from_the_environment(guarded, key, code):
    assert Command(str(guarded.client.base_url), key).run("models").code == code


def test_too_large_a_file_gets_the_services_reason(guarded, tmp_path):
    file = tmp_path / "large.csv"
    file.write_bytes(b"1,2\n" * 5_000_000)
    ended = Command(str(guarded.client.base_url), FULL_KEY).run("train", file, "--name=a", "--target=b")
    assert ended.code == 3
    assert "3,000,000 bytes" in ended.messages


def test_a_terminal_obeys_nothing_in_a_table(softmargin, tmp_path):
    file = tmp_path / "hostile.csv"
    rows = (f"{row},{'[/red]:smile:' if row < 30 else chr(27) + '[2Jgone'}" for row in range(60))
    file.write_text("\n".join(["[bold]size,y", *rows]))
    summary = softmargin.on_a_terminal("train", file, "--name=hostile", "--target=y", *QUICK)
    assert "[bold]size" in summary
    for shown in summary, softmargin.on_a_terminal("predict", "hostile", file):
        assert "[/red]:smile:" in shown
        assert r"\x1b[2Jgone" in shown
        assert "\x1b[2J" not in shown


def test_the_version(softmargin):
    assert softmargin("--version") == f"softmargin {version('softmargin')}\n"


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", SOFTMARGIN, "train", "--help"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in imported
    assert not imported & {"celery", "fastapi", "httpx", "numba", "numpy", "polars", "sqlalchemy"}
