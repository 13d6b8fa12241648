"""A folder for one service's temporary files, such as uploads, that does not outlast the next start."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PREFIX = "softmargin-scratch-"


@contextmanager
def scratch_folder() -> Iterator[None]:
    """Makes it the temporary folder of this process and its children, and clears those of killed services.

    A service holds a lock on its folder, and the system lets go of that however the service ends.
    """
    for other in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError), _locked(other):  # it is in use, or another user's
            shutil.rmtree(other)

    made = Path(tempfile.mkdtemp())
    with _locked(made):
        folder = made.rename(made.with_name(_PREFIX + made.name))  # only now can another start find it
        os.environ["TMPDIR"] = tempfile.tempdir = str(folder)
        try:
            yield
        finally:
            shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)
