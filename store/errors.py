from softmargin.errors import SoftmarginError


class DatabaseUnavailableError(SoftmarginError):
    """The database cannot be used at the moment; the same call may work later."""
