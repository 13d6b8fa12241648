"""The state of the service itself."""

from softmargin.client.connection import Connection
from softmargin.client.record import Record


class HealthRoutes(Connection):
    def live(self) -> Record:
        """Answers as long as the API process does."""
        return self._get("/health/live")

    def ready(self) -> Record:
        """`status`, `broker` and `workers`. Raises `UnavailableError` while the database is down."""
        return self._get("/health/ready")

    def metrics(self) -> str:
        """The service's metrics, in Prometheus's text format."""
        return self._send("GET", "/metrics").text
