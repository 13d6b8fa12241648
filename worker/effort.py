"""A guess, from its size alone, at whether a job will take seconds or longer."""

import math

from softmargin.tables.table import Table
from softmargin.training.request import TrainRequest

# The defaults get through about this many cells in some seconds.
_SHORT_CELLS = 500_000
_USUAL_ROUNDS = 200
_USUAL_FOLDS = 5


def is_short(table: Table, request: TrainRequest) -> bool:
    """A wrong guess changes only which process may take the job."""
    grid = {name: given if isinstance(given, list) else [given] for name, given in request.params.items()}
    candidates = math.prod(map(len, grid.values()))
    rounds = max(grid.get("rounds", [_USUAL_ROUNDS]))
    fits = 1 + (_USUAL_FOLDS if request.folds is None else request.folds)
    effort = candidates * rounds / _USUAL_ROUNDS * fits / (1 + _USUAL_FOLDS)
    return table.rows * len(table.columns) * effort <= _SHORT_CELLS
