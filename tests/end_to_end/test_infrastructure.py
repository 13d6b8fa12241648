"""The whole service on the infrastructure that people really have."""

import random

import redis

from tests.support.programs import wait_for
from tests.support.servers import Pooler, SmallDisk, TlsRedis
from tests.support.service import SOFTMARGIN, Api, Worker
from tests.support.serving import free_port
from tests.support.training import QUICK, answer, noisy_csv, predict, train, upload

MARKER = "zqxmarker"


def test_a_pooler_an_ascii_database_tls_and_another_projects_celery(postgres, tmp_path):
    url = postgres.create_database(options="ENCODING SQL_ASCII TEMPLATE template0")
    with Pooler(tmp_path, url) as pooler, TlsRedis(tmp_path) as broker:
        env = {
            "SOFTMARGIN_DATABASE_URL": pooler.url,
            "SOFTMARGIN_BROKER_URL": f"rediss://localhost:{broker.tls_port}?db=3&ssl_ca_certs={broker.certificate}",
            "CELERY_BROKER_URL": f"redis://127.0.0.1:{free_port()}/0",
            "CELERY_RESULT_BACKEND": "another_project:Backend",
        }
        with Api(tmp_path, env) as api, Worker(tmp_path, env) as worker:
            added = api.client.post("/datasets", params={"name": "größe"}, content=noisy_csv(200))
            assert answer(added)["name"] == "größe"
            for _ in range(8):  # psycopg prepares a statement at its sixth use
                train(api.client, "pooled", added.json()["id"], QUICK)
            assert api.client.delete(f"/datasets/{added.json()['id']}").status_code == 204
            assert '"level": "error"' not in api.log + worker.log
        with redis.Redis.from_url(broker.url) as client:
            assert list(client.info("keyspace")) == ["db3"]


def marked_csv(rows):
    """The marker is in ids, in rare categories, in text, and in one cell of a column of numbers."""
    chance = random.Random(0)
    lines = ["id,amount,kind,note,y"]
    for row in range(rows):
        amount = f"{MARKER}-stray" if row == 7 else chance.random()
        kind = f"{MARKER}-{row}" if row % 500 == 0 else chance.choice("ab")
        note = f"call {MARKER}{row} about the {chance.choice(['bill', 'line'])} {chance.getrandbits(900):x}"
        lines.append(f"{MARKER}{row},{amount},{kind},{note},{chance.choice(['yes', 'no'])}")
    return "\n".join(lines).encode()


def test_a_full_disk_says_so_and_a_deletion_frees_it_of_every_cell(tmp_path):
    with SmallDisk(tmp_path, megabytes=32) as disk:
        command = [*disk.enter, SOFTMARGIN, "serve", "--data-dir", str(disk.path / "data")]
        with Api(tmp_path, {"TMPDIR": str(disk.path)}, command) as api:
            client, data = api.client, disk.from_outside / "data"
            table = marked_csv(8000)
            marked, twin = (answer(client.post("/datasets", content=table))["id"] for _ in range(2))
            job = train(client, "marked", marked, QUICK | {"ignore": ["note"]})
            assert MARKER in str(job["warnings"])
            assert client.delete(f"/datasets/{twin}").status_code == 204
            train(client, "plain", upload(client, 200), QUICK)
            size = (data / "softmargin.db").stat().st_size
            assert 0.6 * len(table) < size < 1.6 * len(table)  # one copy

            with disk.full():
                for body in (noisy_csv(300), table):
                    refused = client.post("/datasets", content=body)
                    assert (refused.status_code, "is full" in refused.json()["detail"]) == (503, True)
                assert answer(client.get("/health/ready"))["status"] == "degraded"
                assert api.events(client.post("/datasets", content=noisy_csv(300)).json()["detail"])
                assert predict(client, "plain").status_code == 200
                assert client.delete(f"/datasets/{marked}").status_code == 204

                assert (data / "softmargin.db").stat().st_size < size - 1_500_000
                assert not [file for file in data.iterdir() if MARKER.encode() in file.read_bytes()]
                assert MARKER not in client.get("/jobs").text
                train(client, "plain", upload(client, 300), QUICK)
            wait_for(lambda: answer(client.get("/health/ready"))["status"] == "ready")
