"""`Classifier.predict_proba` beside LightGBM's scikit-learn interface, on one row and on 100,000.

Both sides fit the same generated table, and score on one thread. "Trees" gives both 200 trees of depth 6;
"Defaults" gives neither any setting. Times are CPU time, the least of several turns.
"""

import time
import timeit
import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier

import softmargin
from benchmarks.markdown import print_table
from benchmarks.training import ROUNDS, C, generate

TRAINING_ROWS, BATCH_ROWS, COLUMNS, DEPTH, TURNS = 5000, 100_000, 20, 6, 3


def as_frame(features: np.ndarray) -> pd.DataFrame:
    """Every fourth column becomes one of seven categories."""
    frame = pd.DataFrame(features).add_prefix("x")
    edges = [-np.inf, -1.2, -0.6, -0.2, 0.2, 0.6, 1.2, np.inf]
    return frame.assign(
        **{name: pd.cut(frame[name], edges, labels=list("abcdefg")) for name in frame.columns[::4]}
    )


def pairs() -> dict[str, tuple[softmargin.Classifier, LGBMClassifier]]:
    ours, theirs = (
        partial(softmargin.Classifier, n_jobs=1, verbose=False),
        partial(LGBMClassifier, n_jobs=1, verbose=-1),
    )
    return {
        "Trees": (
            ours(algorithm="adaboost_reg", params={"rounds": ROUNDS, "depth": DEPTH, "c": C}, folds=2),
            theirs(n_estimators=ROUNDS, max_depth=DEPTH, num_leaves=2**DEPTH),
        ),
        "Defaults": (ours(), theirs()),
    }


def seconds(call: Callable[[], object], calls: int) -> float:
    return min(timeit.repeat(call, timer=time.process_time, number=calls, repeat=TURNS)) / calls


def main() -> None:
    warnings.simplefilter("ignore")
    features, labels = generate(TRAINING_ROWS, COLUMNS, 0)
    batch, truth = generate(BATCH_ROWS, COLUMNS, 1)
    results = []
    for form, convert in (("array", np.asarray), ("pandas", as_frame)):
        rows = convert(batch)
        for name, pair in pairs().items():
            errors = [1 - model.fit(convert(features), labels).score(rows, truth) for model in pair]
            for count, calls in ((1, 200), (BATCH_ROWS, 1)):
                ours, theirs = (seconds(partial(model.predict_proba, rows[:count]), calls) for model in pair)
                times = f"{1000 * ours:.3g}", f"{1000 * theirs:.3g}", f"{theirs / ours:.1f}×"
                results.append([f"{name}, {form}", f"{count:,}", *times, "{:.1%}, {:.1%}".format(*errors)])
    print_table(["Model, input", "Rows", "softmargin, ms", "LightGBM, ms", "Speed", "Test errors"], results)


if __name__ == "__main__":
    main()
