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
