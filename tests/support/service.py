"""`softmargin serve` and `softmargin worker` as real processes."""

import json
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx
import psutil
from sqlalchemy import select

from store.database import Database
from store.schema import jobs
from tests.support.programs import Program, is_alive, wait_for
from tests.support.servers import Postgres, Redis, running_postgres
from tests.support.serving import free_port
from worker.broker import Broker
from worker.settings import Settings

SOFTMARGIN = str(Path(sys.executable).with_name("softmargin"))


class Softmargin(Program):
    def events(self, message: str) -> list[dict[str, Any]]:
        """The log's events with this message, oldest first."""
        lines = (line for line in self.log.splitlines() if line.startswith("{") and line.endswith("}"))
        return [event for event in map(json.loads, lines) if event["message"] == message]

    def pool(self) -> list[psutil.Process]:
        """The living processes of its worker's pool that have warmed up."""
        ready = {event["process"] for event in self.events("Worker ready")}
        return [member for member in self.family() if member.pid in ready and is_alive(member)]


class Api(Softmargin):
    """With no URLs in `env`, the embedded service, with its data in `folder`."""

    def __init__(
        self,
        folder: Path,
        env: Mapping[str, str] = {},
        command: Sequence[str] = (SOFTMARGIN, "serve"),
        user: str | None = None,
    ) -> None:
        self.port = free_port()
        super().__init__([*command, "--host", "127.0.0.1", "--port", str(self.port)], folder, env, user)
        key = env.get("SOFTMARGIN_API_KEYS")
        self.client = httpx.Client(
            base_url=f"http://127.0.0.1:{self.port}",
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=180,
            trust_env=False,
        )

    def is_ready(self) -> bool:
        try:
            return self.client.get("/health/ready").is_success
        except httpx.TransportError:
            return False


class Worker(Softmargin):
    def __init__(
        self, folder: Path, env: Mapping[str, str], command: Sequence[str] = (SOFTMARGIN, "worker")
    ) -> None:
        super().__init__(command, folder, env)

    def is_ready(self) -> bool:
        return bool(self.pool())


@dataclass
class Cluster:
    postgres: Postgres
    redis: Redis
    apis: list[Api]
    workers: list[Worker]
    database: Database
    broker: Broker
    env: dict[str, str]

    def start(self) -> None:
        """Starts whatever is not running."""
        for group in ([self.postgres, self.redis], [*self.apis, *self.workers]):
            for program in group:
                program.launch()
            for program in group:
                program.start()

    def holders(self) -> dict[str, int]:
        """For each running job, the id of its process."""
        with self.database.read() as connection:
            rows = connection.execute(select(jobs.c.id, jobs.c.holder).where(jobs.c.state == "running"))
            return {job_id: int(holder.split("/")[-2]) for job_id, holder in rows}

    def holder(self, job_id: str) -> tuple[Worker, psutil.Process]:
        """The worker and the process that run a job, as soon as there are any."""
        pid = wait_for(lambda: self.holders().get(job_id))
        return next(
            (worker, member) for worker in self.workers for member in worker.family() if member.pid == pid
        )


@contextmanager
def running_cluster(
    folder: Path,
    *,
    apis: int,
    workers: int,
    env: Mapping[str, str] = {},
    make_database: Callable[[Postgres], str] = Postgres.create_database,
) -> Iterator[Cluster]:
    with ExitStack() as stack:
        postgres = stack.enter_context(running_postgres())
        redis = stack.enter_context(Redis(folder))
        url = make_database(postgres)
        env = {"SOFTMARGIN_DATABASE_URL": url, "SOFTMARGIN_BROKER_URL": redis.url, **env}
        cluster = Cluster(
            postgres,
            redis,
            [Api(folder, env) for _ in range(apis)],
            [Worker(folder, env) for _ in range(workers)],
            stack.enter_context(closing(Database(url))),
            Broker(Settings(database_url=url, broker_url=redis.url)),
            env,
        )
        for program in (*cluster.apis, *cluster.workers):
            stack.callback(program.stop)
        cluster.start()
        yield cluster
