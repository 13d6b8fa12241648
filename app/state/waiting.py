"""Holding an answer until a job ends."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from app.state.queries import Queries
from softmargin.errors import UnavailableError
from store.database import DatabaseUnavailableError
from store.jobs import Job, get_job

STOPPING = "stopping"  # a key of a request's state, set when the server stops
SHORTEST_PAUSE = 0.015
LONGEST_PAUSE = 0.2
PAUSE_SHARE = 0.02  # of the time waited so far, which is the most that polling adds to it


async def wait_for_job(
    queries: Queries, job: Job, seconds: float, interrupted: Callable[[], Awaitable[bool]]
) -> Job:
    """The job as last seen. It outlives an outage of the database, so the wait does too."""
    started = time.monotonic()
    while not job.ended and (waited := time.monotonic() - started) < seconds and not await interrupted():
        await asyncio.sleep(min(max(waited * PAUSE_SHARE, SHORTEST_PAUSE), LONGEST_PAUSE, seconds - waited))
        with suppress(DatabaseUnavailableError, UnavailableError):
            job = await queries.call(get_job, job.id)
    if job.state == "succeeded":
        with suppress(DatabaseUnavailableError, UnavailableError):
            await queries.refresh()  # whoever hears of the new version must get it from the next prediction
    return job
