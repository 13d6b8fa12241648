"""The store as the event loop sees it: queries run in threads, and a silent database holds nobody up."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Concatenate, ParamSpec, TypeVar

from app.wire.references import parse_reference
from softmargin.errors import UnavailableError
from store.catalog import Catalog
from store.database import Database, DatabaseUnavailableError

FOLLOW_SECONDS = 0.2
SILENCE_SECONDS = 2.5
THREADS = 12  # fewer than the pool has connections, so that the follower always gets one

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
logger = logging.getLogger(__name__)


class Queries:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.catalog = Catalog(database)
        self._threads = ThreadPoolExecutor(THREADS, thread_name_prefix="query")
        self._follower = ThreadPoolExecutor(1, thread_name_prefix="follower")
        self._asked_at: float | None = None  # when the follower put the question that is still open

    async def call(
        self,
        query: Callable[Concatenate[Database, Arguments], Result],
        /,
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        return await self._run(partial(query, self.database, *args, **kwargs))

    async def refresh(self) -> None:
        """Brings the catalog up to date now, rather than at the follower's next turn."""
        await self._run(self.catalog.refresh)

    async def resolve(self, reference: str) -> tuple[str, int]:
        """The name and version that a reference means at this moment, on every replica."""
        name, selector = parse_reference(reference)
        await self.refresh()
        return name, self.catalog.resolve(name, selector)

    def aliases(self, name: str) -> dict[str, int]:
        entry = self.catalog.entries.get(name)
        return entry.aliases if entry else {}

    async def follow(self) -> None:
        """Keeps the catalog up to date with what workers and other replicas do, until cancelled."""
        was_failing = False
        while True:
            try:
                await asyncio.wrap_future(self._follower.submit(self._refresh_timed))
                was_failing = False
            except Exception as error:
                if not was_failing:
                    unexpected = not isinstance(error, DatabaseUnavailableError)
                    logger.warning(
                        "Cannot read the database; loaded models still answer", exc_info=unexpected
                    )
                was_failing = True
            await asyncio.sleep(FOLLOW_SECONDS)

    async def unless_silent(self, start: Callable[[], Awaitable[Result]]) -> Result:
        """Waits for work that needs the database, for as long as the follower's questions are answered.

        A frozen server keeps its connections open, so no socket would time out.
        """
        self._check_answering()
        outcome = asyncio.ensure_future(start())
        try:
            while not outcome.done():
                self._check_answering()
                await asyncio.wait([outcome], timeout=FOLLOW_SECONDS)
            return outcome.result()
        finally:
            outcome.cancel()

    def close(self) -> None:
        for threads in (self._threads, self._follower):
            threads.shutdown(wait=False, cancel_futures=True)
        self.database.close()

    def _refresh_timed(self) -> None:
        self._asked_at = time.monotonic()
        try:
            self.catalog.refresh()
        finally:
            self._asked_at = None

    async def _run(self, work: Callable[[], Result]) -> Result:
        return await self.unless_silent(lambda: asyncio.wrap_future(self._threads.submit(work)))

    def _check_answering(self) -> None:
        if (asked_at := self._asked_at) is not None and time.monotonic() - asked_at > SILENCE_SECONDS:
            raise UnavailableError("The database is not answering. Try again shortly.")
