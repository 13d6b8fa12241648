"""Nothing changes what a name's callers get, unless it is asked for in so many words."""

import pytest

from softmargin import Client
from softmargin.errors import ConflictError, InvalidInputError, NotFoundError
from tests.support.training import ENDLESS, start_job, upload

ROWS = [
    {"x": row, "extra": row * 7 % 5, "y": "ab"[row > 14], "z": "ab"[row > 9], "n": int(row > 14)}
    for row in range(30)
]
QUICK = {"algorithm": "adaboost", "folds": 0, "params": {"rounds": 2}}


@pytest.fixture(scope="module")
def client(service):
    with Client(service.url, verbose=False) as opened:
        yield opened


@pytest.fixture
def name(request):
    return request.node.name[:64]


@pytest.fixture
def train(client, name):
    def train(target="y", source=None, columns=("x",), **fields):
        rows = [{column: row[column] for column in columns} | {target: row[source or target]} for row in ROWS]
        return client.train(rows, name=name, target=target, keep=list(columns), **QUICK | fields)

    return train


def test_another_task_needs_force(client, name, train):
    train()
    with pytest.raises(ConflictError, match=r"predicts 'y'.*'z'.*`force`"):
        train("z")
    with pytest.raises(ConflictError, match=r"answers with 'a', 'b'.*0, 1"):
        train("y", source="n")
    assert len(client.jobs(name=name)) == 1
    assert train("z", force=True).model == f"{name}@2"

    first = client.export_model(f"{name}@1")
    with pytest.raises(ConflictError, match="force"):
        client.import_model(first, name=name)
    assert client.import_model(first, name=name, force=True).version == 3


def test_a_job_is_refused_if_its_name_has_taken_another_task_by_its_end(service, client, name, train):
    dataset = upload(service.client, 20_000)
    ahead = start_job(service.client, name, dataset, ENDLESS)  # jobs of one name keep their order
    train(wait=False)
    fields = {"name": name, "target": "z", "rows": ROWS, **QUICK}
    request = {"json": fields, "headers": {"idempotency-key": name}}
    assert service.client.post("/train", **request).status_code == 202
    client.cancel(ahead)
    refusal = service.client.post("/train?wait=60", **request)
    assert (refusal.status_code, "`force`" in refusal.json()["detail"]) == (409, True)
    assert refusal.json()["job"]["state"] == "failed"
    assert [version.target for version in client.versions(name)] == ["y"]


def test_an_alias_passes_to_another_task_only_by_force(client, name, train):
    train()
    client.promote(f"{name}@1")
    train("z")  # the bare name stays with its alias
    for change in (lambda: client.promote(f"{name}@2"), lambda: client.delete_alias(name, "production")):
        with pytest.raises(ConflictError, match="force"):
            change()
    assert client.model(name).target == "y"
    assert client.promote(f"{name}@2", force=True).previous == 1
    assert client.model(name).target == "z"


def test_promotions_are_kept_in_order(client, name, train):
    train(), train()
    assert [client.promote(f"{name}@{version}").previous for version in (1, 2, 2)] == [None, 1, 2]
    client.delete_alias(name, "production")
    moves = [(move.alias, move.version, move.previous) for move in client.promotions(name)]
    assert moves == [("production", None, 2), ("production", 2, 1), ("production", 1, None)]


def test_a_new_column_is_warned_of(client, name, train):
    def warns(reply):
        return [text.split(" does not")[0][-2:] for text in reply.warnings if "not: 'extra'" in text]

    train()
    client.promote(f"{name}@1")
    assert warns(train()) == []
    assert warns(train(columns=("x", "extra"))) == warns(client.model(f"{name}@3")) == ["@1", "@2"]
    assert warns(client.promote(f"{name}@3")) == ["@1"]


def test_an_import_is_repeated_safely(client, name, train):
    file = client.export_model(train().model)
    assert [client.import_model(file, name=name, idempotency_key=name).version for _ in range(2)] == [2, 2]
    with pytest.raises(ConflictError, match=f"belongs to {name}@2"):
        client.import_model(file, name="other", idempotency_key=name)


def test_a_job_and_a_whole_model_can_be_deleted(client, name, train):
    job, _ = train(), train()
    client.delete_job(job.id)
    assert client.model(job.model).job is None
    assert len(client.jobs(name=name)) == 1

    client.promote(job.model, "canary")
    with pytest.raises(ConflictError, match="canary"):
        client.delete_model(name, all=True)
    client.delete_alias(name, "canary")
    for reference, every in [(name, False), (job.model, True)]:
        with pytest.raises(InvalidInputError, match="all=true"):
            client.delete_model(reference, all=every)
    client.delete_model(name, all=True)
    with pytest.raises(NotFoundError):
        client.predict(name, ROWS)
    assert train("z").model == f"{name}@3"
    assert client.promotions(name) == []
