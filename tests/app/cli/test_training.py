"""Training, its jobs and its tables; reviewing and retraining."""

import csv
import io
import json
import re
import signal

import numpy as np
import pytest

from app.cli.training_options import parse_params
from tests.app.cli.running import CHURN, QUICK
from tests.app.customers import CUSTOMERS, FLIPPED, as_csv
from tests.support.programs import wait_for
from tests.support.training import noisy_csv

SLOW = ["--target=y", "--algorithm=adaboost_reg", "--param=rounds=2000"]
ESTIMATE = r"About [\d.]+% \(between [\d.]+% and [\d.]+%\) of the labels"


@pytest.mark.parametrize(
    ("options", "fields"),
    [
        (
            "--ignore region --categorical support_calls --class-weight yes=2 --seed 3 --split random",
            {"ignore": ["region"], "categorical": ["support_calls"], "class_weight": {"yes": 2}, "seed": 3}
            | {"split": "random"},
        ),
        (
            "--group tenure --labeller region --threshold yes=.2",
            {"group": "tenure", "labeller": "region", "threshold": {"yes": 0.2}},
        ),
        ("--time tenure", {"time": "tenure"}),
    ],
)
def test_training_options_reach_the_service(softmargin, options, fields):
    request = softmargin.json("models", softmargin.train("with-options", *options.split()))["request"]
    quick = {"algorithm": "adaboost_reg", "folds": 2, "params": {"c": 0.1, "rounds": 10}}
    assert request == {"target": "churned", **quick, **fields}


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


def test_another_task_takes_a_name_only_by_force(softmargin, model_file):
    softmargin("import", model_file, "--name=repurposed")
    arguments = ["train", CHURN, "--name=repurposed", "--target=contract", *QUICK]
    refused = softmargin.run(*arguments)
    assert refused.code == 3
    assert "pass --force" in refused.messages
    assert softmargin.json(*arguments, "--force")["target"] == "contract"


def test_the_estimate_comes_with_its_range_and_never_from_a_model_that_guesses(softmargin, model):
    assert re.search(ESTIMATE, softmargin("models", model))
    assert re.search(r"\d+% \(\d+–\d+%\)", softmargin("models", model, "--versions"))
    rows = [{"x": x, "y": y} for x, y in np.random.default_rng(0).integers(0, 2, (400, 2))]
    summary = softmargin("train", "-", "--name=guessing", "--target=y", *QUICK, stdin=as_csv(rows))
    assert "cannot tell" in summary
    assert "look wrong" not in summary


def test_a_detached_job_is_waited_for_and_its_table_used_again_and_deleted(softmargin):
    naming = ["--name=detached", "--target=churn", *QUICK]
    job = softmargin("train", "-", *naming, "--detach", stdin=as_csv(CUSTOMERS[:90])).strip()
    dataset = softmargin.json("jobs", job, "--wait")["dataset"]
    assert softmargin("jobs", "--name=detached").splitlines()[1].split()[:3] == [
        job,
        "detached@1",
        "succeeded",
    ]
    assert softmargin.json("train", "--dataset", dataset, *naming)["rows"] == 90
    assert dataset in softmargin("datasets")
    softmargin("datasets", "--delete", dataset)
    assert dataset not in softmargin("datasets")


def test_cancel_and_ctrl_c_cancel_a_job(softmargin, tmp_path):
    file = tmp_path / "slow.csv"
    file.write_bytes(noisy_csv(20_000))
    job = softmargin("train", file, "--name=cancelled", *SLOW, "--detach").strip()
    softmargin("cancel", job)
    assert softmargin.run("jobs", job, "--wait").code == 1

    with softmargin.start("train", file, "--name=interrupted", *SLOW) as process:
        job = process.stderr.readline().split()[1].strip(b":").decode()
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    assert wait_for(lambda: softmargin.json("jobs", job)["state"] == "cancelled")


def test_suspects_are_those_of_the_api(softmargin, service, model):
    query = {"limit": 5, "offset": 2, "values": True, "format": "csv"}
    expected = service.client.get(f"/models/{model}/suspects", params=query).text
    assert softmargin("suspects", model, "--limit=5", "--offset=2", "--values") == expected


def test_a_queue_is_filled_in_sent_back_and_retrained_with(softmargin):
    softmargin("train", "-", "--name=reviewed", "--target=churn", *QUICK, stdin=as_csv(CUSTOMERS))
    blank = softmargin("queue", "reviewed", "--limit=20")
    assert "nothing was stored" in softmargin.run("review", "reviewed", "-", stdin=blank.encode()).messages

    queue = list(csv.DictReader(io.StringIO(blank)))
    answers = [row | {"reviewed_label": "Yes" if int(row["tenure"]) < 20 else "No"} for row in queue]
    receipt = softmargin("review", "reviewed", "-", stdin=as_csv(answers))
    assert "20 reviewed, 3 corrected" in receipt
    assert re.search(ESTIMATE, receipt)

    softmargin("reviews", "reviewed", "--undo", FLIPPED[0])
    assert softmargin("reviews", "reviewed").count("corrected to") == 2
    mended = csv.DictReader(io.StringIO(softmargin("table", "reviewed")))
    assert [at for at, row in enumerate(mended) if row["churn"] != CUSTOMERS[at]["churn"]] == FLIPPED[1:]

    summary = softmargin("retrain", "reviewed", "--seed=7")
    assert "19: 2 corrected" in summary
    assert "than reviewed@1" in summary
    assert softmargin.json("models", "reviewed@2")["seed"] == 7
