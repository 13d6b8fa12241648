"""What can go wrong that a user can act on. Each message names the cause and what to do."""


class SoftmarginError(Exception):
    """The base of every error whose message is written for the user."""


class MalformedInputError(SoftmarginError):
    """The bytes are not what they claim to be, such as broken JSON."""


class InvalidInputError(SoftmarginError):
    """The input can be read, but not used."""


class TooLargeError(SoftmarginError):
    """The input is past a stated size limit."""


class NotFoundError(SoftmarginError):
    """No model, alias, dataset or job has that name."""


class ConflictError(SoftmarginError):
    """The request is sound, but what is stored rules it out."""


class QueueFullError(SoftmarginError):
    """Too many jobs are waiting."""
