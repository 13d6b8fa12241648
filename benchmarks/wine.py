"""The Wine experiment of Wang, Wu, Zheng and Wang, on AdaBoost with SVM base classifiers (2006).

Raw features, the first class against the rest, `svm_c` 1000 and 10 rounds. The 79 test rows never overlap the
training rows, which leaves at most 99 of those. Each figure is a mean over the splits, over draws of 1/2, 1/4
and 1/8 of the rows where a method draws, and over σ = 2, 6 and 12 where it is fixed.
"""

import argparse
from itertools import product

import numpy as np
from sklearn.datasets import load_wine

from benchmarks.markdown import print_table
from softmargin.arrays import Floats
from softmargin.learners.gaussian.svm import SvmLearner
from tests.support.direct import Rows, fit_ensemble

TEST_ROWS = 79
FIXED = (2.0, 6.0, 12.0)
FRACTIONS = (1 / 2, 1 / 4, 1 / 8)
# Rounds, widths and shares of the rows.
METHODS = {
    "Single SVM": (1, FIXED, [None]),
    "AdaBoost, fixed σ": (10, FIXED, FRACTIONS),
    "AdaBoost, variable σ (`mean_variance`)": (10, ["mean_variance"], FRACTIONS),
    "AdaBoost, our default (`total_variance`)": (10, ["total_variance"], FRACTIONS),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="5 splits in place of 50")
    splits = 5 if parser.parse_args().quick else 50
    features, classes = load_wine(return_X_y=True)
    wine = Rows.of(features, classes == 0)
    table = []
    for size, method in product((50, 75, 99), METHODS):
        scores = np.array([score_split(wine, size, method, split) for split in range(splits)])
        accuracy, first, rest = scores.mean(axis=0)
        deviation = scores[:, 0].std(ddof=1)
        table.append([method, size, f"{accuracy:.1f} ± {deviation:.1f}", f"{first:.1f}", f"{rest:.1f}"])
    print(f"In %, over {splits} splits.\n")
    print_table(["Method", "Training rows", "Accuracy", "Recall, first class", "Recall, the rest"], table)


def score_split(wine: Rows, size: int, method: str, split: int) -> Floats:
    order = np.random.default_rng(split).permutation(len(wine))
    test, training = wine[order[:TEST_ROWS]], wine[order[TEST_ROWS : TEST_ROWS + size]]
    rounds, sigmas, fractions = METHODS[method]
    is_first, scores = test.signs > 0, []
    for sigma, fraction in product(sigmas, fractions):
        learner = SvmLearner(
            training.sample, svm_c=1000, sigma=sigma, sample_fraction=fraction, scale=False, output="sign"
        )
        is_right = (fit_ensemble(learner, training, rounds, [split, 1]).votes(test.matrix) > 0) == is_first
        scores.append([is_right.mean(), is_right[is_first].mean(), is_right[~is_first].mean()])
    return 100 * np.mean(scores, axis=0)


if __name__ == "__main__":
    main()
