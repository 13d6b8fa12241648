"""Counts the rows that this process serves, for reports on drift.

A request only adds its rows to a list. They are counted together a moment later, and the totals are saved
apart from that, so a database that is down holds up neither a request nor the counting.
"""

import asyncio
from collections import defaultdict
from contextlib import suppress
from uuid import uuid4

from app.operations.counting import Counted, Scored, count
from app.operations.served import Served
from app.state.queries import Queries
from softmargin.drift.sketch import Sketch
from softmargin.errors import UnavailableError
from store.sketches import KEPT_HOURS, Place, expire_sketches, save_sketches, this_hour
from worker.chores import surviving

COUNT_SECONDS = 0.1
SAVE_SECONDS = 2


class ServedRows:
    def __init__(self, queries: Queries) -> None:
        self._queries = queries
        self._writer = uuid4().hex
        self._waiting: defaultdict[Served, list[Scored]] = defaultdict(list)
        self._totals: dict[Place, Sketch] = {}  # since this process began
        self._unsaved: set[Place] = set()
        self._expired_in = 0  # an hour
        self._counting, self._saving = asyncio.Lock(), asyncio.Lock()

    def add(self, rows: Scored | Counted) -> None:
        if isinstance(rows, Scored):
            self._waiting[rows.served].append(rows)
            return
        place = Place(rows.name, rows.version, this_hour())
        self._totals[place] = self._totals[place] + rows.sketch if place in self._totals else rows.sketch
        self._unsaved.add(place)

    async def keep_counting(self) -> None:
        while True:
            await asyncio.sleep(COUNT_SECONDS)
            await asyncio.shield(self._count())  # or a shutdown would lose the rows in hand

    async def keep_saving(self) -> None:
        while True:
            await asyncio.sleep(SAVE_SECONDS)
            await self.save()

    async def save(self) -> None:
        """Brings the database up to date with every row served so far. If it fails, the next call does."""
        await asyncio.shield(self._count())
        with surviving("Saving the counts of served rows"), suppress(UnavailableError):
            async with self._saving:
                await self._save()

    async def _count(self) -> None:
        async with self._counting:
            waiting, self._waiting = self._waiting, defaultdict(list)
            for batches in waiting.values():
                with surviving("Counting served rows"):
                    self.add(await asyncio.to_thread(count, batches))

    async def _save(self) -> None:
        hour = this_hour()
        for place in list(self._totals):
            # The hour before is kept too, in case the clock is set back.
            if place.hour < hour - (KEPT_HOURS if place in self._unsaved else 1):
                del self._totals[place]
                self._unsaved.discard(place)
        if totals := {place: self._totals[place] for place in self._unsaved}:
            await self._queries.call(save_sketches, self._writer, totals)
            self._unsaved -= {place for place, saved in totals.items() if self._totals[place] is saved}
        if self._expired_in != hour:
            await self._queries.call(expire_sketches)
            self._expired_in = hour
