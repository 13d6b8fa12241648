"""The library's client as the commands use it, with an exit code for each of its errors."""

from collections.abc import Iterator
from contextlib import contextmanager

from app.cli.failures import CommandError, ExitCode
from softmargin import Client
from softmargin.errors import SoftmarginError, UnauthenticatedError


@contextmanager
def connect(url: str) -> Iterator[Client]:
    try:
        client = Client(url, verbose=True)
    except SoftmarginError as error:
        raise CommandError(str(error), ExitCode.USAGE) from error
    try:
        with client:
            yield client
    except UnauthenticatedError as error:
        message = "The service needs a valid key. Put one in SOFTMARGIN_API_KEY."
        raise CommandError(message, ExitCode.DENIED) from error
    except SoftmarginError as error:
        raise CommandError(str(error), ExitCode.of_error(error)) from error
