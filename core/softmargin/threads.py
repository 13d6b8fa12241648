"""Runs kernels side by side. Work is cut up by its size alone, so the thread count changes no result."""

import math
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import pairwise
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# With fewer rows, a pass over them takes less time than waking a thread.
ROWS_FOR_A_THREAD = 131_072

# Past this, a job gains little speed, and the fits that run at once take much memory.
MOST_THREADS = 8


class Threads:
    def __init__(self, count: int = 1) -> None:
        self.count = count
        self._pool = ThreadPoolExecutor(count - 1) if count > 1 else None

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """The results in order. The caller works too, so calls can nest without deadlock."""
        # A cancelled turn stays in a busy pool's queue, with all that `drain` refers to. So `drain` refers
        # only to containers that end up empty, and not to `function`, which may hold large arrays.
        waiting = deque((position, function, item) for position, item in enumerate(items))
        if self._pool is None or len(waiting) < 2:
            return [function(item) for _, _, item in waiting]
        results: dict[int, Result] = {}

        def drain() -> None:
            while True:
                try:
                    position, call, item = waiting.popleft()
                except IndexError:
                    return
                try:
                    results[position] = call(item)
                except BaseException:
                    waiting.clear()
                    raise

        drains = [self._pool.submit(drain) for _ in range(min(self.count, len(waiting)) - 1)]
        try:
            drain()
        finally:
            started = [future for future in drains if not future.cancel()]
            wait(started)
        for future in started:
            future.result()
        return [results.pop(position) for position in range(len(results))]


ONE_THREAD = Threads()


def row_blocks(rows: int, most: int = ROWS_FOR_A_THREAD) -> list[slice]:
    """Even slices that cover the rows, none longer than `most`."""
    count = max(1, math.ceil(rows / most))
    return [slice(*ends) for ends in pairwise(rows * block // count for block in range(count + 1))]
