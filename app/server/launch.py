"""What `softmargin serve` does: checks, migrates, compiles, starts the embedded worker, and then listens."""

import ipaddress
import logging
import os
import signal
import socket
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from typing import Any

import uvicorn
from uvicorn.supervisors import Multiprocess

from app.settings import ApiSettings
from softmargin.errors import SoftmarginError
from softmargin.kernel_cache import compiling_alone
from store.database import Database
from worker.embedded import EmbeddedWorker
from worker.runtime import prepare_environment
from worker.scratch import scratch_folder
from worker.start import check_broker, prepare_database

Factory = Callable[[], Any] | str

_QUIET_START_SECONDS = 8

logger = logging.getLogger(__name__)


def serve(settings: ApiSettings, host: str, port: int, processes: int) -> None:
    for stop_signal in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop_signal, lambda *_: sys.exit(0))  # unwinds the stack below
    with ExitStack() as stack:
        listener = stack.enter_context(_bind(host, port, settings))
        prepare_database(settings)
        check_broker(settings)
        prepare_environment(settings)
        stack.enter_context(scratch_folder())
        if processes > 1:
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = tempfile.mkdtemp(prefix="metrics-")
        worker = stack.enter_context(EmbeddedWorker(settings)) if settings.embedded else None
        with _explaining_delay():
            api = _load_api(processes)
            if worker:
                with closing(Database(settings.database)) as database:
                    worker.wait_until_ready(database)
        _listen(api, listener, processes)


def _bind(host: str, port: int, settings: ApiSettings) -> socket.socket:
    """Takes the port at once, so that a clash is reported before a slow start and not after it."""
    try:
        # Where a name has both kinds of address, IPv4 sorts first.
        family, kind, protocol, _, address = min(
            socket.getaddrinfo(host or "0.0.0.0", port, type=socket.SOCK_STREAM)
        )
        if not settings.has_keys and not ipaddress.ip_address(address[0]).is_loopback:
            raise SoftmarginError(
                f"Refusing to listen on {address[0]} with no API key: anyone who can reach it could "
                "read or delete your data. Set SOFTMARGIN_API_KEYS, or listen on 127.0.0.1."
            )
        listener = socket.socket(family, kind, protocol)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
    except OSError as error:
        raise SoftmarginError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --host or --port."
        ) from error
    return listener


@contextmanager
def _explaining_delay() -> Iterator[None]:
    message = (
        "Still starting. The first start on a machine compiles the numerical code; later ones are quick."
    )
    notice = threading.Timer(_QUIET_START_SECONDS, logger.info, [message])
    notice.start()
    try:
        yield
    finally:
        notice.cancel()


def _load_api(processes: int) -> Factory:
    """The API's factory. This runs while the worker starts, and fills numba's cache for other processes."""
    # These load NumPy and numba, which must come after prepare_environment.
    from app.server.api import create_app
    from softmargin.warm_up import warm_scoring

    with compiling_alone("warm_scoring"):
        warm_scoring()
    if processes > 1:
        return "app.server.api:create_app"
    api = create_app()
    api.service.helpers.start()
    return lambda: api


def _listen(api: Factory, listener: socket.socket, processes: int) -> None:
    config = uvicorn.Config(
        api,
        factory=True,
        workers=processes,
        lifespan="on",
        http="app.server.protocol:HttpProtocol",
        ws="none",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=75,  # longer than a load balancer keeps an idle connection
        timeout_graceful_shutdown=5,
        timeout_worker_healthcheck=60,
        timeout_notify=1,
        callback_notify=partial(_stop_if_orphaned, os.getpid()) if processes > 1 else None,
    )
    host, port = listener.getsockname()[:2]
    listener.listen(config.backlog)
    logger.info("Listening on http://%s:%d", f"[{host}]" if ":" in host else host, port)
    if processes > 1:
        Multiprocess(config, [listener]).run()
    else:
        uvicorn.Server(config).run([listener])


async def _stop_if_orphaned(launcher: int) -> None:
    """If the launcher is killed, its API processes must not keep the port from the next one."""
    if os.getppid() != launcher:
        signal.raise_signal(signal.SIGTERM)
