"""Sharing the helpers among requests, so that a small one never waits behind a large one.

Large operations have helpers of their own, at a low priority. Among the small ones, those that need the
database cannot take every helper, so predictions go on while it is slow.
"""

import asyncio
import math
from collections.abc import Awaitable, Callable
from contextlib import nullcontext, suppress
from typing import Any, Concatenate, ParamSpec, TypeVar

from app.operations.allowance import OverrunError
from app.operations.context import Context
from app.operations.served import Served
from app.settings import ApiSettings
from app.state.helper import Call
from app.state.helper_pool import HelperPool
from app.state.presence import unless_client_leaves
from app.wire.upload import Upload

SMALL_MICROSECONDS = 100_000
LARGE_TABLE_CELLS = 2_000_000  # a report on a model of so large a table is large work
LARGE_NICENESS = 12

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Helpers:
    def __init__(self, settings: ApiSettings, model: Callable[[str], Awaitable[Served]]) -> None:
        self._small = HelperPool(settings, model, most=settings.helpers + 1, niceness=0)
        self._large = HelperPool(settings, model, most=settings.helpers, niceness=LARGE_NICENESS)
        self._database_turns = asyncio.Semaphore(settings.helpers)

    def start(self) -> None:
        self._small.start()
        self._large.start()

    async def warm(self) -> None:
        self._large.open()
        await self._small.open()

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
        self._small.close()
        self._large.close()

    async def _run_by_size(self, call: Call, needs_database: bool) -> Any:
        if not any(_is_large(argument, needs_database) for argument in (*call.args, *call.kwargs.values())):
            async with self._database_turns if needs_database else nullcontext():
                with suppress(OverrunError):
                    return await self._small.run(call, SMALL_MICROSECONDS)
        self._small.keep_at_least(2)  # a small write may have to wait while a large table is stored
        return await self._large.run(call, math.inf)


def _is_large(argument: object, needs_database: bool) -> bool:
    """What can be told before an operation starts. Its allowance catches the rest."""
    if isinstance(argument, Served) and needs_database:
        summary = argument.model.summary
        return summary.rows * len(summary.features) > LARGE_TABLE_CELLS
    return isinstance(argument, Upload) and not argument.is_small
