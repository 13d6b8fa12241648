"""Keeps a claim alive while its work runs, and stops the work when the claim is gone."""

import contextvars
import logging
import os
import threading
import time
from collections.abc import Callable
from typing import Self, TypeVar

from store.errors import DatabaseUnavailableError
from worker.chores import surviving

Result = TypeVar("Result")

_RENEW_SECONDS = 0.25  # also how soon progress shows, and a cancel is noticed
_RETRY_SECONDS = 0.25
_EXIT_STATUS = 70

logger = logging.getLogger(__name__)


class LeaseLostError(Exception):
    """The work was cancelled, or given to another worker."""


class Lease:
    """Calls `renew(progress, stage)` from a thread for as long as the block runs.

    Once that returns False, `watch` raises. Work that still goes on after `grace_seconds` is in native code
    that cannot be interrupted, so the process exits, and Celery starts another.
    """

    def __init__(self, renew: Callable[[float, str], bool], grace_seconds: float) -> None:
        self._renew = renew
        self._grace_seconds = grace_seconds
        self._status = (0.0, "loading")
        self._lost = False
        self._ended = threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=contextvars.copy_context().run, args=[self._keep], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()

    def watch(self, progress: float, stage: str) -> None:
        self.check()
        self._status = (max(progress, self._status[0]), stage)

    def check(self) -> None:
        if self._lost:
            raise LeaseLostError

    def _keep(self) -> None:
        while not self._lost and not self._ended.wait(_RENEW_SECONDS):
            with surviving("Renewing a lease"):  # the work goes on, and the sweeper allows for an outage
                self._lost = not self._renew(*self._status)
        if not self._ended.wait(self._grace_seconds):
            logger.warning("Work went on after it was cancelled or taken away; ending its process")
            os._exit(_EXIT_STATUS)


def through_outage(call: Callable[[], Result]) -> Result:
    """Repeats a call until the database is there for it."""
    warned = False
    while True:
        try:
            return call()
        except DatabaseUnavailableError:
            if not warned:
                logger.warning("Waiting for the database")
            warned = True
            time.sleep(_RETRY_SECONDS)
