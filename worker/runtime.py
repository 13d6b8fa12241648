"""What a process must settle before NumPy and numba are imported, and how much of the machine a job takes."""

import os

from celery.utils.sysinfo import cpu_budget

from softmargin.blas import pin_process
from softmargin.kernel_cache import has_own_place
from softmargin.threads import MOST_THREADS
from worker.settings import Settings


def prepare_environment(settings: Settings) -> None:
    """Sets the variables that this process and its children read when they import the numerical libraries."""
    pin_process()
    os.environ["PYTHONSAFEPATH"] = "1"  # the current folder may have an app/ or core/ of its own
    if not has_own_place():
        os.environ["NUMBA_CACHE_DIR"] = str(settings.data_dir.resolve() / "kernels")


def threads_for_a_job(settings: Settings) -> int:
    cores = cpu_budget(use_cgroup_quota=True).count
    return settings.threads or min(MOST_THREADS, max(1, cores // settings.concurrency))
