"""Predicting with models, judging them, promoting and deleting them."""

import csv
import io
import json

import pytest

from tests.app.cli.running import CHURN, HELD_OUT, Command
from tests.support.serving import free_port

ODD_TABLE = CHURN.read_bytes().replace(b"premium", b"platinum")
ROWS = list(csv.DictReader(io.StringIO(CHURN.read_text())))


def test_predictions_from_a_pipe_are_those_of_the_api(softmargin, service, model):
    with softmargin.start("predict", model.partition("@")[0], "-", "--pass-through=churned") as process:
        output, messages = (stream.decode() for stream in process.communicate(ODD_TABLE))
    answers = list(csv.DictReader(io.StringIO(output)))
    assert [row["label"] for row in answers] == service.predict(model, ODD_TABLE)["labels"]
    assert [row["churned"] for row in answers] == [row["churned"] for row in ROWS]
    assert process.returncode == 0
    assert "platinum" in messages
    assert f"Scored by {model}." in messages


def test_json_has_ids_reasons_and_the_labels_of_a_threshold(softmargin, model):
    answer = softmargin.json("predict", model, CHURN, "--explain", "--threshold=yes=0.1")
    assert answer["ids"] == [row["customer_id"] for row in ROWS]
    assert answer["labels"] == ["yes" if yes >= 0.1 else "no" for _, yes in answer["probabilities"]]
    assert "tenure" in answer["explanations"][0]["contributions"]


def test_strict_prints_no_answers_after_a_warning(softmargin, model):
    assert softmargin.run("predict", model, "-", "--strict", stdin=ODD_TABLE)[:2] == (6, "")
    assert softmargin.run("predict", model, CHURN, "--strict").code == 0


def test_a_models_file_answers_as_the_service_does_without_one(softmargin, model, model_file, tmp_path):
    alone = Command(f"127.0.0.1:{free_port()}")
    arguments = [CHURN, "--explain", "--threshold=yes=0.3", "--pass-through=plan"]
    assert alone("predict", model_file, *arguments) == softmargin("predict", model, *arguments)
    served = softmargin.json("predict", model, CHURN)
    assert alone.json("predict", model_file, CHURN) == served | {"model": str(model_file)}
    assert alone.run("predict", model_file, "-", "--strict", stdin=ODD_TABLE).code == 6
    (damaged := tmp_path / "cut.safetensors").write_bytes(model_file.read_bytes()[:100])
    assert alone.run("predict", damaged, CHURN).code == 3


def test_evaluate_prints_the_error_with_its_range(softmargin, model):
    found = softmargin.json("evaluate", model, HELD_OUT)
    low, high = found["error_range"]
    shown = softmargin("evaluate", model, HELD_OUT, "--against", model)
    assert f"{found['error']:.1%} (between {low:.1%} and {high:.1%})" in shown
    assert "neither clearly better nor clearly worse" in shown


def test_thresholds_are_those_of_the_api(softmargin, service, model):
    rows = service.client.get(f"/models/{model}/thresholds?label=no").json()["thresholds"]
    [half] = (row for row in rows if row["threshold"] == 0.5)
    expected = ["0.5", *(f"{half[share]:.1%}" for share in ("flagged", "recall", "precision"))]
    assert expected in [line.split() for line in softmargin("thresholds", model, "--label=no").splitlines()]


def test_drift_fails_only_if_it_finds_drift(softmargin, model_file):
    softmargin("import", model_file, "--name=drifting")
    assert "no rows" in softmargin("drift", "drifting")
    assert "no drift" in softmargin("drift", "drifting", HELD_OUT)
    ended = softmargin.run("drift", "drifting", "-", stdin=ODD_TABLE)
    assert ended.code == 6
    assert ["plan", "yes"] in [line.split()[:2] for line in ended.output.splitlines()]


def test_the_gate_lets_only_a_better_version_through_and_rollback_undoes_it(softmargin, model_file):
    def served() -> str:
        [line] = (line for line in softmargin("models").splitlines() if line.startswith("gated@"))
        return line.split()[0]

    gate = ["--if-better", HELD_OUT]
    weak = softmargin.train("gated", "--ignore=support_calls", "--ignore=contract")
    softmargin("promote", weak, *gate)  # it has none to beat
    assert softmargin.run("rollback", "gated").code == 3
    good, equal = (softmargin.json("import", model_file, "--name=gated")["model"] for _ in range(2))
    assert served() == weak

    for _ in range(2):  # a retry passes too
        softmargin("promote", good, *gate)
    for loser, verdict, alias in (equal, "unclear", "production"), (weak, "worse", "new"):
        ended = softmargin.run("promote", loser, *gate, "--alias", alias, "--json")
        assert (ended.code, json.loads(ended.output)["comparison"]["verdict"]) == (6, verdict)
    assert served() == good

    assert softmargin("rollback", "gated") == f"gated@production is now {weak}.\n"
    assert softmargin("models", "gated", "--promotions").splitlines()[1].split()[-3:] == [
        "production",
        "2",
        "1",
    ]


def test_delete_asks_only_on_a_terminal(softmargin, model_file):
    def versions() -> list[int]:
        return [each["version"] for each in softmargin.json("models", "doomed", "--versions")]

    for _ in range(3):
        softmargin("import", model_file, "--name=doomed")
    softmargin("promote", "doomed@2", "--alias=staging")
    assert "Delete doomed@1" in softmargin.on_a_terminal("delete", "doomed@1", typing=b"n\n")
    assert "`softmargin delete doomed --alias staging`" in softmargin.run("delete", "doomed@2").messages
    assert versions() == [3, 2, 1]

    softmargin("delete", "doomed@1")
    softmargin("delete", "doomed", "--alias=staging")
    assert versions() == [3, 2]
    softmargin("delete", "doomed", "--all", "--yes")
    assert softmargin.run("models", "doomed").code == 3


@pytest.mark.parametrize("arguments", ["NAME", "NAME@staging", "NAME --all", "NAME@1 --all --yes"])
def test_delete_never_guesses_what_is_meant(softmargin, model, arguments):
    assert softmargin.run("delete", *arguments.replace("NAME", model.partition("@")[0]).split()).code == 2
