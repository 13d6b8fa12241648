"""What cannot work stops the start, with its cause and its remedy."""

import gzip
import platform
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from softmargin.errors import SoftmarginError
from store.database import Database
from store.models import list_models
from tests.support.programs import find_program
from tests.support.servers import Redis, TlsRedis
from tests.support.service import SOFTMARGIN
from tests.support.serving import free_port
from worker.broker import Broker
from worker.settings import Settings
from worker.start import check_broker, prepare_database


def with_broker(url):
    return Settings(database_url="sqlite:///unused.db", broker_url=url)


def test_a_role_that_cannot_create_tables(postgres):
    postgres.run("CREATE ROLE reader LOGIN PASSWORD 'reader'")
    url = f"postgresql://reader:reader@127.0.0.1:{postgres.port}/postgres"
    with pytest.raises(SoftmarginError, match=r"permission denied for schema public.*GRANT USAGE, CREATE"):
        prepare_database(Settings(database_url=url))


@pytest.mark.parametrize("table", ["jobs", "alembic_version"])
def test_another_programs_table(database_url, table):
    with closing(Database(database_url)) as database, database.write() as connection:
        connection.exec_driver_sql(f"CREATE TABLE {table} (version_num text)")
    with pytest.raises(SoftmarginError, match=f"another program's table '{table}'"):
        prepare_database(Settings(database_url=database_url))


def test_a_file_that_is_no_database(tmp_path):
    (tmp_path / "softmargin.db").write_text("name,label\n" * 100)
    with pytest.raises(SoftmarginError, match="file is not a database"):
        prepare_database(Settings(data_dir=tmp_path))


def test_an_old_sqlite(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(SoftmarginError, match=r"needs 3\.35 or later"):
        prepare_database(Settings(data_dir=tmp_path))


@pytest.mark.parametrize("name", ["what?", "a#b", "100%41", "a b@c"])
def test_the_database_stays_in_its_folder_and_private(tmp_path, name):
    prepare_database(Settings(data_dir=tmp_path / name))
    assert [entry.name for entry in tmp_path.iterdir()] == [name]
    found = (tmp_path / name / "softmargin.db").stat()
    assert (found.st_mode & 0o777, found.st_size > 0) == (0o600, True)


def test_a_database_that_was_left_beside_its_folder_is_moved_in(tmp_path):
    stored = Path(__file__).parents[1] / "formats/version_1/softmargin.db.gz"
    (tmp_path / "what").write_bytes(gzip.decompress(stored.read_bytes()))
    settings = Settings(data_dir=tmp_path / "what?")
    prepare_database(settings)
    assert [entry.name for entry in tmp_path.iterdir()] == ["what?"]
    with closing(Database(settings.database)) as database:
        assert list_models(database, limit=1).total == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--rename-command", "ZRANGE", ""], r"needs Redis 6\.2 or later"),  # before 6.2 it fails likewise
        (["--requirepass", "secret"], "check the user, password and number"),
    ],
)
def test_a_redis_that_refuses_us(tmp_path, arguments, message):
    with Redis(tmp_path, ["--save", "", *arguments]) as redis, pytest.raises(SoftmarginError, match=message):
        check_broker(with_broker(redis.url))


def test_a_redis_that_is_down_is_waited_for(caplog):
    check_broker(with_broker(f"redis://127.0.0.1:{free_port()}"))
    assert "jobs wait until it is back" in caplog.text


def test_tls_checks_the_certificate_and_the_host_unless_told_not_to(tmp_path):
    with TlsRedis(tmp_path) as redis:
        port, trust = redis.tls_port, f"ssl_ca_certs={redis.certificate}"
        for refused, cause in [
            (f"localhost:{port}", "self.signed"),
            (f"127.0.0.1:{port}?{trust}", "mismatch"),
        ]:
            settings = with_broker(f"rediss://{refused}")
            assert not Broker(settings).reachable()
            with pytest.raises(SoftmarginError, match=f"not trusted .*{cause}"):
                check_broker(settings)
        for accepted in [f"localhost:{port}?{trust}", f"127.0.0.1:{port}?ssl_cert_reqs=CERT_NONE"]:
            settings = with_broker(f"rediss://{accepted}")
            check_broker(settings)
            assert Broker(settings).reachable()


@pytest.mark.skipif(platform.machine() != "x86_64", reason="AVX2 is a matter for x86 only")
def test_a_processor_without_avx2():
    command = [find_program("qemu-x86_64"), "-cpu", "Nehalem", sys.executable, SOFTMARGIN, "compile"]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert ended.returncode == 1
    assert "polars[rtcompat]" in ended.stderr
    assert "Traceback" not in ended.stderr
