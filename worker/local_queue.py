"""The one-machine set-up's queue. It is in the worker's memory, and fed by a look at the database."""

from contextlib import suppress
from typing import Any

from celery import current_app
from kombu.transport import memory

from store.claims import Capacity, can_claim_job, read_backlog
from store.database import Database
from worker.broker import TASK
from worker.chores import surviving
from worker.settings import Settings

_POLL_SECONDS = 0.04


class Transport(memory.Transport):
    # With a transport of this kind Celery gives each process a pipe, as it does with Redis. Otherwise they
    # share one under a lock, which a killed process would keep for ever.
    implements = memory.Transport.implements.extend(asynchronous=True)

    def register_with_event_loop(self, connection: Any, loop: Any) -> None:
        settings, worker_id = current_app.conf.softmargin_settings, current_app.conf.softmargin_worker
        database = Database(settings.database)

        def poll() -> None:
            with surviving("Looking for work"):
                has_room = all(channel.qos.can_consume() for channel in self.channels)
                if has_room and _has_work(database, settings, worker_id):
                    current_app.send_task(TASK, ignore_result=True)
                    with suppress(TimeoutError):
                        self.drain_events(connection, timeout=0)

        loop.call_repeatedly(_POLL_SECONDS, poll)


def _has_work(database: Database, settings: Settings, worker_id: str) -> bool:
    if can_claim_job(database, Capacity(worker_id, settings.concurrency)):
        return True
    if not settings.shares_fits:
        return False
    backlog = read_backlog(database)
    return bool(backlog.queued_fits and not backlog.queued_jobs)
