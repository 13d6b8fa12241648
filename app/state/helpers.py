"""Sharing the helpers among requests, so that a small one never waits behind a large one.

Operations take turns in three lanes: large ones, small ones that need the database, and other small ones.
Large ones never take the last helper, and more helpers start when they are needed.
"""

import asyncio
import math
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, Concatenate, ParamSpec, TypeVar

from app.operations.allowance import OverrunError
from app.operations.context import Context
from app.operations.served import Served
from app.settings import ApiSettings
from app.state.helper import Call, Helper
from app.state.presence import unless_client_leaves
from app.wire.upload import Upload

SMALL_MICROSECONDS = 100_000
LARGE_TABLE_CELLS = 2_000_000  # a report on a model of so large a table is large work
SPARE = 2  # helpers beside those at large work: one for predictions, and one for reports
PATIENCE_SECONDS = 0.2  # a small operation that has waited so long has another helper started
GRACE_SECONDS = 0.3  # abandoned work may finish within this, which is cheaper than a new helper

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Helpers:
    def __init__(self, settings: ApiSettings, model: Callable[[str], Awaitable[Served]]) -> None:
        self._settings, self._model = settings, model
        self._large_lane = asyncio.Semaphore(settings.helpers)
        self._database_lane = asyncio.Semaphore(settings.helpers)
        self._small_lane = asyncio.Semaphore(settings.helpers)
        self._most = 2 * settings.helpers + 1  # so that one is left when the first two lanes are full
        self._all: set[Helper] = set()
        self._warming: set[asyncio.Task[None]] = set()
        self._idle: asyncio.Queue[Helper] = asyncio.Queue()
        self._at_large_work = 0

    def start(self) -> None:
        """Starts the first processes. It needs no event loop, so it can overlap the rest of a start."""
        while len(self._all) < SPARE:
            self._all.add(Helper(self._settings))

    async def warm(self) -> None:
        """Returns when a helper is warm."""
        self.start()
        for helper in self._all:
            self._enlist(helper)
        warmed, _ = await asyncio.wait(self._warming, return_when=asyncio.FIRST_COMPLETED)
        await asyncio.gather(*warmed)

    async def run(
        self,
        operation: Callable[Concatenate[Context, Arguments], Result],
        /,
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        """For an operation that needs no database. `Service.delegate` is for the others."""
        return await self.run_call(Call(operation, args, kwargs), needs_database=False)

    async def run_call(self, call: Call, *, needs_database: bool) -> Any:
        return await unless_client_leaves(self._run_by_size(call, needs_database))

    def close(self) -> None:
        self._most = 0
        for helper in list(self._all):
            self._retire(helper)

    async def _run_by_size(self, call: Call, needs_database: bool) -> Any:
        if not any(_is_large(argument, needs_database) for argument in (*call.args, *call.kwargs.values())):
            async with self._database_lane if needs_database else self._small_lane:
                with suppress(OverrunError):
                    return await self._run(call, SMALL_MICROSECONDS)
        async with self._large_lane:
            self._at_large_work += 1
            try:
                self._replenish()
                while self._warming and len(self._all) - len(self._warming) <= self._at_large_work:
                    await asyncio.wait(self._warming, return_when=asyncio.FIRST_COMPLETED)
                return await self._run(call, math.inf)
            finally:
                self._at_large_work -= 1

    async def _run(self, call: Call, microseconds: float) -> Any:
        helper = await self._take()
        work = asyncio.create_task(helper.run(call, microseconds, self._model))
        work.add_done_callback(lambda _: self._give_back(helper))
        try:
            return await asyncio.shield(work)
        except asyncio.CancelledError:
            ending = asyncio.get_running_loop().call_later(GRACE_SECONDS, self._retire, helper)
            work.add_done_callback(lambda _: (ending.cancel(), work.cancelled() or work.exception()))
            raise

    async def _take(self) -> Helper:
        impatience = asyncio.get_running_loop().call_later(PATIENCE_SECONDS, self._add_one)
        try:
            failed_starts = 0
            while True:
                helper = await self._idle.get()
                if helper not in self._all:
                    continue  # it died while it was idle
                if not helper.is_dead or failed_starts == self._most:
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
            self._replenish()

    def _replenish(self) -> None:
        while len(self._all) < min(self._at_large_work + SPARE, self._most):
            self._enlist(Helper(self._settings))

    def _add_one(self) -> None:
        if not self._warming and len(self._all) < self._most:
            self._enlist(Helper(self._settings))

    def _enlist(self, helper: Helper) -> None:
        self._all.add(helper)
        warming = asyncio.create_task(self._warm(helper))
        self._warming.add(warming)
        warming.add_done_callback(self._warming.discard)

    async def _warm(self, helper: Helper) -> None:
        """One that dies meanwhile is replaced only when a request comes upon it, and so not for ever."""
        try:
            await helper.warm()
            asyncio.get_running_loop().add_reader(helper.sentinel, self._retire, helper)
        finally:
            self._idle.put_nowait(helper)


def _is_large(argument: object, needs_database: bool) -> bool:
    """What can be told before an operation starts. Its allowance catches the rest."""
    if isinstance(argument, Served) and needs_database:
        summary = argument.model.summary
        return summary.rows * len(summary.features) > LARGE_TABLE_CELLS
    return isinstance(argument, Upload) and not argument.is_small
