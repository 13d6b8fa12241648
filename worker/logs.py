"""Logs for the API and the workers: one line for each event, as JSON or, on a terminal, as text."""

import json
import logging
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

from worker.settings import Settings

_context: ContextVar[dict[str, Any]] = ContextVar("log_context")
_STANDARD_FIELDS = {*vars(logging.makeLogRecord({})), "message", "color_message", "data"}
_CHATTY_LIBRARIES = ("alembic", "celery", "httpx", "kombu", "numba", "uvicorn")


def configure_logging(settings: Settings) -> None:
    as_text = settings.log_format == "text" if settings.log_format else sys.stderr.isatty()
    handler = logging.StreamHandler()
    handler.setFormatter(_TextFormatter() if as_text else _JsonFormatter())
    logging.basicConfig(level=settings.log_level.upper(), handlers=[handler], force=True)
    logging.captureWarnings(True)
    for library in _CHATTY_LIBRARIES:
        logging.getLogger(library).setLevel(logging.WARNING)


@contextmanager
def log_context(**fields: Any) -> Iterator[None]:
    """Adds fields, such as a request id, to everything logged inside the block."""
    token = _context.set(_context.get({}) | fields)
    try:
        yield
    finally:
        _context.reset(token)


class _JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        event = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "process": record.process,
            "message": record.getMessage(),
            **_fields(record),
        }
        if stack := _stack(record):
            event["exception"] = stack
        return json.dumps(event, default=str)


class _TextFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = "".join(
            f" {name}={json.dumps(value, default=str)}" for name, value in _fields(record).items()
        )
        heading = f"{self.formatTime(record, '%H:%M:%S')} {record.levelname.lower():7}"
        return f"{heading} {record.getMessage()}{fields}\n{_stack(record)}".rstrip()


def _fields(record: logging.LogRecord) -> dict[str, Any]:
    return _context.get({}) | {
        name: value for name, value in vars(record).items() if name not in _STANDARD_FIELDS
    }


def _stack(record: logging.LogRecord) -> str:
    """The stack and type of each exception in a chain. Messages may quote a row, so they are left out."""
    parts = []
    error = record.exc_info[1] if record.exc_info else None
    while error is not None:
        parts.append("".join(traceback.format_tb(error.__traceback__)) + type(error).__qualname__)
        error = error.__cause__
    return "\ncaused\n".join(reversed(parts))
