from contextlib import closing

import pytest
from sqlalchemy import exc, insert

from store.database import Database, DatabaseUnavailableError
from store.schema import datasets
from tests.support.serving import free_port


def test_a_refused_connection_is_an_outage():
    with pytest.raises(DatabaseUnavailableError):
        Database(f"postgresql://softmargin@127.0.0.1:{free_port()}/softmargin").ping()


def test_a_frozen_server_is_an_outage(postgres):
    with closing(Database(postgres.create_schema())) as database:
        database.ping()
        with postgres.paused(), pytest.raises(DatabaseUnavailableError):
            database.ping()
        database.ping()


def test_a_restart_between_calls_goes_unnoticed(postgres):
    with closing(Database(postgres.create_schema())) as database:
        database.ping()
        postgres.stop()
        postgres.start()
        database.ping()


def test_errors_do_not_quote_parameters(database):
    row = {"id": "a", "rows": 1, "columns": ["private"], "warnings": [], "size": 1}
    with pytest.raises(exc.IntegrityError) as raised, database.write() as connection:
        connection.execute(insert(datasets), [row, row])
    assert "private" not in str(raised.value)
