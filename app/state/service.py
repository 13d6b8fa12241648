"""The parts of one API process, and their starting and stopping."""

import asyncio
import gc
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing
from typing import Annotated, Concatenate

from fastapi import Depends, Request
from fastapi.concurrency import run_in_threadpool

from app.operations.context import Context
from app.operations.envelopes import Envelopes
from app.operations.served import Served
from app.settings import ApiSettings
from app.state.cache import ModelCache
from app.state.feature_orders import FeatureOrders
from app.state.helper import Call
from app.state.helpers import Arguments, Helpers, Result
from app.state.metrics import Metrics
from app.state.predictions import Predictions
from app.state.queries import Queries
from app.state.served_rows import ServedRows
from softmargin.warm_up import warm_scoring
from store.database import Database
from store.workers import count_workers
from worker.broker import Broker
from worker.chores import surviving
from worker.sweeper import Sweeper

FLUSH_SECONDS = 0.2
# The event loop asks for the GIL several times a request, and by default a busy thread keeps it for 5 ms.
SWITCH_SECONDS = 0.0005
YOUNG_OBJECTS = 20_000  # between collections; by default each batch of 1,000 rows would set one off


class Service:
    def __init__(self, settings: ApiSettings) -> None:
        self.settings = settings
        self.queries = Queries(Database(settings.database))
        self.broker = Broker(settings)
        self.cache = ModelCache(self.queries, settings.cache_bytes)
        self.helpers = Helpers(settings, self.cache.get)
        self.metrics = Metrics()
        self.envelopes = Envelopes(settings.limits)
        self.served_rows = ServedRows(self.queries)
        orders, counter = FeatureOrders(self.queries), self.served_rows if settings.count_served else None
        self.predictions = Predictions(
            settings.limits, self.cache, self.helpers, orders, self.metrics, counter
        )

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        with (
            closing(self.queries),
            closing(self.broker),
            closing(self.helpers),
            Sweeper(self.queries.database, self.broker, self.settings),
        ):
            await asyncio.gather(self.helpers.warm(), asyncio.to_thread(warm_scoring))
            sys.setswitchinterval(SWITCH_SECONDS)
            gc.set_threshold(YOUNG_OBJECTS)
            gc.freeze()  # or each full collection would walk every imported library, for a tenth of a second
            rows = self.served_rows
            loops = self.queries.follow(), self._keep_flushing(), rows.keep_counting(), rows.keep_saving()
            chores = list(map(asyncio.create_task, loops))
            try:
                yield
            finally:
                await rows.save()
                for chore in chores:
                    chore.cancel()

    async def delegate(
        self,
        operation: Callable[Concatenate[Context, Arguments], Result],
        /,
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        """Runs in a helper an operation that needs the database."""
        call = Call(operation, args, kwargs)
        return await self.queries.unless_silent(lambda: self.helpers.run_call(call, needs_database=True))

    async def current(self, reference: str) -> Served:
        """Unlike the cache, this asks the database, and so sees what another replica did a moment ago."""
        await self.queries.refresh()
        return await self.cache.get(reference)

    async def check_parts(self) -> tuple[int, bool]:
        """How many workers are alive, and whether the broker answers. Raises if the database does not."""
        return await self.queries.call(count_workers), await run_in_threadpool(self.broker.reachable)

    def flush_metrics(self) -> None:
        self.metrics.flush(cache_bytes=self.cache.nbytes, loads=self.cache.loads)

    async def _keep_flushing(self) -> None:
        while True:
            await asyncio.sleep(FLUSH_SECONDS)
            with surviving("Flushing the metrics"):
                self.flush_metrics()


async def _service_of(request: Request) -> Service:
    return request.app.state.service


TheService = Annotated[Service, Depends(_service_of)]
