"""Builds the Dockerfile with no Docker engine, and runs the API and a worker from the image.

It needs root, buildah, debootstrap, Postgres and Redis. No image registry is used: Debian with its own Python
3.11 stands in for the base image, and pip installs from a folder of wheels.
"""

import argparse
import secrets
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from packaging.requirements import Requirement

from tests.end_to_end.journey import train_and_predict
from tests.support.servers import Redis, running_postgres
from tests.support.service import Api, Worker

ROOT = Path(__file__).parents[1]
BASE, IMAGE = "localhost/stand-in", "localhost/softmargin"


def run(*command: object) -> str:
    """Its output. What it says on standard error goes to ours."""
    return subprocess.run([*map(str, command)], check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


class Buildah:
    """With a store of its own, so that the machine's images are left alone."""

    def __init__(self, folder: Path) -> None:
        store = [
            "--root",
            str(folder / "images"),
            "--runroot",
            str(folder / "state"),
            "--storage-driver",
            "vfs",
        ]
        self._command = ["buildah", *store]

    def __call__(self, *arguments: object) -> str:
        return run(*self._command, *arguments)

    def new_container(self, env: dict[str, str]) -> list[str]:
        """What to put before a command to run it there. The container shares the machine's network."""
        variables = [f"--env={name}={value}" for name, value in env.items()]
        return [*self._command, "run", "--isolation=chroot", *variables, self("from", IMAGE), "--"]


def make_base(buildah: Buildah, cache: Path) -> None:
    system = cache / "debian"
    if not (system / "usr/bin/python").is_symlink():
        run(
            "debootstrap", "--variant=minbase", "--include=python3-venv,python-is-python3", "bookworm", system
        )
    container = buildah("from", "scratch")
    buildah("copy", "--quiet", container, system, "/")
    variables = ["PATH=/usr/sbin:/usr/bin:/sbin:/bin", "PIP_NO_INDEX=1", "PIP_FIND_LINKS=/wheels"]
    buildah("config", *(f"--env={variable}" for variable in variables), container)
    buildah("commit", "--quiet", "--rm", container, BASE)


def pins_for(system: Path) -> list[str]:
    """The lock's pins for that system's Python. pip would go by the Python that runs it."""
    python = {
        "python_version": "3.11",
        "python_full_version": run("chroot", system, "python", "-V").split()[1],
    }
    lines = (ROOT / "requirements.lock").read_text().splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    return [f"{pin.name}{pin.specifier}" for pin in pins if not pin.marker or pin.marker.evaluate(python)]


def build_image(buildah: Buildah, cache: Path) -> None:
    wheels = cache / "wheels"
    download = [
        sys.executable,
        "-m",
        "pip",
        "download",
        "--quiet",
        "--python-version=3.11",
        "--only-binary=:all:",
    ]
    run(*download, "--dest", wheels, "--no-deps", *pins_for(cache / "debian"))
    run(*download, "--dest", wheels, "hatchling")
    options = [
        "--isolation=chroot",
        "--pull-never",
        f"--build-arg=BASE={BASE}",
        f"--volume={wheels}:/wheels:ro",
    ]
    buildah("bud", *options, "--tag", IMAGE, ROOT)


def check_image(buildah: Buildah, folder: Path) -> None:
    with ExitStack() as stack:
        postgres, redis = stack.enter_context(running_postgres()), stack.enter_context(Redis(folder))
        env = {
            "SOFTMARGIN_DATABASE_URL": postgres.create_database(),
            "SOFTMARGIN_BROKER_URL": redis.url,
            "SOFTMARGIN_API_KEYS": secrets.token_hex(),
        }
        in_api, in_worker = buildah.new_container(env), buildah.new_container(env)
        api = Api(folder, env, [*in_api, "softmargin", "serve"])
        worker = Worker(folder, env, [*in_worker, "softmargin", "worker"])
        for program in (api, worker):
            stack.enter_context(program)
            stack.callback(program.signal_all, signal.SIGTERM)  # buildah would not pass it on
        train_and_predict(api)
        run(*in_worker, "softmargin", "worker", "--check")
        assert run(*in_api, "id", "--user") != "0"
        assert run(*in_api, "find", "/opt/softmargin", "-writable", "-not", "-type", "l") == ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, help="A folder that keeps Debian and the wheels between runs")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        buildah, cache = Buildah(folder), (arguments.cache or folder).resolve()
        make_base(buildah, cache)
        build_image(buildah, cache)
        check_image(buildah, folder)
    print("The image was built, and its API and worker trained and predicted on Postgres and Redis.")


if __name__ == "__main__":
    main()
