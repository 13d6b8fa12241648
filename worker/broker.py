"""The Celery queue. A message carries nothing: it only tells one worker to look in the database for work.

So a message that arrives twice does no harm, and one that is lost is made up for by the sweeper.
"""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from celery import Celery
from kombu import Connection
from kombu.exceptions import OperationalError

from worker.settings import Settings

QUEUE = "softmargin"
TASK = "softmargin.work"

logger = logging.getLogger(__name__)


def new_app(settings: Settings, kind: type[Celery] = Celery, **changes: Any) -> Celery:
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]  # another project's, which Celery would put before our own settings
    common = {"task_default_queue": QUEUE, "task_ignore_result": True, "task_publish_retry": False}
    if settings.embedded:
        broker: dict[str, Any] = {
            "broker_url": "memory://",
            "broker_transport": "worker.local_queue:Transport",
        }
    else:
        timeouts = {"socket_timeout": 2, "socket_connect_timeout": 2, "socket_keepalive": True}
        broker = {"broker_url": settings.broker_url, "broker_transport_options": timeouts}
    return kind(set_as_current=False, changes=common | broker | changes)


class Broker:
    """The sending side. Threads may share it, and none of its calls raises because the broker is down.

    In the one-machine set-up it has nothing to do, since the worker looks for work by itself.
    """

    def __init__(self, settings: Settings) -> None:
        self._embedded = settings.embedded
        self._celery = new_app(settings)

    def announce_job(self, count: int = 1) -> None:
        if self._embedded:
            return
        try:
            with self._connect() as connection:
                for _ in range(count):
                    self._celery.send_task(TASK, connection=connection, ignore_result=True)
        except OperationalError as error:
            reason = str(error.__cause__ or error)
            logger.warning("The broker is unavailable; jobs wait until it is back", extra={"reason": reason})

    def count_messages(self) -> int | None:
        """How many messages wait, or None if the broker is down."""
        if self._embedded:
            return 0
        try:
            with self._connect() as connection:
                return connection.default_channel.queue_declare(QUEUE).message_count
        except OperationalError:
            return None

    def reachable(self) -> bool:
        return self.count_messages() is not None

    def close(self) -> None:
        self._celery.close()

    @contextmanager
    def _connect(self) -> Iterator[Connection]:
        # A connection costs a millisecond or two, and a new one cannot be stale after a restart of Redis.
        with self._celery.connection_for_write() as connection:
            try:
                yield connection.ensure_connection(max_retries=0)
            except connection.connection_errors + connection.channel_errors as error:
                raise OperationalError from error
