"""The counts of served rows on their way to each kind of database, and out of it again."""

import asyncio
from contextlib import closing

import pytest

from app.operations.counting import Scored
from app.operations.drift import drift_by_name
from app.operations.served import Served
from app.state.queries import Queries
from app.state.served_rows import ServedRows
from softmargin.model.file import dump_model
from store.errors import DatabaseUnavailableError
from store.models import NewVersion, add_version, delete_version
from store.sketches import KEPT_HOURS, Place, read_totals, save_sketches, this_hour
from tests.support.fitting import fit_once, noisy_rings


@pytest.fixture(scope="module")
def model():
    return fit_once(noisy_rings(300)[0], rounds=2)


def add(database, model):
    file = dump_model(model)
    version = add_version(database, "rings", NewVersion(file, model.summary.model_dump(mode="json")))
    return Served("rings", version.version, file)


def scored(served, rows):
    encoded, _ = served.model.encoder.encode_rows([[0, 0, 0]] * rows)
    return Scored(served, encoded, served.model.predict(encoded))


def sketch(served, rows):
    batch = scored(served, rows)
    return served.model.sketch(batch.encoded, batch.prediction)


def rows_in(database, hours):
    return [total.sketch.rows for total in read_totals(database, hours)]


def test_a_save_whose_reply_is_lost_neither_loses_nor_doubles_a_row(database, model, monkeypatch):
    served = add(database, model)

    def save_and_fail(*arguments):
        save_sketches(*arguments)
        raise DatabaseUnavailableError("The connection broke.")

    async def serve(queries):
        one, other = ServedRows(queries), ServedRows(queries)
        one.add(scored(served, 3))
        with monkeypatch.context() as patch:
            patch.setattr("app.state.served_rows.save_sketches", save_and_fail)
            await one.save()
        one.add(scored(served, 4))
        other.add(scored(served, 10))
        await asyncio.gather(one.save(), other.save(), one.save())

    with closing(Queries(database)) as queries:
        asyncio.run(serve(queries))
    assert rows_in(database, 1) == [17]


def test_counts_leave_the_window_expire_and_go_with_their_version(database, model):
    served, now = add(database, model), this_hour()
    ages = {0: 1, 5: 10, KEPT_HOURS + 2: 100}
    totals = {Place("rings", 1, now - age): sketch(served, rows) for age, rows in ages.items()}
    save_sketches(database, "a", totals)
    assert [rows_in(database, hours) for hours in (1, 24, 10_000)] == [[1], [11], [111]]
    with closing(Queries(database)) as queries:
        asyncio.run(ServedRows(queries).save())
    assert rows_in(database, 10_000) == [11]
    delete_version(database, "rings", 1)
    save_sketches(database, "a", totals)
    assert rows_in(database, 10_000) == []


def test_a_names_alarm_ends_once_another_version_serves(database, model):
    old, new = add(database, model), add(database, model)
    save_sketches(database, "a", {Place("rings", 1, this_hour() - 2): sketch(old, 300)})
    assert drift_by_name(database)["rings"] > 0.5
    save_sketches(database, "a", {Place("rings", 2, this_hour()): sketch(new, 1)})
    assert drift_by_name(database) == {"rings": 0}
