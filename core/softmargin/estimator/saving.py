"""The model file, which is the same as the service's exports and imports."""

import os
from pathlib import Path
from typing import Self

from softmargin.estimator.fitted import FittedState
from softmargin.estimator.running import compiled
from softmargin.model.file import dump_model, load_model
from softmargin.model.summary import Summary
from softmargin.tables.names import numbered_name
from softmargin.warm_up import warm_scoring


class Saving(FittedState):
    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the file that `softmargin.load` and `POST /models/import` take. It holds no pickle."""
        Path(path).write_bytes(dump_model(self.model_))

    @classmethod
    def _from_file(cls, content: bytes) -> Self:
        model = load_model(content)
        summary = model.summary
        loaded = cls().set_params(algorithm=summary.algorithm, seed=summary.seed)
        if summary.algorithm != "auto":
            loaded.set_params(learner=summary.learner, params=dict(summary.params), folds=summary.folds)
        numbered = _array_columns(summary)
        names = model.encoder.names
        with compiled(warm_scoring, loaded.verbose):
            loaded._adopt(model, numbered or names, None if numbered else names)
        return loaded


def _array_columns(summary: Summary) -> list[str] | None:
    """If the model was fitted on an array, all its columns, so that those left out keep their places."""
    features = {feature.name for feature in summary.features}
    known = features | {column.name for column in summary.ignored}
    numbered = [name for name in map(numbered_name, range(len(known) + 1)) if name in known]
    return numbered if features <= set(numbered) else None
