"""What a process must settle before NumPy and numba are imported, and how much of the machine a job takes."""

import os
import warnings
from importlib import import_module
from importlib.metadata import version

from celery.utils.sysinfo import cpu_budget

from softmargin.blas import pin_process
from softmargin.errors import SoftmarginError
from softmargin.kernel_cache import has_own_place
from softmargin.threads import MOST_THREADS
from worker.settings import Settings


def prepare_environment(settings: Settings) -> None:
    """Sets the variables that this process and its children read when they import the numerical libraries."""
    pin_process()
    os.environ["PYTHONSAFEPATH"] = "1"  # the current folder may have an app/ or core/ of its own
    if not has_own_place():
        os.environ["NUMBA_CACHE_DIR"] = str(settings.data_dir.resolve() / "kernels")
    _check_processor()


def _check_processor() -> None:
    """On a processor that its build does not suit, polars only warns, and then crashes."""
    with warnings.catch_warnings():
        warnings.filterwarnings("error", category=RuntimeWarning, module="polars")
        try:
            import_module("polars")
        except RuntimeWarning as warning:
            raise SoftmarginError(
                "This processor lacks instructions, such as AVX2, that the usual build of polars needs: "
                f"run pip install 'polars[rtcompat]=={version('polars')}' in softmargin's environment."
            ) from warning


def threads_for_a_job(settings: Settings) -> int:
    cores = cpu_budget(use_cgroup_quota=True).count
    return settings.threads or min(MOST_THREADS, max(1, cores // settings.concurrency))
