"""Loaded models, by reference. Only the event loop touches the cache, so it needs no lock."""

import asyncio
from collections import OrderedDict

from app.operations.served import Served
from app.state.queries import Queries
from app.wire.references import parse_reference
from softmargin.errors import NotFoundError
from store.database import Database
from store.models import read_model

Key = tuple[str, int]


class ModelCache:
    def __init__(self, queries: Queries, max_bytes: int) -> None:
        self._queries = queries
        self._catalog = queries.catalog
        self._max_bytes = max_bytes
        self._entries = self._catalog.entries  # the state of the catalog that `_meanings` comes from
        self._meanings: dict[str, Key] = {}
        self._loaded: OrderedDict[Key, Served] = OrderedDict()  # the least recently used first
        self._loading: dict[Key, asyncio.Task[Served]] = {}
        self.nbytes = 0
        self.loads = 0

    async def get(self, reference: str) -> Served:
        """For a loaded model this is two dictionary lookups, and never suspends."""
        if self._entries is not self._catalog.entries:
            self._catch_up()
        key = self._meanings.get(reference) or await self._resolve(reference)
        served = self._loaded.get(key)
        if served is not None:
            self._loaded.move_to_end(key)
            return served
        try:
            return await self._load_once(key)
        except NotFoundError:  # it was deleted a moment ago, so the reference may mean another by now
            await self._queries.refresh()
            return await self.get(reference)

    def _catch_up(self) -> None:
        self._entries = entries = self._catalog.entries
        self._meanings.clear()
        for name, version in list(self._loaded):
            if name not in entries or version not in entries[name].versions:
                self._drop((name, version))

    async def _resolve(self, reference: str) -> Key:
        name, selector = parse_reference(reference)
        try:
            key = self._meanings[reference] = name, self._catalog.resolve(name, selector)
        except NotFoundError:
            return await self._queries.resolve(reference)  # it may be newer than our copy of the catalog
        return key

    async def _load_once(self, key: Key) -> Served:
        if key not in self._loading:
            self._loading[key] = asyncio.create_task(self._load(key))
        return await asyncio.shield(self._loading[key])  # one caller's leaving must not fail the others

    async def _load(self, key: Key) -> Served:
        try:
            served = await self._queries.call(_read, *key)
        finally:
            del self._loading[key]
        self._loaded[key] = served
        self.nbytes += served.nbytes
        self.loads += 1
        while self.nbytes > self._max_bytes and len(self._loaded) > 1:  # the newest stays, however large
            self._drop(next(iter(self._loaded)))
        return served

    def _drop(self, key: Key) -> None:
        self.nbytes -= self._loaded.pop(key).nbytes


def _read(database: Database, name: str, version: int) -> Served:
    return Served(name, version, read_model(database, name, version))
