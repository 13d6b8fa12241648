import threading
import weakref

import numpy as np
import pytest

from softmargin.threads import Threads, row_blocks


def test_nested_maps_keep_their_order_and_do_not_deadlock():
    threads = Threads(3)
    products = threads.map(lambda a: threads.map(lambda b: a * b, range(5)), range(7))
    assert products == [[a * b for b in range(5)] for a in range(7)]


def test_an_error_on_any_thread_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        Threads(2).map(lambda number: 1 / (number - 30), range(50))


@pytest.mark.parametrize(("rows", "sizes"), [(0, [0]), (4, [4]), (5, [2, 3]), (10, [3, 3, 4])])
def test_blocks_are_even_and_cover_the_rows(rows, sizes):
    assert [len(range(rows)[block]) for block in row_blocks(rows, 4)] == sizes


def test_a_busy_pool_keeps_nothing_of_the_work_that_was_done_without_it():
    threads, together = Threads(2), threading.Barrier(2)

    def is_freed(_):
        together.wait(10)
        large = np.zeros(10)
        alive = weakref.ref(large)
        threads.map(large.__getitem__, [slice(5), slice(5, None)])
        del large
        freed = alive() is None
        together.wait(10)
        return freed

    assert threads.map(is_freed, range(2)) == [True, True]
