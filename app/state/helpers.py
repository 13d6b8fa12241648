"""Processes that do the work which would hold the GIL for long: reading tables, and writing large replies.

A parser that crashes on a strange file, or runs out of memory, takes a helper with it and not the API.
"""

import asyncio
import gc
import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from importlib import import_module
from multiprocessing.connection import wait
from typing import Any, Concatenate, ParamSpec, TypeVar

from app.operations.context import Context
from app.settings import ApiSettings
from softmargin.errors import SoftmarginError, UnavailableError
from softmargin.warm_up import warm_scoring
from store.database import Database
from worker.logs import configure_logging

TASK_MODULES = (
    "app.operations.margins",
    "app.operations.suspects",
    "app.operations.uploads",
    "app.operations.predictions",
)
NICENESS = 5  # so that one-row predictions go first when cores are short

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
logger = logging.getLogger(__name__)


class Helpers:
    """The first starts with the service, and the others when they are first needed."""

    def __init__(self, settings: ApiSettings) -> None:
        self._settings = settings
        self._pool = self._new_pool()
        self._started: Future[None] | None = None

    def start(self) -> Future[None]:
        """Done when a helper is warm. It needs no event loop, so it can overlap the rest of a start."""
        if self._started is None:
            self._started = self._pool.submit(_import_tasks)
        return self._started

    async def run(
        self,
        task: Callable[Concatenate[Context, Arguments], Result],
        /,
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        try:
            outcome = self._pool.submit(_run, task, args, kwargs)
        except BrokenProcessPool:  # a helper died earlier, which is no reason to fail this request
            self._pool = self._new_pool()
            outcome = self._pool.submit(_run, task, args, kwargs)
        try:
            return await asyncio.wrap_future(outcome)
        except BrokenProcessPool as error:
            raise UnavailableError(
                "The process that was handling this request died, perhaps for want of memory. "
                "Try again, or send a smaller table."
            ) from error

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _new_pool(self) -> ProcessPoolExecutor:
        spawn = multiprocessing.get_context("spawn")
        return ProcessPoolExecutor(self._settings.helpers, spawn, _prepare, (self._settings,))


_context: Context


def _prepare(settings: ApiSettings) -> None:
    global _context
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group; the API ends us in order
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    configure_logging(settings)
    _context = Context(settings, Database(settings.database))
    warm_scoring()
    gc.freeze()
    if hasattr(os, "nice"):
        os.nice(NICENESS)


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        wait([parent.sentinel])
        os._exit(1)


def _run(task: Callable[..., Result], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Result:
    # A large request makes millions of objects and no cycles; collecting meanwhile doubles its time.
    gc.disable()
    try:
        return task(_context, *args, **kwargs)
    except Exception as error:
        if not isinstance(error, SoftmarginError):
            logger.exception("Task failed")  # the stack does not survive the way back
        raise
    finally:
        gc.enable()


def _import_tasks() -> None:
    for module in TASK_MODULES:
        import_module(module)
