"""`softmargin.Client` against the real service."""

import io
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import softmargin
from softmargin import errors
from tests.support.serving import free_port

CHURN = Path(__file__).parents[2] / "examples" / "churn.csv"
QUICK = {"algorithm": "adaboost_reg", "folds": 2, "params": {"c": 0.1, "rounds": np.int64(10)}}


@pytest.fixture(scope="module")
def client(service):
    with softmargin.Client(service.url) as opened:
        yield opened


@pytest.fixture(scope="module")
def frame():
    return pd.read_csv(CHURN).head(300)


@pytest.fixture(scope="module")
def model(client, frame):
    return client.train(frame, name="by-client", target="churned", **QUICK).model


@pytest.mark.parametrize(
    "form",
    [
        lambda frame: frame.convert_dtypes(),
        lambda frame: pl.read_csv(CHURN).head(len(frame)),
        lambda frame: frame.to_dict("records"),
        lambda frame: frame.to_csv(index=False).encode(),
        lambda frame: io.StringIO(frame.to_csv(index=False)),
    ],
)
def test_every_form_of_a_table_gets_the_same_answer(client, frame, model, form):
    expected, found = client.predict(model, frame), client.predict(model, form(frame))
    assert found.probabilities.shape == (300, 2)
    assert (found.labels, found.classes) == (expected.labels, ["no", "yes"])
    np.testing.assert_array_equal(found.probabilities, expected.probabilities)


def test_an_array_follows_the_features_of_a_numbered_version(client, frame, model):
    array = frame[[feature.name for feature in client.model(model).features]].to_numpy()
    assert client.predict(model, array).labels == client.predict(model, frame).labels
    with pytest.raises(errors.InvalidInputError, match="numbered version"):
        client.predict("by-client", array)


def test_a_frame_keeps_its_types(client):
    frame = pd.DataFrame({"zone": pd.Categorical([7, 8]), "day": pd.to_datetime(["2024-01-02", None])})
    dataset = client.add_dataset(frame)
    assert [(column.type, column.missing) for column in dataset.columns] == [("category", 0), ("date", 1)]
    assert client.dataset(dataset.id) in client.datasets()
    client.delete_dataset(dataset.id)
    with pytest.raises(errors.NotFoundError):
        client.dataset(dataset.id)


def test_a_model_is_exported_imported_promoted_and_deleted(client, model, tmp_path):
    client.export_model(model, tmp_path / "file")
    copy = client.import_model(tmp_path / "file", name="client-copy").model
    assert client.promote(copy).model == copy
    assert [version.aliases for version in client.versions("client-copy")] == [["production"]]
    with pytest.raises(errors.ConflictError):
        client.delete_model(copy)
    client.delete_alias("client-copy", "production")
    client.delete_model(copy)
    assert "client-copy" not in [named.name for named in client.models()]


def test_reports_are_those_of_the_routes(service, client, frame, model):
    assert client.suspects(model, limit=3) == service.client.get(f"/models/{model}/suspects?limit=3").json()
    assert len(client.margins(model, frame).margins) == client.margins(model, on="validation").rows == 300
    assert "<svg" in client.margins_svg(model)
    assert len(client.history(model).rounds) == 10
    assert client.inference_metadata(model).name == "by-client"
    assert [client.inference_ready(name) for name in (None, model, "absent")] == [True, True, False]


def test_a_job_on_a_stored_dataset_can_be_cancelled(client, model):
    dataset = client.model(model).dataset
    job = client.train(dataset=dataset, name="client-cancelled", target="churned", wait=False)
    client.cancel(job.id)
    with pytest.raises(errors.JobCancelledError) as raised:
        client.wait(job.id)
    assert pickle.loads(pickle.dumps(raised.value)).job == client.jobs(name="client-cancelled")[0]


def test_a_refusal_is_a_named_error_with_the_services_reason(client, frame, model):
    with pytest.raises(errors.InvalidInputError, match="Did you mean 'seed'"):
        client.train(frame, name="refused", target="churned", sead=1)
    with pytest.raises(errors.InvalidInputError, match="'tenure'"):
        client.predict(model, frame.drop(columns="tenure"))
    with pytest.raises(errors.NotFoundError, match="absent"):
        client.infer("absent", [{"name": "rows", "shape": [1, 1], "datatype": "FP32", "data": [1]}])
    with pytest.raises(errors.InvalidInputError, match="not a name"):
        client.delete_alias("by-client", "..")
    with pytest.raises(errors.UnavailableError, match="softmargin serve"):
        softmargin.Client(f"127.0.0.1:{free_port()}").ready()
