"""Rows as points in a space of few dimensions, for telling which rows are alike."""

import numpy as np
from scipy import sparse

from softmargin.arrays import Matrix
from softmargin.encoded import Encoded, SparseBlock

_MOST_COLUMNS = 48
_COLUMNS_FOR_A_TEXT = 16
_ROWS_FOR_SCALES = 5000


def spread_out(count: int, most: int) -> slice:
    """At most `most` evenly spaced places among `count`."""
    return slice(None, None, max(-(-count // most), 1))


def points_of(rows: Encoded) -> Matrix:
    """Some of the dense columns, and random projections of the sparse blocks, all standardised."""
    dense = rows.dense[:, spread_out(rows.dense.shape[1], _MOST_COLUMNS)]
    points = np.hstack([dense, *(project(block, _COLUMNS_FOR_A_TEXT) for block in rows.sparse)])
    known = np.ma.masked_invalid(points[spread_out(len(points), _ROWS_FOR_SCALES)].astype(np.float64))
    means, spreads = known.mean(axis=0).filled(0), known.std(axis=0).filled(0)
    with np.errstate(over="ignore"):
        points -= means.astype(np.float32)
        points /= np.where(spreads > 1e-30, spreads, np.inf).astype(np.float32)
    return np.clip(np.nan_to_num(points, copy=False), -10, 10, out=points)


def project(block: SparseBlock, columns: int) -> Matrix:
    """A random projection, which keeps the distances between rows about as they are."""
    width = int(block.indices.max(initial=0)) + 1
    directions = np.random.default_rng(0).standard_normal((width, columns), np.float32)
    return sparse.csr_array((block.values, block.indices, block.starts), (len(block), width)) @ directions
