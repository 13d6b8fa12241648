"""Helpers of one priority: each is lent to one operation at a time, and replaced when it dies."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from app.operations.served import Served
from app.settings import ApiSettings
from app.state.helper import Call, Helper

PATIENCE_SECONDS = 0.2  # an operation that has waited so long has another helper started
GRACE_SECONDS = 0.3  # abandoned work may finish within this, which is cheaper than a new helper


class HelperPool:
    def __init__(
        self, settings: ApiSettings, model: Callable[[str], Awaitable[Served]], *, most: int, niceness: int
    ) -> None:
        self._settings, self._model, self._niceness = settings, model, niceness
        self._least, self._most = 1, most
        self._all: set[Helper] = set()
        self._warming: set[asyncio.Task[None]] = set()
        self._idle: asyncio.Queue[Helper] = asyncio.Queue()

    def start(self) -> None:
        """Starts the first process. It needs no event loop, so it can overlap the rest of a start."""
        if not self._all:
            self._all.add(Helper(self._settings, self._niceness))

    def open(self) -> Awaitable[None]:
        """From now on the pool takes work. The result is done when the first helper is warm."""
        self.start()
        return self._enlist(*self._all)

    def keep_at_least(self, count: int) -> None:
        self._least = count
        while len(self._all) < min(count, self._most):
            self._enlist(Helper(self._settings, self._niceness))

    async def run(self, call: Call, microseconds: float) -> Any:
        helper = await self._take()
        work = asyncio.create_task(helper.run(call, microseconds, self._model))
        work.add_done_callback(lambda _: self._give_back(helper))
        try:
            return await asyncio.shield(work)
        except asyncio.CancelledError:
            ending = asyncio.get_running_loop().call_later(GRACE_SECONDS, self._retire, helper)
            asyncio.gather(work, return_exceptions=True).add_done_callback(lambda _: ending.cancel())
            raise

    def close(self) -> None:
        self._most = 0
        for warming in self._warming:
            warming.cancel()
        for helper in list(self._all):
            self._retire(helper)

    async def _take(self) -> Helper:
        impatience = asyncio.get_running_loop().call_later(PATIENCE_SECONDS, self._add_one)
        try:
            failed_starts = 0
            while True:
                helper = await self._idle.get()
                if helper not in self._all:
                    continue  # it died while it was idle
                if not helper.is_dead or failed_starts >= self._most:
                    return helper
                failed_starts += 1
                self._retire(helper)
        finally:
            impatience.cancel()

    def _give_back(self, helper: Helper) -> None:
        if helper.is_dead:
            self._retire(helper)
        else:
            self._idle.put_nowait(helper)

    def _retire(self, helper: Helper) -> None:
        if helper in self._all:
            self._all.remove(helper)
            asyncio.get_running_loop().remove_reader(helper.sentinel)
            helper.kill()
            self.keep_at_least(self._least)

    def _add_one(self) -> None:
        if len(self._all) < self._most:
            self._enlist(Helper(self._settings, self._niceness))

    def _enlist(self, helper: Helper) -> asyncio.Task[None]:
        self._all.add(helper)
        warming = asyncio.create_task(self._warm(helper))
        self._warming.add(warming)
        warming.add_done_callback(self._warming.discard)
        return warming

    async def _warm(self, helper: Helper) -> None:
        """One that dies meanwhile is replaced only when a request comes upon it, and so not for ever."""
        try:
            await helper.warm()
            asyncio.get_running_loop().add_reader(helper.sentinel, self._retire, helper)
        finally:
            self._idle.put_nowait(helper)
