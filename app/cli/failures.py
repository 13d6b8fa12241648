"""How a client command can fail, and the exit code that tells a script which it was."""

from enum import IntEnum

from softmargin.errors import SoftmarginError


class ExitCode(IntEnum):
    FAILED = 1
    USAGE = 2  # Typer's code too
    REFUSED = 3
    DENIED = 4
    UNAVAILABLE = 5

    @classmethod
    def of_status(cls, status: int) -> "ExitCode":
        if status in (401, 403):
            return cls.DENIED
        if status in (429, 502, 503, 504):
            return cls.UNAVAILABLE
        return cls.REFUSED if 400 <= status < 500 else cls.FAILED


class CommandError(SoftmarginError):
    def __init__(self, message: str, code: ExitCode) -> None:
        super().__init__(message)
        self.code = code
