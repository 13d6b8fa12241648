"""Keeps BLAS to one thread. We run fits side by side, and more threads would also change how sums round."""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from importlib import import_module

from threadpoolctl import ThreadpoolController


def pin_process() -> None:
    """For a process of our own, and its children. Call it before NumPy is imported."""
    for library in ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM"):
        os.environ[f"{library}_THREADS"] = "1"


class _SharedLimit:
    """The setting belongs to the process, so the first thread in sets it and the last one out restores it."""

    def __init__(self) -> None:
        self._lock, self._users, self._restore = threading.Lock(), 0, ExitStack()

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if not self._users:
                for library in _libraries().lib_controllers:
                    if (threads := library.get_num_threads()) != 1:
                        library.set_num_threads(1)
                        self._restore.callback(library.set_num_threads, threads)
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._restore.close()


@cache
def _libraries() -> ThreadpoolController:
    import_module("scipy.linalg")  # SciPy brings a BLAS of its own, which is found only once it is loaded
    return ThreadpoolController().select(user_api="blas")


# A context for work inside someone else's process, which it leaves as it found it.
one_blas_thread = _SharedLimit()
