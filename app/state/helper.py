"""One helper: a process that does work which would hold the API's GIL for long, one operation at a time.

A parser that crashes on a strange file, or runs out of memory, takes a helper with it and not the API.
"""

import asyncio
import gc
import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from multiprocessing.connection import Connection, wait
from pkgutil import iter_modules
from typing import Any

from app import operations
from app.operations.allowance import Allowance, OverrunError
from app.operations.context import Context
from app.operations.served import Served
from app.settings import ApiSettings
from softmargin.errors import SoftmarginError, UnavailableError
from softmargin.tables.options import ReadOptions
from softmargin.tables.reading import read_file
from softmargin.warm_up import warm_scoring
from store.database import Database
from worker.logs import configure_logging

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Call:
    operation: Callable[..., Any]
    args: tuple[Any, ...]
    kwargs: dict[str, Any]


@dataclass(frozen=True)
class _ModelWanted:
    reference: str


class Helper:
    """The API process's end. Creating one starts the process, and needs no event loop."""

    def __init__(self, settings: ApiSettings, niceness: int) -> None:
        self._pipe, theirs = multiprocessing.Pipe()
        spawn = multiprocessing.get_context("spawn")
        self._process = spawn.Process(target=_serve, args=(settings, niceness, theirs), daemon=True)
        self._process.start()
        theirs.close()
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="helper")
        self.sentinel = self._process.sentinel  # readable once the process has ended
        self.is_dead = False

    async def warm(self) -> None:
        await self._exchange(None)

    async def run(self, call: Call, microseconds: float, model: Callable[[str], Awaitable[Served]]) -> Any:
        message = await self._exchange((call, microseconds))
        while isinstance(message, _ModelWanted):
            [served] = await asyncio.gather(model(message.reference), return_exceptions=True)
            message = await self._exchange(served)
        return _unless_error(message)

    def kill(self) -> None:
        if not self.is_dead:
            self.is_dead = True
            self._process.kill()
            self._thread.submit(self._process.join)
            self._thread.shutdown(wait=False)

    async def _exchange(self, message: object) -> Any:
        if not self.is_dead:
            with suppress(EOFError, OSError):
                return await asyncio.wrap_future(self._thread.submit(_ask, self._pipe, message))
        self.kill()
        raise UnavailableError(
            "The process that was handling this request died, perhaps for want of memory. "
            "Try again, or send a smaller table."
        )


def _ask(pipe: Connection, message: object) -> Any:
    pipe.send(message)
    return pipe.recv()


def _unless_error(message: Any) -> Any:
    if isinstance(message, Exception):
        raise message
    return message


def _serve(settings: ApiSettings, niceness: int, pipe: Connection) -> None:
    """The helper's end. Every message from the API process gets one in return."""
    _prepare(settings, niceness)
    database = Database(settings.database)
    with suppress(EOFError, ConnectionError):
        pipe.send(pipe.recv())
        while True:
            call, microseconds = pipe.recv()
            allowance = Allowance.of(settings.limits, microseconds)
            within = settings.model_copy(update={"limits": allowance})
            pipe.send(_outcome(call, Context(within, database, allowance, partial(_ask_for_model, pipe))))


def _prepare(settings: ApiSettings, niceness: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group; the API ends us in order
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(niceness)  # before polars starts its threads, which inherit it
    configure_logging(settings)
    for module in iter_modules(operations.__path__, f"{operations.__name__}."):
        import_module(module.name)
    warm_scoring()
    read_file(b"a,b\n1,x\n", ReadOptions(), settings.limits)  # the first reading loads much of polars
    gc.freeze()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        wait([parent.sentinel])
        os._exit(1)


def _ask_for_model(pipe: Connection, reference: str) -> Served:
    return _unless_error(_ask(pipe, _ModelWanted(reference)))


def _outcome(call: Call, context: Context) -> Any:
    # A large request makes millions of objects and no cycles; collecting meanwhile doubles its time.
    gc.disable()
    try:
        return call.operation(context, *call.args, **call.kwargs)
    except (SoftmarginError, OverrunError) as error:
        return error
    except Exception as error:
        logger.exception("Operation failed")  # the stack would not survive the way back
        return RuntimeError(f"A helper raised {type(error).__name__}.")
    finally:
        gc.enable()
