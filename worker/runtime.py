"""What a process must settle before NumPy and numba are imported, and how much of the machine a job takes."""

import os

from celery.utils.sysinfo import cpu_budget

from worker.kernels import prepare_cache
from worker.settings import Settings

# Past this, a job gains little speed, and the fits that run at once take much memory.
_MOST_THREADS = 8


def prepare_environment(settings: Settings) -> None:
    """Sets the variables that this process and its children read when they import the numerical libraries."""
    # We run fits side by side. BLAS threads on top of that fight for cores, and change how sums round.
    for library in ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM"):
        os.environ[f"{library}_THREADS"] = "1"
    os.environ["PYTHONSAFEPATH"] = "1"  # the current folder may have an app/ or core/ of its own
    prepare_cache(settings.data_dir)


def threads_for_a_job(settings: Settings) -> int:
    cores = cpu_budget(use_cgroup_quota=True).count
    return settings.threads or min(_MOST_THREADS, max(1, cores // settings.concurrency))
