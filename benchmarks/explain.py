"""Explanations beside LightGBM's `pred_contrib`, for ensembles of the same size.

Both sides fit the same generated table with as many trees of the same depth, and explain on one thread.
Times are CPU time, the least of several turns.
"""

import argparse
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier

import softmargin
from benchmarks.library import seconds
from benchmarks.markdown import print_table
from benchmarks.training import C, generate

TRAINING_ROWS, COLUMNS, TREES, BATCH_ROWS = 10_000, 20, 100, 300


def compare_trees() -> None:
    features, labels = generate(TRAINING_ROWS, COLUMNS, 0)
    rows, results = generate(BATCH_ROWS, COLUMNS, 1)[0], []
    for depth in (3, 6, 12):
        params = {"rounds": TREES, "depth": depth, "c": C}
        ours = softmargin.Classifier(
            algorithm="adaboost_reg", params=params, folds=0, n_jobs=1, verbose=False
        )
        trees = ours.fit(features, labels).model_.scorer.members[0].hypotheses
        leaves = round(len(trees.values) / len(trees))
        peer = LGBMClassifier(
            n_estimators=len(trees),
            max_depth=depth,
            num_leaves=leaves,
            min_child_samples=1,
            n_jobs=1,
            verbose=-1,
        )
        booster = peer.fit(features, labels).booster_
        their_leaves = np.mean([tree["num_leaves"] for tree in booster.dump_model()["tree_info"]])
        for count, calls in ((1, 30), (BATCH_ROWS, 1)):
            own = seconds(partial(ours.explain, rows[:count]), calls)
            theirs = seconds(partial(booster.predict, rows[:count], pred_contrib=True, num_threads=1), calls)
            times = f"{1000 * own:.3g}", f"{1000 * theirs:.3g}", f"{theirs / own:.1f}×"
            results.append([depth, f"{leaves}, {their_leaves:.0f}", count, *times])
    print_table(["Depth", "Leaves a tree", "Rows", "softmargin, ms", "LightGBM, ms", "Speed"], results)


def time_default_model(folder: Path) -> None:
    table = pd.read_csv(folder / "real" / "telco_churn.csv", na_values=" ")
    labels = table.pop("Churn")
    model = softmargin.Classifier(n_jobs=1, verbose=False).fit(table, labels)
    members = ", ".join(member.learner for member in model.summary_.members)
    took = seconds(partial(model.explain, table[:1]), 30)
    print(f"One row of a default telco_churn model ({members}): {1000 * took:.2f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_folder", type=Path, nargs="?", help="adds a default model of a real table")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    compare_trees()
    if options.data_folder:
        time_default_model(options.data_folder)


if __name__ == "__main__":
    main()
