"""What runs in the background must outlive any error, or the service would limp on without it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from store.errors import DatabaseUnavailableError

logger = logging.getLogger(__name__)


@contextmanager
def surviving(chore: str) -> Iterator[None]:
    """Wraps one turn of a background loop."""
    try:
        yield
    except DatabaseUnavailableError:
        pass  # the store has logged why
    except Exception:
        logger.exception("%s failed, and will be tried again", chore)
