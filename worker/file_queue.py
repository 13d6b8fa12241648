"""The embedded service's queue: kombu's SQLite transport, made quick to answer and cheap to poll."""

import json
import warnings
from queue import Empty
from typing import Any

from kombu.transport import sqlalchemy as kombu_sql
from sqlalchemy import text

warnings.filterwarnings("ignore", "The ``noload`` loader strategy", module="kombu")

_TAKE_OLDEST = text(
    "DELETE FROM kombu_message WHERE id = (SELECT min(id) FROM kombu_message) RETURNING payload"
)


class Channel(kombu_sql.Channel):
    def _get(self, queue: str) -> Any:
        # kombu keeps delivered messages for ever, and spends a millisecond on each poll. We have one queue.
        try:
            payload = self.session.scalar(_TAKE_OLDEST)
        finally:
            self.session.commit()
        if payload is None:
            raise Empty
        return json.loads(payload)

    def close(self) -> None:
        super().close()
        self.session.close()


class Transport(kombu_sql.Transport):
    Channel = Channel
    polling_interval = 0.04

    def drain_events(self, connection: Any, timeout: float | None = None) -> None:
        # Celery acknowledges a message only between these calls, and takes no other until it has.
        super().drain_events(connection, timeout=self.polling_interval)
