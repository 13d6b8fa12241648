from contextlib import closing
from dataclasses import replace

import pytest
from sqlalchemy import exc, insert

from store.database import Database, DatabaseUnavailableError
from store.dataset_deletion import delete_dataset
from store.datasets import add_dataset
from store.migrate import migrate
from store.schema import datasets
from tests.support.records import TABLE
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


def test_of_several_hosts_the_one_that_answers_is_used(postgres):
    url = postgres.create_schema().replace("@", f"@127.0.0.1:{free_port()},")
    with closing(Database(url)) as database:
        migrate(database)
        assert database.is_writable()


def test_writes_work_again_after_a_spell_in_which_new_sessions_were_read_only(postgres):
    url = postgres.create_database("demoted")
    with closing(Database(url)) as database:
        migrate(database)
        postgres.run("ALTER DATABASE demoted SET default_transaction_read_only = on")
        database.close()
        with pytest.raises(DatabaseUnavailableError, match="read-only"):
            add_dataset(database, TABLE)
        postgres.run("ALTER DATABASE demoted RESET default_transaction_read_only")
        add_dataset(database, TABLE)


def test_a_deletion_is_cleared_from_sqlites_files_once_a_backup_has_finished(tmp_path):
    def is_on_disk():
        return any(b"private" in file.read_bytes() for file in tmp_path.iterdir())

    with closing(Database(f"sqlite:///{tmp_path}/db")) as database:
        migrate(database)
        dataset = add_dataset(database, replace(TABLE, data=b"private" * 500_000))
        with database.read() as backup:
            backup.execute(datasets.select()).all()
            delete_dataset(database, dataset.id)
            assert is_on_disk()
        database.maintain()
        assert not is_on_disk()
        assert (tmp_path / "db").stat().st_size < 500_000
