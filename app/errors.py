"""The errors that only the service can meet. The others are in `softmargin.errors`."""

from typing import Any

from softmargin.errors import SoftmarginError


class UnauthenticatedError(SoftmarginError):
    """The request carries no valid key."""


class ForbiddenError(SoftmarginError):
    """The key is too weak, or the request comes from a foreign web page."""


class UnavailableError(SoftmarginError):
    """A part that the request needs is down for now."""


class UnfinishedJobError(SoftmarginError):
    """A job that the request waited for ended with no model. The reply carries the job."""

    def __init__(self, message: str, job: dict[str, Any]) -> None:
        super().__init__(message)
        self.job = job


class JobRefusedError(UnfinishedJobError):
    """Training found that the table or the request cannot give a model."""


class JobCancelledError(UnfinishedJobError):
    """Someone cancelled the job."""
