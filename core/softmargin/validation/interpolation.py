"""Finds rows that were made on the line between two others, as SMOTE makes them.

Such lines join a whole class, so its rows cannot be grouped. Instead only the originals validate, and a
made row trains only beside both ends of its line.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from softmargin.arrays import Ints, Matrix
from softmargin.search.folds import Fold
from softmargin.threads import row_blocks
from softmargin.validation.points import join, neighbours_of_some, rows_by_class, usual_shares

_NEIGHBOURS = 28
_FEWEST_COLUMNS = 3
_COMMON, _RARE = 0.25, 0.05  # shares of a class's rows


class Interpolation(NamedTuple):
    rows: Ints  # that were made
    lines: Ints  # the number of the line that each lies on
    ends: Ints  # (2, count): a line's number, and an original row at its end

    def apply(self, folds: list[Fold]) -> list[Fold]:
        """From folds of the originals. One more gives the made rows votes, which validate nothing."""
        widened = []
        for fold in folds:
            broken = self.ends[0, ~np.isin(self.ends[1], fold.training)]
            made = self.rows[~np.isin(self.lines, broken)]
            widened.append(fold._replace(training=np.union1d(fold.training, made)))
        every_row = np.union1d(np.union1d(folds[0].training, folds[0].held_out), self.rows)
        return [*widened, Fold(every_row, self.rows, validates=False)]


def find_interpolation(points: Matrix, labels: Ints, rows: Ints) -> Interpolation | None:
    """Among these rows, which are distinct."""
    is_fine = [len(np.unique(column)) > 20 for column in points[rows[:: len(rows) // 500 + 1]].T]
    if sum(is_fine) < _FEWEST_COLUMNS:
        return None
    points, classes = points[:, is_fine], rows_by_class(labels, rows)
    shares = [_share_on_lines(points[own]) for own in classes]
    found = []
    for own, share, usual in zip(classes, shares, usual_shares(classes, shares), strict=True):
        if share < _COMMON or usual > _RARE:
            continue
        # Beside a busy end, the far end is no neighbour until most made rows are out of the way.
        found.append(own[_all_on_lines(points[own])])
        rest = np.setdiff1d(own, found[-1][0])
        found.append(rest[_all_on_lines(points[rest])])
    if not found:
        return None
    made, *sides = np.hstack(found)
    links = np.array([np.tile(made, 2), np.concatenate(sides)])
    is_inner = np.isin(links[1], made)
    lines, made = join(np.arange(len(points)), links[:, is_inner]), np.sort(made)
    return Interpolation(made, lines[made], np.array([lines[links[0, ~is_inner]], links[1, ~is_inner]]))


def _share_on_lines(points: Matrix) -> float:
    some = neighbours_of_some(points, _NEIGHBOURS)
    return _on_lines(points, some.rows, some.neighbours).shape[1] / len(some.rows)


def _all_on_lines(points: Matrix) -> Ints:
    tree, rows = KDTree(points), np.arange(len(points))
    found = [
        _on_lines(points, rows[block], tree.query(points[block], min(2 * _NEIGHBOURS, len(rows)), eps=0.3)[1])
        for block in row_blocks(len(points), 1000)
    ]
    return np.hstack(found)


def _on_lines(points: Matrix, rows: Ints, neighbours: Ints) -> Ints:
    """(3, count): each row that lies straight between two of its neighbours, and the farthest such two."""
    directions = points[neighbours] - points[rows, None]
    directions /= np.linalg.norm(directions, axis=2, keepdims=True) + np.float32(1e-20)
    # Rows that differ in only one or two columns line up by chance.
    directions *= np.count_nonzero(directions, axis=2, keepdims=True) >= _FEWEST_COLUMNS
    # Rounding bends a line. The more columns, the wider a bend can be and still not arise by chance.
    bend = np.clip(1e-6 ** (1 / (points.shape[1] - 1)), 0.015, 0.1)
    is_straight = directions @ directions.transpose(0, 2, 1) < -np.cos(bend)
    found = np.flatnonzero(is_straight.any(axis=(1, 2)))
    count = neighbours.shape[1]
    last = count * count - 1 - is_straight[found].reshape(-1, count * count)[:, ::-1].argmax(axis=1)
    return np.array([rows[found], neighbours[found, last // count], neighbours[found, last % count]])
