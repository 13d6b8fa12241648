import asyncio
from collections.abc import Iterator
from contextlib import closing

import pytest

from app.operations.served import Served
from app.state import queries as storage_module
from app.state.cache import ModelCache
from app.state.queries import Queries
from softmargin.errors import NotFoundError, UnavailableError
from store.aliases import set_alias
from store.database import Database
from store.migrate import migrate
from store.models import NewVersion, add_version, delete_version
from tests.support.records import SUMMARY


@pytest.fixture(scope="module")
def file(client, churn) -> bytes:
    return client.get(f"/models/{churn}/export").content


@pytest.fixture
def queries(postgres, file) -> Iterator[Queries]:
    """With three versions of `m`."""
    database = Database(postgres.create_database())
    migrate(database)
    for _ in range(3):
        add_version(database, "m", NewVersion(file, SUMMARY))
    with closing(Queries(database)) as opened:
        yield opened


def test_many_first_requests_share_one_load(queries):
    async def ask_together():
        return await asyncio.gather(*(cache.get(reference) for reference in ["m", "m@3"] * 25))

    cache = ModelCache(queries, 2**30)
    assert len(set(asyncio.run(ask_together()))) == cache.loads == 1


def test_the_least_recently_used_model_makes_room(queries, file):
    async def loads_after_each(*versions):
        return [(await cache.get(f"m@{version}"), cache.loads)[1] for version in versions]

    size = Served("m", 1, file).nbytes
    cache = ModelCache(queries, 2 * size)
    assert asyncio.run(loads_after_each(1, 2, 1, 3, 1, 2)) == [1, 2, 2, 3, 3, 4]
    assert cache.nbytes == 2 * size


def test_changes_made_elsewhere_are_followed(queries, file):
    async def follow_changes():
        follower = asyncio.create_task(queries.follow())
        assert (await cache.get("m")).version == 3
        add_version(queries.database, "other", NewVersion(file, SUMMARY))
        assert (await cache.get("other")).version == 1  # no 404 for what the follower has yet to see

        delete_version(queries.database, "m", 3)
        set_alias(queries.database, "m", "production", 1)
        while (await cache.get("m")).version != 1:
            await asyncio.sleep(0.01)
        with pytest.raises(NotFoundError):
            await cache.get("m@3")
        follower.cancel()

    cache = ModelCache(queries, 2**30)
    asyncio.run(asyncio.wait_for(follow_changes(), 30))
    assert cache.nbytes == 2 * Served("m", 1, file).nbytes


def test_a_frozen_database_stops_only_what_needs_it(queries, postgres, monkeypatch):
    async def ask_while_frozen():
        loaded = await cache.get("m")
        follower = asyncio.create_task(queries.follow())
        with postgres.paused():
            with pytest.raises(UnavailableError):
                await cache.get("m@1")
            assert await cache.get("m") is await cache.get("m@3") is loaded
        follower.cancel()

    monkeypatch.setattr(storage_module, "SILENCE_SECONDS", 0.3)
    cache = ModelCache(queries, 2**30)
    asyncio.run(ask_while_frozen())
