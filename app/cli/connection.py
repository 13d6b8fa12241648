"""The library's client as the commands use it, with an exit code for each of its errors."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from app.cli.failures import CommandError, ExitCode, with_exit_codes
from softmargin.errors import SoftmarginError

if TYPE_CHECKING:
    from softmargin import Client


@contextmanager
def connect(url: str) -> Iterator["Client"]:
    from softmargin import Client

    try:
        client = Client(url, verbose=True)
    except SoftmarginError as error:
        raise CommandError(str(error), ExitCode.USAGE) from error
    with with_exit_codes(), client:
        yield client
