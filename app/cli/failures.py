"""How a client command can fail, and the exit code that tells a script which it was."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum

from app.cli.advice import in_command_words, with_next_step
from softmargin import errors


class ExitCode(IntEnum):
    FAILED = 1
    USAGE = 2  # Typer's code too
    REFUSED = 3
    DENIED = 4
    UNAVAILABLE = 5
    CHECK_FAILED = 6  # the command worked, and found drift, a warning or no improvement

    @classmethod
    def of_error(cls, error: errors.SoftmarginError) -> "ExitCode":
        if isinstance(error, errors.UnauthenticatedError | errors.ForbiddenError):
            return cls.DENIED
        if isinstance(error, errors.QueueFullError | errors.UnavailableError):
            return cls.UNAVAILABLE
        if isinstance(error, errors.ServiceError | errors.UnfinishedJobError):
            return cls.FAILED
        return cls.REFUSED


class CommandError(errors.SoftmarginError):
    def __init__(self, message: str, code: ExitCode) -> None:
        super().__init__(message)
        self.code = code


@contextmanager
def with_exit_codes() -> Iterator[None]:
    """Turns the library's errors into those of a command, whose advice names options and commands."""
    try:
        yield
    except CommandError:
        raise
    except errors.UnauthenticatedError as error:
        message = "The service needs a valid key. Put one in SOFTMARGIN_API_KEY."
        raise CommandError(message, ExitCode.DENIED) from error
    except errors.SoftmarginError as error:
        raise CommandError(with_next_step(in_command_words(str(error))), ExitCode.of_error(error)) from error
