"""`softmargin serve` with nothing else: SQLite, and a worker of its own."""

import os
import signal
import socket
import subprocess
import sys

import pytest

from tests.end_to_end.journey import train_predict_and_restart
from tests.support.programs import Program, is_alive, wait_for
from tests.support.service import SOFTMARGIN, Api
from tests.support.training import ENDLESS, QUICK, SLOW, answer, ended_job, scores, start_job, train, upload


@pytest.fixture(scope="module")
def shared_api(tmp_path_factory):
    """It starts in a folder whose own packages have the names of ours, and must not import them."""
    folder = tmp_path_factory.mktemp("project")
    for package in ("app", "core", "migrations", "store", "worker"):
        (folder / package).mkdir()
        (folder / package / "__init__.py").write_text("raise SystemExit('Imported from the current folder')")
    (folder / "tmp").mkdir()
    with Api(folder, {"SOFTMARGIN_LEASE_SECONDS": "2", "TMPDIR": str(folder / "tmp")}) as api:
        yield api


@pytest.fixture
def api(shared_api):
    shared_api.start()
    return shared_api


@pytest.fixture
def running_job(api, request):
    """A job in mid-run, and then a check that it ended with the model of an undisturbed one."""
    client, name = api.client, request.node.name[:64]
    dataset = upload(client, 20_000)
    expected = scores(client, train(client, "undisturbed", dataset, SLOW)["model"])
    job = start_job(client, name, dataset, SLOW)
    wait_for(lambda: answer(client.get(f"/jobs/{job}"))["state"] == "running")

    def check():
        assert ended_job(client, job)["model"] == f"{name}@1"
        assert scores(client, name) == expected
        assert [event["job"] for event in api.events("Job started")].count(job) == 2

    return check


def test_the_first_journey_on_sqlite(api):
    train_predict_and_restart(api)
    assert (api.folder / "softmargin-data" / "softmargin.db").exists()


def test_the_whole_service_is_killed_and_restarted(api, running_job):
    def uploads():
        return [file for file in (api.folder / "tmp").rglob("*") if file.is_file()]

    with socket.create_connection(("127.0.0.1", api.port)) as unfinished:
        head = b"POST /datasets HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: 9000000\r\n\r\n"
        unfinished.sendall(head + b"1,2\n" * 1_000_000)
        wait_for(uploads)
        api.kill()
    api.start()
    assert uploads() == []
    running_job()


def test_a_worker_that_dies_is_replaced(api, running_job):
    api.pool()[0].parent().kill()
    running_job()


def test_a_short_job_passes_long_ones_even_after_idle_processes_were_killed(api):
    client, dataset = api.client, upload(api.client, 20_000)
    wait_for(lambda: len(api.pool()) == 2)
    for process in api.pool():
        process.kill()
    long_jobs = [start_job(client, f"long{number}", dataset, ENDLESS) for number in range(2)]
    train(client, "short", dataset, QUICK)
    assert [answer(client.get(f"/jobs/{job}"))["state"] for job in long_jobs] == ["running", "queued"]
    assert client.delete(f"/jobs/{long_jobs[0]}").status_code == 409
    for job in reversed(long_jobs):
        answer(client.post(f"/jobs/{job}/cancel"))


def test_ctrl_c_stops_every_process(api):
    family = api.family()
    os.killpg(api.process.pid, signal.SIGINT)
    assert api.process.wait() == 0
    wait_for(lambda: not any(map(is_alive, family)))
    assert "Traceback" not in api.log


def test_several_processes_serve_and_none_outlives_a_killed_launcher(tmp_path):
    with Api(tmp_path, command=[SOFTMARGIN, "serve", "--processes", "2"]) as api:
        assert answer(api.client.get("/models"))["total"] == 0
        family = api.family()
        api.process.kill()
        wait_for(lambda: not any(map(is_alive, family)))


@pytest.mark.parametrize(
    ("arguments", "env", "message"),
    [
        ("serve --host 0.0.0.0 --port {taken}", {}, "Set SOFTMARGIN_API_KEYS"),
        ("serve --port {taken}", {}, "Choose another --host or --port"),
        ("migrate --data-dir file/data", {}, "Cannot write to the data folder"),
        ("migrate", {"SOFTMARGIN_THREADS": "many"}, "SOFTMARGIN_THREADS: Input should be a valid integer"),
        ("worker", {}, "SOFTMARGIN_BROKER_URL"),
    ],
)
def test_a_start_that_cannot_work_says_why(tmp_path, arguments, env, message):
    (tmp_path / "file").touch()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        program = Program(
            [SOFTMARGIN, *arguments.format(taken=taken.getsockname()[1]).split()], tmp_path, env
        )
        program.launch()
        assert program.process.wait() == 1
    assert message in program.log
    assert "Traceback" not in program.log


def test_help_imports_nothing_heavy():
    script = "import sys, app.cli.main; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert not {"celery", "fastapi", "numpy", "sqlalchemy"} & set(modules.stdout.split())
