"""Postgres, PgBouncer and Redis, each with its data in a temporary folder."""

import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

import psycopg
import redis
from sqlalchemy import make_url

from tests.support.programs import Program, find_program, unprivileged_user
from tests.support.serving import free_port

_DEBIAN_POSTGRES = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)


def postgres_program(name: str) -> str:
    return find_program(name, *_DEBIAN_POSTGRES)


class Postgres(Program):
    stop_signal = signal.SIGINT  # drops its clients, rather than waiting for them

    def __init__(self, folder: Path, role: str, password: str) -> None:
        self.port = free_port()
        self._server = f"postgresql://{role}:{password}@127.0.0.1:{self.port}"
        options = ["-p", str(self.port), "-h", "127.0.0.1", "-k", "", "-c", "fsync=off"]
        super().__init__(
            [postgres_program("postgres"), "-D", "data", *options], folder, user=unprivileged_user()
        )

    def is_ready(self) -> bool:
        try:
            psycopg.connect(f"{self._server}/postgres").close()
        except psycopg.OperationalError:
            return False
        return True

    def run(self, *statements: str, database: str = "postgres") -> None:
        with psycopg.connect(f"{self._server}/{database}", autocommit=True) as connection:
            for statement in statements:
                connection.execute(statement)

    @contextmanager
    def read_only(self) -> Iterator[None]:
        """As the old primary is in a failover."""
        self.run("ALTER SYSTEM SET default_transaction_read_only = on", "SELECT pg_reload_conf()")
        try:
            yield
        finally:
            self.run("ALTER SYSTEM RESET default_transaction_read_only", "SELECT pg_reload_conf()")

    def create_database(self, name: str | None = None, options: str = "") -> str:
        """A new, empty database's URL."""
        name = name or f"test_{uuid4().hex}"
        self.run(f"CREATE DATABASE {name} {options}")
        return f"{self._server}/{name}"

    def create_schema(self) -> str:
        """A URL that acts as an empty database, without the hundreds of files that a real one takes."""
        name = f"test_{uuid4().hex}"
        self.run(f"CREATE SCHEMA {name}")
        return f"{self._server}/postgres?options=-csearch_path%3D{name}"


@contextmanager
def running_postgres(role: str = "softmargin", password: str = "postgres-secret") -> Iterator[Postgres]:
    # Postgres refuses to run as root, and another user cannot enter pytest's folders.
    with tempfile.TemporaryDirectory() as scratch:
        folder, user = Path(scratch), unprivileged_user()
        if user:
            shutil.chown(folder, user)
        (folder / "password").write_text(password)
        options = [
            "--username",
            role,
            "--pwfile=password",
            "--auth=password",
            "--encoding=UTF8",
            "--no-locale",
        ]
        command = [postgres_program("initdb"), "--no-sync", *options, "data"]
        subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)
        with Postgres(folder, role, password) as server:
            yield server


class Pooler(Program):
    """PgBouncer, which gives each transaction another of its connections to the database at `url`."""

    stop_signal = signal.SIGKILL  # which of the others ends it at once differs by version

    def __init__(self, folder: Path, url: str) -> None:
        direct, port = make_url(url), free_port()
        self.url = direct.set(port=port).render_as_string(hide_password=False)
        server = f"host={direct.host} port={direct.port} user={direct.username} password={direct.password}"
        options = {
            "listen_addr": "127.0.0.1",
            "listen_port": port,
            "unix_socket_dir": "",
            "auth_type": "any",
            "pool_mode": "transaction",
            "server_round_robin": 1,
            "server_login_retry": 1,
        } | ({"user": user} if (user := unprivileged_user()) else {})
        lines = ["[databases]", f"* = {server}", "[pgbouncer]", *(f"{k} = {v}" for k, v in options.items())]
        (folder / "pgbouncer.ini").write_text("\n".join(lines))
        super().__init__([find_program("pgbouncer", Path("/usr/sbin")), "pgbouncer.ini"], folder)

    def is_ready(self) -> bool:
        return "process up" in self.log


def make_certificate(folder: Path) -> Path:
    """A self-signed certificate for the name `localhost`, with its key in the same file."""
    file, subject = (
        folder / "localhost.pem",
        ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"],
    )
    command = [find_program("openssl"), "req", "-x509", "-newkey", "ed25519", "-nodes", *subject]
    subprocess.run([*command, "-keyout", file, "-out", file], check=True, capture_output=True)
    return file


class Redis(Program):
    """It saves nothing, so a restart empties it."""

    def __init__(self, folder: Path, arguments: Sequence[str] = ("--save", "")) -> None:
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        address = ["--bind", "127.0.0.1", "--port", str(self.port)]
        super().__init__([find_program("redis-server"), *arguments, *address], folder)

    @contextmanager
    def demoted(self) -> Iterator[None]:
        """A replica for a while, as the old primary is in a failover."""
        with Redis(self.folder) as primary, redis.Redis.from_url(self.url) as client:
            client.replicaof("127.0.0.1", primary.port)
            try:
                yield
            finally:
                client.replicaof("NO", "ONE")

    def is_ready(self) -> bool:
        try:
            with redis.Redis.from_url(self.url) as client:
                return client.ping()
        except redis.AuthenticationError:
            return True
        except redis.ConnectionError:
            return False


class TlsRedis(Redis):
    """It also listens with TLS, under a certificate that nobody trusts unless told to."""

    def __init__(self, folder: Path) -> None:
        self.tls_port, self.certificate = free_port(), make_certificate(folder)
        options = {"port": self.tls_port, "cert-file": self.certificate, "key-file": self.certificate}
        tls = [str(part) for name, value in options.items() for part in (f"--tls-{name}", value)]
        super().__init__(folder, ["--save", "", "--tls-auth-clients", "no", *tls])


class SmallDisk(Program):
    """A small file system in memory at `path`, which only programs started with `enter` can see there."""

    def __init__(self, folder: Path, megabytes: int) -> None:
        self.path = folder / "disk"
        self.path.mkdir()
        mount = f"mount -t tmpfs -o size={megabytes}m small disk && echo mounted && exec sleep infinity"
        self._as_root = ["--user", "--preserve-credentials"] if os.geteuid() else []
        own_user = ["--map-root-user"] if self._as_root else []
        super().__init__([find_program("unshare"), *own_user, "--mount", "sh", "-c", mount], folder)

    def is_ready(self) -> bool:
        return "mounted" in self.log

    @property
    def enter(self) -> list[str]:
        """What to put before a command."""
        return ["nsenter", f"--target={self.process.pid}", "--mount", f"--wd={self.folder}", *self._as_root]

    @property
    def from_outside(self) -> Path:
        return Path(f"/proc/{self.process.pid}/root{self.path}")

    @contextmanager
    def full(self) -> Iterator[None]:
        filler = self.from_outside / "filler"
        with suppress(OSError), filler.open("wb", buffering=0) as file:
            while True:
                file.write(bytes(1 << 20))
        try:
            yield
        finally:
            filler.unlink()
