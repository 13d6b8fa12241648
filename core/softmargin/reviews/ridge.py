"""Kernel ridge regression, with what it would say of each of its own rows had it not seen that row."""

from typing import NamedTuple

import numpy as np

from softmargin.arrays import Floats, Floats32

_RIDGE = 0.3


class Ridge(NamedTuple):
    heights: Floats32  # a row's kernel values times these are its prediction
    left_out: Floats


def fit_ridge(kernel: Floats32, targets: Floats) -> Ridge:
    inverse = np.linalg.inv(kernel + _RIDGE * np.eye(len(kernel)))
    heights = inverse @ targets
    return Ridge(heights.astype(np.float32), targets - heights / np.diag(inverse)[:, None])
