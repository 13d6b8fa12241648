"""What a process must settle before NumPy and numba are imported, and how much of the machine a job takes."""

import fcntl
import logging
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from celery.utils.sysinfo import cpu_budget

import core
from worker.settings import Settings

# Past this, a job gains little speed, and the fits that run at once take much memory.
_MOST_THREADS = 8

logger = logging.getLogger(__name__)


def prepare_environment(settings: Settings) -> None:
    """Sets the variables that this process and its children read when they import the numerical libraries."""
    # We run fits side by side. BLAS threads on top of that fight for cores, and change how sums round.
    for library in ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM"):
        os.environ[f"{library}_THREADS"] = "1"
    os.environ["PYTHONSAFEPATH"] = "1"  # the current folder may have an app/ or core/ of its own
    if not make_writable(_kernel_folder()):
        os.environ["NUMBA_CACHE_DIR"] = _choose_kernel_folder(settings)


def threads_for_a_job(settings: Settings) -> int:
    cores = cpu_budget(use_cgroup_quota=True).count
    return settings.threads or min(_MOST_THREADS, max(1, cores // settings.concurrency))


@contextmanager
def compiling_alone(name: str) -> Iterator[None]:
    """Lets one process compile while the others wait, and then load its result from numba's cache."""
    with (_kernel_folder() / f"{name}.lock").open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def _kernel_folder() -> Path:
    return Path(os.environ.get("NUMBA_CACHE_DIR") or Path(core.__file__).with_name("__pycache__"))


def _choose_kernel_folder(settings: Settings) -> str:
    folder = settings.data_dir.resolve() / "kernels"
    if make_writable(folder):
        return str(folder)
    logger.warning(
        "Compiled code cannot be kept, so every start is slow. Set NUMBA_CACHE_DIR to a writable folder."
    )
    return tempfile.mkdtemp(prefix="softmargin-kernels-")


def make_writable(folder: Path) -> bool:
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder.is_dir() and os.access(folder, os.W_OK)
