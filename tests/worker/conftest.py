import pytest

from tests.support.service import running_cluster
from tests.support.training import upload


@pytest.fixture(scope="package")
def shared_cluster(tmp_path_factory):
    env = {"SOFTMARGIN_LEASE_SECONDS": "2", "SOFTMARGIN_THREADS": "1"}
    with running_cluster(tmp_path_factory.mktemp("cluster"), apis=1, workers=2, env=env) as cluster:
        yield cluster


@pytest.fixture
def cluster(shared_cluster):
    """Postgres, Redis, an API and two workers, with whatever the last test broke running again."""
    shared_cluster.start()
    return shared_cluster


@pytest.fixture(scope="package")
def client(shared_cluster):
    return shared_cluster.apis[0].client


@pytest.fixture(scope="package")
def dataset(client):
    return upload(client, 20_000)
