"""A refusal by the service as a named error."""

import httpx

from softmargin import errors
from softmargin.client.record import Record, read_record

ERRORS: dict[int, type[errors.SoftmarginError]] = {
    400: errors.MalformedInputError,
    401: errors.UnauthenticatedError,
    403: errors.ForbiddenError,
    404: errors.NotFoundError,
    409: errors.ConflictError,
    413: errors.TooLargeError,
    429: errors.QueueFullError,
    503: errors.UnavailableError,
}


def error_of(reply: httpx.Response, url: str) -> errors.SoftmarginError:
    detail = _detail(reply)
    if detail is None:
        return errors.UnavailableError(
            f"{url} answered {reply.status_code} {reply.reason_phrase}, and not as softmargin does. "
            "Check the address, and any proxy in front of the service."
        )
    other = errors.InvalidInputError if reply.is_client_error else errors.ServiceError
    return ERRORS.get(reply.status_code, other)(detail)


def check_job(job: Record) -> Record:
    """The job, unless it has ended with no model."""
    if job.state == "cancelled":
        raise errors.JobCancelledError(f"Job {job.id} was cancelled.", job)
    if job.state == "failed":
        raise errors.UnfinishedJobError(f"Job {job.id} failed. {job.error}", job)
    return job


def is_from_service(reply: httpx.Response) -> bool:
    return "x-request-id" in reply.headers


def _detail(reply: httpx.Response) -> str | None:
    media_type = reply.headers.get("content-type")
    if media_type == "application/problem+json":
        return read_record(reply.content).get("detail")
    if media_type == "application/json" and is_from_service(reply):  # the Open Inference Protocol's form
        return read_record(reply.content).get("error")
    return None
