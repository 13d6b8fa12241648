"""The manual's Python examples, run in a user's folder whose own modules share names with the service's."""

import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
SERVER_PACKAGES = {"alembic", "celery", "fastapi", "sqlalchemy", "starlette", "uvicorn"}


def run(code: str, folder: Path, **env: str) -> tuple[str, set[str]]:
    """What the code prints, and the packages that it loads."""
    (folder / "examples").symlink_to(ROOT / "examples")
    for name in ("app", "core", "store", "worker"):
        (folder / f"{name}.py").write_text("raise SystemExit(f'the user\\'s {__name__} was imported')")
    (folder / "example.py").write_text(f"{code}\nimport sys\nprint(*sys.modules)")
    command = [sys.executable, "example.py"]
    done = subprocess.run(command, cwd=folder, env=os.environ | env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    printed, _, modules = done.stdout.rstrip().rpartition("\n")
    return printed, set(modules.split())


def examples_in(page: str) -> str:
    return "".join(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL))


def test_the_readmes_example_needs_no_server(tmp_path):
    printed, loaded = run(examples_in("README.md"), tmp_path)
    assert "suggested" in printed
    assert not loaded & SERVER_PACKAGES


def test_the_librarys_page_works_as_written(service, tmp_path):
    _, loaded = run(examples_in("docs/library.md"), tmp_path, SOFTMARGIN_URL=service.url)
    assert service.client.get("/models/churn-py@production").json()["version"] == 2
    assert service.client.get("/models/churn-loop@production").json()["version"] == 2  # it was better
    assert not loaded & SERVER_PACKAGES


def test_the_client_loads_no_numerical_package(tmp_path):
    _, loaded = run("import softmargin\nsoftmargin.Client()", tmp_path)
    assert not loaded & {"numba", "numpy", "polars", "sklearn"}
