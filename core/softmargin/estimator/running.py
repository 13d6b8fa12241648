"""Work inside the user's process: its threads, its progress, and Ctrl-C."""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import TypeVar

import joblib
import numpy as np

from softmargin.blas import one_blas_thread
from softmargin.errors import InvalidInputError
from softmargin.kernel_cache import compile_once
from softmargin.progress import ProgressDisplay
from softmargin.search.schedule import Progress
from softmargin.threads import MOST_THREADS

Result = TypeVar("Result")


def count_threads(n_jobs: int | None) -> int:
    if n_jobs is None:
        # joblib sets this variable in its processes, so that those of a parallel search share the cores.
        allowed = os.environ.get("OMP_NUM_THREADS", "")
        return min(MOST_THREADS, max(1, int(allowed)) if allowed.isdecimal() else joblib.cpu_count())
    if not isinstance(n_jobs, int | np.integer) or n_jobs == 0:
        raise InvalidInputError(f"n_jobs is {n_jobs!r}. Give a number of threads, or -1 for every core.")
    return int(n_jobs) if n_jobs > 0 else max(1, joblib.cpu_count() + 1 + int(n_jobs))


@contextmanager
def compiled(warm_up: Callable[[], None], verbose: bool | None) -> Iterator[ProgressDisplay]:
    """Compiles what `warm_up` reaches, if need be, and yields the display for the work that follows."""
    with ProgressDisplay("softmargin", verbose) as display, one_blas_thread():
        display.show(None, "compiling the numerical code, which only the first use has to do")
        compile_once(warm_up)
        yield display


def interruptibly(work: Callable[[Progress], Result], display: ProgressDisplay) -> Result:
    """Only the main thread hears Ctrl-C. So it just waits, and the others stop at their next report."""
    interrupted = threading.Event()

    def report(share: float, stage: str) -> None:
        if interrupted.is_set():
            raise CancelledError
        display.show(share, stage)

    with ThreadPoolExecutor(1) as pool:
        try:
            future = pool.submit(work, report)
            while wait([future], timeout=0.05).not_done:  # an endless wait can miss a signal
                continue
            return future.result()
        finally:
            interrupted.set()
