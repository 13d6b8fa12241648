"""Results as the docs show them."""

from collections.abc import Iterable, Sequence
from itertools import chain


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """The first column is aligned left and the others right."""
    for cells in chain([header, ["---"] + ["--:"] * (len(header) - 1)], rows):
        print("| " + " | ".join(map(str, cells)) + " |")
    print()
