from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from softmargin.errors import ConflictError
from store.database import Database
from store.migrate import migrate
from store.schema import metadata
from tests.support.programs import Program
from tests.support.service import SOFTMARGIN


def differences(database):
    with database.read() as connection:
        return compare_metadata(MigrationContext.configure(connection), metadata)


def test_the_migrations_match_the_tables(database):
    assert differences(database) == []


def test_replicas_can_migrate_at_once(database_url, tmp_path):
    replicas = [
        Program([SOFTMARGIN, "migrate"], tmp_path, {"SOFTMARGIN_DATABASE_URL": database_url})
        for _ in range(3)
    ]
    for replica in replicas:
        replica.launch()
    assert [replica.process.wait() for replica in replicas] == [0, 0, 0]
    with closing(Database(database_url)) as database:
        assert differences(database) == []


def test_a_database_from_a_newer_release_is_refused(database):
    with database.write() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(ConflictError, match="newer softmargin"):
        migrate(database)
