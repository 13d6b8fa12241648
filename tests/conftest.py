"""Fixtures that tests in every folder share."""

import os
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import pytest

# As in the service. This must come before anything imports NumPy.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

from store.database import Database
from store.migrate import migrate
from tests.support.servers import Postgres, running_postgres
from tests.support.serving import Service, running_service


@pytest.fixture(scope="session")
def service() -> Iterator[Service]:
    """One embedded service with no keys, shared by all tests: give your models names of their own."""
    with running_service() as running:
        yield running


@pytest.fixture(scope="session")
def postgres() -> Iterator[Postgres]:
    with running_postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request: pytest.FixtureRequest, tmp_path: Path) -> str:
    """An empty database of each kind."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'softmargin.db'}"
    return request.getfixturevalue("postgres").create_schema()


@pytest.fixture
def database(database_url: str) -> Iterator[Database]:
    with closing(Database(database_url)) as opened:
        migrate(opened)
        yield opened


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs every program that a test needs, so there a skip means that something broke."""
    report = yield
    if report.skipped and os.environ.get("CI") and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = report.longrepr[2]
    return report
