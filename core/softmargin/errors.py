"""What can go wrong that a user can act on. Each message names the cause and what to do."""

from typing import Any


class SoftmarginError(Exception):
    """The base of every error whose message is written for the user."""


class MalformedInputError(SoftmarginError):
    """The bytes are not what they claim to be, such as broken JSON."""


class InvalidInputError(SoftmarginError, ValueError):
    """The input can be read, but not used. It is a ValueError too, as scikit-learn's tools expect."""


class TooLargeError(SoftmarginError):
    """The input is past a stated size limit."""


class NotFoundError(SoftmarginError):
    """No model, alias, dataset or job has that name."""


class ConflictError(SoftmarginError):
    """The request is sound, but what is stored rules it out."""


class QueueFullError(SoftmarginError):
    """Too many jobs are waiting."""


class UnauthenticatedError(SoftmarginError):
    """The request carries no valid key."""


class ForbiddenError(SoftmarginError):
    """The key is too weak, or the request comes from a foreign web page."""


class UnavailableError(SoftmarginError):
    """The service, or a part of it that the request needs, is down for now."""


class ServiceError(SoftmarginError):
    """The service failed through a fault of its own. Its log has the details."""


class UnfinishedJobError(SoftmarginError):
    """A job that was waited for ended with no model. `job` is the job as it ended."""

    def __init__(self, message: str, job: dict[str, Any]) -> None:
        super().__init__(message)
        self.job = job

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.job)


class JobRefusedError(UnfinishedJobError):
    """Training found that the table or the request cannot give a model."""


class JobConflictError(UnfinishedJobError):
    """By the time that the job ended, what is stored ruled its model out."""


class JobCancelledError(UnfinishedJobError):
    """Someone cancelled the job."""


class SoftmarginWarning(UserWarning):
    """The work was done, but something about the input deserves a look."""
