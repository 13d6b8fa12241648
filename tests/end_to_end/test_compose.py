"""The compose file, with no Docker engine: Compose resolves it, and its commands run here as processes."""

import json
import shutil
import stat
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.end_to_end.journey import train_predict_and_restart
from tests.support.programs import find_program
from tests.support.servers import Redis, postgres_program, running_postgres
from tests.support.service import Api, Worker

ROOT = Path(__file__).parents[2]


def resolve(folder):
    shutil.copy(ROOT / "docker-compose.yml", folder)
    command = [find_program("docker-compose"), "config", "--format", "json"]
    return subprocess.run(command, cwd=folder, env={}, capture_output=True, text=True)


@pytest.fixture
def services(tmp_path):
    subprocess.run(["make", "--file", ROOT / "Makefile", ".env"], cwd=tmp_path, check=True)
    resolved = resolve(tmp_path)
    assert resolved.returncode == 0, resolved.stderr
    return json.loads(resolved.stdout)["services"]


def test_there_is_no_default_secret(tmp_path):
    assert "run make up" in resolve(tmp_path).stderr


def test_only_the_api_is_published_and_the_secrets_are_private(services, tmp_path):
    assert [name for name, service in services.items() if "ports" in service] == ["api"]
    assert stat.S_IMODE((tmp_path / ".env").stat().st_mode) == 0o600


def test_the_first_journey_on_postgres_and_redis(services, tmp_path):
    with ExitStack() as stack:
        login = services["postgres"]["environment"]
        postgres = stack.enter_context(running_postgres(login["POSTGRES_USER"], login["POSTGRES_PASSWORD"]))
        postgres.create_database(login["POSTGRES_USER"])  # as the image does
        redis = stack.enter_context(Redis(tmp_path, services["redis"]["command"][1:]))

        def here(text):
            """With loopback ports for the names and ports of Compose's network."""
            for there, port in {"postgres:5432": postgres.port, "redis:6379": redis.port}.items():
                text = text.replace(f"@{there}/", f"@127.0.0.1:{port}/")
            return text

        def settings(name):
            env = {variable: here(value) for variable, value in services[name]["environment"].items()}
            assert all(urlsplit(env[url]).hostname == "127.0.0.1" for url in env if url.endswith("_URL"))
            return env | {"PATH": str(Path(sys.executable).parent)}

        # Api adds its own --host and --port, and the last of each counts.
        api = Api(tmp_path, settings("api"), services["api"]["command"])
        worker = Worker(tmp_path, settings("worker"), services["worker"]["command"])

        def is_healthy(name, port=None, own_port=None):
            program, *arguments = services[name]["healthcheck"]["test"][1:]
            program = find_program(
                program, Path(sys.executable).parent, Path(postgres_program("initdb")).parent
            )
            arguments = [argument.replace(str(port), str(own_port)) for argument in arguments]
            return subprocess.run([program, *arguments], env=settings(name)).returncode == 0

        assert is_healthy("postgres", 5432, postgres.port)
        assert is_healthy("redis", 6379, redis.port)
        stack.callback(worker.stop)
        worker.launch()
        stack.enter_context(api)
        worker.start()
        assert is_healthy("api", 8000, api.port)

        train_predict_and_restart(api)

        assert is_healthy("worker")
        worker.stop()
        assert not is_healthy("worker")
        secrets = [line.partition("=")[2] for line in (tmp_path / ".env").read_text().splitlines()]
        assert not [secret for secret in secrets if secret in api.log + worker.log]
