"""The Celery queue. A message carries nothing: it only tells one worker to look in the database for work.

So a message that arrives twice does no harm, and one that is lost is made up for by the sweeper.
"""

import logging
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


def celery_settings(settings: Settings) -> dict[str, Any]:
    common = {"task_default_queue": QUEUE, "task_ignore_result": True, "task_publish_retry": False}
    if settings.embedded:
        file = settings.data_dir.resolve() / "queue.db"
        return common | {"broker_url": f"sqlite:///{file}", "broker_transport": "worker.file_queue:Transport"}
    timeouts = {"socket_timeout": 2, "socket_connect_timeout": 2, "socket_keepalive": True}
    return common | {"broker_url": settings.broker_url, "broker_transport_options": timeouts}


class Broker:
    """The sending side. Threads may share it, and none of its calls raises because the broker is down."""

    def __init__(self, settings: Settings) -> None:
        self._celery = Celery(set_as_current=False, changes=celery_settings(settings))

    def announce_job(self, count: int = 1) -> None:
        try:
            with self._connect() as connection:
                for _ in range(count):
                    self._celery.send_task(TASK, connection=connection, ignore_result=True)
        except OperationalError:
            logger.warning("The broker is unavailable; work will be announced when it is back")

    def count_messages(self) -> int | None:
        """How many messages wait, or None if the broker is down."""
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
