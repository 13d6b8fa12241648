"""The points at which a distribution of votes or margins is given: round steps on both sides of zero."""

import numpy as np

from softmargin.arrays import Floats

REACHES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0)
STEPS_A_SIDE = 100
STEPS = 2 * STEPS_A_SIDE


def reach_of(votes: Floats) -> float:
    """The smallest that holds them all, so that the steps are fine enough for a soft vote."""
    return REACHES[np.searchsorted(REACHES, np.abs(votes).max())]


def grid_within(reach: float) -> Floats:
    return np.linspace(-reach, reach, STEPS + 1).round(6) + 0.0  # adding zero clears a minus zero
