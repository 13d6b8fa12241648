"""How a client command can fail, and the exit code that tells a script which it was."""

from enum import IntEnum

from softmargin import errors


class ExitCode(IntEnum):
    FAILED = 1
    USAGE = 2  # Typer's code too
    REFUSED = 3
    DENIED = 4
    UNAVAILABLE = 5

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
