"""Finds work that has been dropped, and puts it back. Every API process runs one."""

import logging
import threading
import time
from typing import Self

from store.claims import read_backlog, requeue_lapsed
from store.database import Database
from store.errors import DatabaseUnavailableError
from worker.broker import Broker
from worker.chores import surviving
from worker.settings import Settings

logger = logging.getLogger(__name__)


class Sweeper:
    def __init__(self, database: Database, broker: Broker, settings: Settings) -> None:
        self._database = database
        self._broker = broker
        self._lease = settings.lease_seconds
        self._last_contact = time.time()  # not monotonic: that clock stops while a laptop sleeps
        self._trust_leases_from = 0.0
        self._stopped = threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self._run, name="sweeper", daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()

    def sweep(self) -> None:
        self._database.maintain()
        if not self._database.is_writable():  # so nobody can renew a lease
            self._last_contact = 0.0
            return
        backlog = read_backlog(self._database)
        if self._leases_are_trusted() and backlog.lapsed_jobs:
            for job_id in requeue_lapsed(self._database):
                logger.warning("A job's worker stopped answering", extra={"job": job_id})
            backlog = read_backlog(self._database)
        # Announcing by age instead would pile up messages whenever the workers are merely busy.
        waiting = backlog.queued_jobs + bool(backlog.queued_fits)
        if waiting and self._broker.count_messages() == 0:
            self._broker.announce_job(waiting)

    def _leases_are_trusted(self) -> bool:
        """After an outage of the database, healthy workers get one lease to renew theirs."""
        now = time.time()
        if now - self._last_contact > self._lease * 0.75:
            self._trust_leases_from = now + self._lease
        self._last_contact = now
        return now >= self._trust_leases_from

    def _run(self) -> None:
        while not self._stopped.wait(min(1.0, self._lease / 8)):
            with surviving("A sweep"):
                try:
                    self.sweep()
                except DatabaseUnavailableError:
                    self._last_contact = 0.0
