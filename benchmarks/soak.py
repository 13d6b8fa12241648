"""Trains at least 200 models on Postgres, Redis and real workers, through at least 50 random faults.

Each round submits a few jobs, causes one or two faults, repairs them and waits for the jobs, so no job meets
more than two. Meanwhile a second API replica, which is spared, answers predictions without pause.
Every process reaches Postgres through PgBouncer. The tables lie on a small file system that can be filled,
which takes root to mount.
"""

import argparse
import pwd
import random
import shutil
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import httpx

from benchmarks.markdown import print_table
from store.jobs import Job, get_job, list_jobs
from store.models import list_versions
from tests.support.programs import wait_for
from tests.support.servers import Pooler, Postgres, SmallDisk
from tests.support.service import Cluster, running_cluster
from tests.support.training import predict, scores, start_job, train, upload

LEASE_SECONDS = 3
JOBS_IN_A_ROUND = 5
# The last is large enough to be shared between workers.
REQUESTS = [
    {"algorithm": "adaboost_reg", "folds": folds, "seed": seed, "params": {"c": 0.1, "rounds": rounds}}
    for seed, (folds, rounds) in enumerate([(0, 300), (2, 100), (0, 500), (2, 500)])
]


class Site:
    """The disk under Postgres and the pooler in front of it."""

    def __init__(self, folder: Path, stack: ExitStack) -> None:
        self._folder, self._stack = folder, stack
        self.disk = stack.enter_context(SmallDisk(folder, megabytes=1024))

    def make_database(self, postgres: Postgres) -> str:
        owner = pwd.getpwnam(postgres.user)
        self._folder.chmod(0o755)
        (self.disk.from_outside / "tables").mkdir()
        shutil.chown(self.disk.from_outside / "tables", owner.pw_uid)
        postgres.stop()
        as_owner = [f"--wd={postgres.folder}", f"--setuid={owner.pw_uid}", f"--setgid={owner.pw_gid}"]
        postgres.command, postgres.user = [*self.disk.enter, *as_owner, *postgres.command], None
        postgres.start()
        postgres.run(f"CREATE TABLESPACE small LOCATION '{self.disk.path}/tables'")
        url = postgres.create_database(options="TABLESPACE small")
        self.pooler = self._stack.enter_context(Pooler(self._folder, url))
        return self.pooler.url


class Faults:
    """Each method causes a fault, which `Cluster.start` repairs."""

    def __init__(self, cluster: Cluster, site: Site, chance: random.Random) -> None:
        self._cluster, self._site, self._chance = cluster, site, chance

    def all(self) -> list[Callable[[], None]]:
        return [
            self.pool_process_killed,
            self.worker_killed,
            self.worker_shut_down,
            self.worker_paused,
            self.api_killed,
            self.redis_emptied,
            self.postgres_restarted,
            self.messages_repeated,
            self.postgres_read_only,
            self.redis_demoted,
            self.pooler_killed,
            self.disk_full,
        ]

    def pool_process_killed(self) -> None:
        self._victim()[1].kill()

    def worker_killed(self) -> None:
        self._victim()[0].kill()

    def worker_shut_down(self) -> None:
        self._victim()[0].stop()

    def worker_paused(self) -> None:
        with self._victim()[0].paused():
            self._wait()

    def api_killed(self) -> None:
        self._cluster.apis[0].kill()

    def redis_emptied(self) -> None:
        self._cluster.redis.kill()

    def postgres_restarted(self) -> None:
        self._cluster.postgres.stop()
        time.sleep(LEASE_SECONDS * self._chance.uniform(0, 1.5))

    def messages_repeated(self) -> None:
        self._cluster.broker.announce_job(JOBS_IN_A_ROUND)

    def postgres_read_only(self) -> None:
        with self._cluster.postgres.read_only():
            self._wait()

    def redis_demoted(self) -> None:
        with self._cluster.redis.demoted():
            self._wait()

    def pooler_killed(self) -> None:
        self._site.pooler.kill()
        self._wait()
        self._site.pooler.start()

    def disk_full(self) -> None:
        with self._site.disk.full():
            self._wait()

    def _wait(self) -> None:
        time.sleep(LEASE_SECONDS * self._chance.uniform(0.5, 2))

    def _victim(self):
        """A worker and its process. One that owns a job if there is any, so that few faults are wasted."""
        pools = [(worker, process) for worker in self._cluster.workers for process in worker.pool()]
        busy = [pair for pair in pools if pair[1].pid in self._cluster.holders().values()]
        return self._chance.choice(busy or pools)


class SteadyPredictions(threading.Thread):
    def __init__(self, client: httpx.Client, model: str) -> None:
        super().__init__(daemon=True)
        self._client, self._model, self._expected = client, model, scores(client, model)
        self.stopping = threading.Event()
        self.right = self.wrong = 0

    def run(self) -> None:
        while not self.stopping.wait(0.02):
            try:
                is_right = predict(self._client, self._model).json().get("scores") == self._expected
            except httpx.TransportError:
                is_right = False
            self.right += is_right
            self.wrong += not is_right


def repair(cluster: Cluster) -> None:
    cluster.start()
    wait_for(cluster.database.is_writable)  # the pooler takes a moment to find Postgres again


def run_round(
    cluster: Cluster, site: Site, dataset: str, chance: random.Random, caused: Counter[str]
) -> list[Job]:
    if is_redis_down := chance.random() < 0.15:
        cluster.redis.kill()
        caused["redis down at submit"] += 1
    requests = chance.choices(REQUESTS, weights=[3, 3, 3, 1], k=JOBS_IN_A_ROUND)
    ids = [start_job(cluster.apis[0].client, "soak", dataset, request) for request in requests]
    cluster.start()
    for fault in chance.sample(Faults(cluster, site, chance).all(), 1 if is_redis_down else 2):
        time.sleep(chance.uniform(0, 0.5))
        if all(get_job(cluster.database, job).ended for job in ids):
            break
        fault()
        caused[fault.__name__.replace("_", " ")] += 1
        repair(cluster)
    wait_for(lambda: all(get_job(cluster.database, job).ended for job in ids), seconds=300)
    return [get_job(cluster.database, job) for job in ids]


def soak(cluster: Cluster, site: Site, least_jobs: int, rows: int, seed: int) -> bool:
    spared = cluster.apis[1].client
    dataset = upload(spared, rows)
    expected = [scores(spared, train(spared, "calm", dataset, request)["model"]) for request in REQUESTS]
    predictions = SteadyPredictions(spared, "calm")
    predictions.start()
    chance, caused, started = random.Random(seed), Counter[str](), time.monotonic()
    jobs: list[Job] = []
    while len(jobs) < least_jobs or caused.total() < least_jobs / 4:
        jobs += run_round(cluster, site, dataset, chance, caused)
    predictions.stopping.set()
    predictions.join()

    succeeded = [job for job in jobs if job.model]
    failures = {
        "Jobs lost or failed": len(jobs) - len(succeeded),
        "Jobs doubled": list_jobs(cluster.database, limit=1, name="soak").total - len(jobs),
        "Models doubled": list_versions(cluster.database, "soak", limit=1).total - len(succeeded),
        "Models unlike an undisturbed run's": sum(
            scores(spared, job.model) != expected[job.request["seed"]] for job in succeeded
        ),
        "Predictions failed or wrong": predictions.wrong,
    }
    counts = {
        "Jobs": len(jobs),
        "Faults": caused.total(),
        "Jobs that lost a worker": sum(job.crashes > 0 for job in jobs),
        "Writes refused as read-only": cluster.postgres.log.count("in a read-only transaction"),
        "Writes refused for a full disk": cluster.postgres.log.count("No space left on device"),
        "Predictions": predictions.right + predictions.wrong,
        "Seconds": round(time.monotonic() - started),
    }
    print_table(["Fault", "Times"], sorted(caused.items()))
    print_table(["Soak", "Count"], (counts | failures).items())
    return not any(failures.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="20 jobs instead of 200")
    parser.add_argument("--rows", type=int, default=20_000, help="of the table that every job trains on")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    env = {"SOFTMARGIN_LEASE_SECONDS": str(LEASE_SECONDS), "SOFTMARGIN_THREADS": "1"}
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        site = Site(Path(folder), stack)
        with running_cluster(
            Path(folder), apis=2, workers=2, env=env, make_database=site.make_database
        ) as cluster:
            passed = soak(cluster, site, 20 if arguments.quick else 200, arguments.rows, arguments.seed)
    raise SystemExit(0 if passed else 1)


if __name__ == "__main__":
    main()
