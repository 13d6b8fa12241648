from collections.abc import Iterator

import httpx
import pytest

from tests.app.customers import FULL_KEY, PREDICT_KEY, trained
from tests.support.service import SOFTMARGIN, Api


@pytest.fixture(scope="session")
def client(service) -> httpx.Client:
    return service.client


@pytest.fixture(scope="session")
def churn(client) -> str:
    """The reference of a model of the customers, which no test may change."""
    return trained(client)["model"]


@pytest.fixture(scope="session")
def guarded(tmp_path_factory) -> Iterator[Api]:
    """A second service: with keys, low limits and two processes. Its client has the full key."""
    folder = tmp_path_factory.mktemp("guarded")
    env = {
        "SOFTMARGIN_API_KEYS": f"{FULL_KEY}, another-key",
        "SOFTMARGIN_PREDICT_KEYS": PREDICT_KEY,
        "SOFTMARGIN_MAX_QUEUED_JOBS": "2",
        "SOFTMARGIN_LIMITS_BYTES": "3000000",
        "SOFTMARGIN_LIMITS_ROWS": "30000",
        "TMPDIR": str(folder),
    }
    api = Api(folder, env, (SOFTMARGIN, "serve", "--processes", "2"))
    api.client.headers["Authorization"] = f"Bearer {FULL_KEY}"
    with api:
        yield api


@pytest.fixture(scope="session")
def guarded_churn(guarded) -> str:
    return trained(guarded.client)["model"]
