"""Counts of served rows, for each version and hour.

Each API process writes its own running totals, and a reader adds them up. So no writer waits for another,
and a write that is repeated after a lost reply counts nothing twice.
"""

import time
from collections.abc import Iterator, Mapping
from functools import reduce
from itertools import groupby
from operator import add
from typing import NamedTuple

from sqlalchemy import delete, select

from softmargin.drift.sketch import Sketch
from store.database import Database, upsert
from store.schema import sketches, versions

KEPT_HOURS = 30 * 24


class Place(NamedTuple):
    name: str
    version: int
    hour: int  # since 1970


class Total(NamedTuple):
    name: str
    last_hour: int
    sketch: Sketch


def this_hour() -> int:
    return int(time.time() // 3600)


def save_sketches(database: Database, writer: str, totals: Mapping[Place, Sketch]) -> None:
    """Those of a version that has been deleted are dropped."""
    with database.write() as connection:
        for place, sketch in totals.items():
            owner = select(versions.c.id).where(
                versions.c.name == place.name, versions.c.version == place.version
            )
            if connection.scalar(owner.with_for_update(read=True, key_share=True)):
                upsert(connection, sketches, **place._asdict(), writer=writer, data=sketch.dump())


def expire_sketches(database: Database) -> None:
    with database.write() as connection:
        connection.execute(delete(sketches).where(sketches.c.hour < this_hour() - KEPT_HOURS))


def read_totals(database: Database, hours: int, of: tuple[str, int] | None = None) -> Iterator[Total]:
    """For one version or for each, the sum over this hour so far and so many before it."""
    query = select(sketches).where(sketches.c.hour >= this_hour() - hours)
    if of is not None:
        query = query.where(sketches.c.name == of[0], sketches.c.version == of[1])
    query = query.order_by(sketches.c.name, sketches.c.version, sketches.c.hour.desc())
    with database.read() as connection:
        rows = connection.execute(query).all()
    for (name, _), group in groupby(rows, lambda row: (row.name, row.version)):
        parts = list(group)
        yield Total(name, parts[0].hour, reduce(add, (Sketch.load(part.data) for part in parts)))
