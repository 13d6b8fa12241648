"""Each folder holds what one format version stored, and its answers then. Never regenerate one."""

import gzip
import itertools
import json
from pathlib import Path

import numpy as np
import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import MetaData, create_engine, text

from store.postgres import parse_postgres_url
from tests.support.serving import running_service

FOLDERS = sorted(Path(__file__).parent.glob("version_*"))


def copy_to_postgres(file, url):
    """The same rows in the same revision's tables. Both databases keep every value in the same form."""
    source, target = create_engine(f"sqlite:///{file}"), create_engine(parse_postgres_url(url))
    tables = MetaData()
    with source.connect() as reading, target.begin() as writing:
        config = Config(attributes={"connection": writing})
        config.set_main_option("script_location", "migrations:")
        command.upgrade(config, reading.scalar(text("SELECT version_num FROM alembic_version")))
        tables.reflect(reading, only=lambda name, _: name != "alembic_version")
        for table in tables.sorted_tables:
            for row in reading.execute(table.select()).mappings():
                writing.execute(table.insert(), dict(row))
            if "serial" in table.c:
                writing.exec_driver_sql(
                    f"SELECT setval('{table.name}_serial_seq', max(serial)) FROM {table.name}"
                )
    source.dispose()
    target.dispose()


@pytest.fixture(
    scope="module",
    params=itertools.product(FOLDERS, ["sqlite", "postgres"]),
    ids=lambda pair: f"{pair[0].name}-{pair[1]}",
)
def stored(request, tmp_path_factory):
    (folder, kind), data_dir, env = request.param, tmp_path_factory.mktemp("stored"), {}
    (data_dir / "softmargin.db").write_bytes(gzip.decompress((folder / "softmargin.db.gz").read_bytes()))
    if kind == "postgres":
        env["SOFTMARGIN_DATABASE_URL"] = url = request.getfixturevalue("postgres").create_schema()
        copy_to_postgres(data_dir / "softmargin.db", url)
    with running_service(env, data_dir=data_dir) as service:
        yield service, folder, json.loads((folder / "answers.json").read_text())


def assert_predicts(service, model, rows, expected):
    reply = service.call("POST", "/predict", json={"model": model, "rows": rows}).json()
    assert reply["labels"] == expected["labels"]
    # Another processor may round single precision differently.
    np.testing.assert_allclose(reply["probabilities"], expected["probabilities"], atol=1e-4)


def test_every_stored_model_predicts_as_it_did(stored):
    service, _, answers = stored
    for model, expected in answers["predictions"].items():
        assert_predicts(service, model, answers["rows"], expected)


def test_the_stored_table_and_report_still_give_the_suspects(stored):
    service, _, answers = stored
    suspects = service.call("GET", "/models/kept@1/suspects", params={"limit": 3, "values": True}).json()
    for found, expected in zip(suspects["suspects"], answers["suspects"], strict=True):
        assert found.items() >= expected.items()
    assert service.call("GET", "/models/kept@1/margins", params={"round": 1}).json()["rows"] == 90


@pytest.mark.parametrize("stored", [(FOLDERS[0], "sqlite")], indirect=True, ids=["version_1-sqlite"])
def test_an_old_model_explains_if_it_has_no_trees_and_otherwise_says_to_retrain(stored):
    service, _, answers = stored
    client, statuses = service.client, set()
    for model in answers["predictions"]:
        learners = {member["learner"] for member in client.get(f"/models/{model}").json()["members"]}
        reply = client.post("/predict", json={"model": model, "rows": answers["rows"], "explain": True})
        statuses.add(reply.status_code)
        if "tree" in learners:
            assert "Retrain" in reply.json()["detail"]
        else:
            found = reply.json()
            for reasons, votes in zip(found["explanations"], found["scores"], strict=True):
                vote = votes[found["classes"].index(reasons["label"])]
                assert reasons["baseline"] + sum(reasons["contributions"].values()) == pytest.approx(vote)
        assert client.get(f"/models/{model}/drift").status_code == 409
    assert statuses == {200, 409}


def test_the_exported_file_imports(stored):
    service, folder, answers = stored
    file = (folder / "kept-1.safetensors").read_bytes()
    service.call("POST", "/models/import", params={"name": "imported"}, content=file)
    assert_predicts(service, "imported", answers["rows"], answers["predictions"]["kept@1"])


def test_the_stored_dataset_trains_again_and_can_then_be_deleted(stored):
    service, _, answers = stored
    job = service.call("GET", "/jobs", params={"name": "kept"}).json()["items"][-1]
    fields = {"name": "again", "dataset": job["dataset"], **job["request"]}
    assert service.call("POST", "/train", params={"wait": 60}, json=fields).json()["model"] == "again@1"
    service.call("DELETE", f"/datasets/{job['dataset']}")
    for model, expected in answers["predictions"].items():
        assert_predicts(service, model, answers["rows"], expected)
