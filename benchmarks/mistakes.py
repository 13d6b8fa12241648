"""`auto`, through HTTP with default settings, against cleanlab on mistakes of the kinds that people make."""

import argparse
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import scale
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

from benchmarks.labelled import Split, load, split
from benchmarks.noise import OTHERS, OURS, Contest, means, show
from benchmarks.noise_peers import CLEANLAB
from tests.support.serving import running_service

SIX = ["spambase", "phoneme", "vehicle", "pendigits", "telco_churn", "credit_approval"]
KINDS = ["clean", "confusion", "labeller", "rule"]


class Mistakes:
    """Spoils the labels of a clean split. `points` are its training rows as standardised numbers."""

    def __init__(self, clean: Split, points: np.ndarray, seed: int) -> None:
        self._split, self._points, self._true = clean, points, clean.given
        self._random = np.random.RandomState(seed + 77)
        self._luck = self._random.random_sample(len(points))

    def clean(self) -> Split:
        return self._split

    def confusion(self) -> Split:
        """Half of the classes lose 30% of their rows to the class whose mean is nearest."""
        centres = pd.DataFrame(self._points).groupby(self._true).mean()
        twins = NearestNeighbors(n_neighbors=1).fit(centres).kneighbors(return_distance=False)[:, 0]
        losers = self._random.permutation(self._split.classes)[: self._split.classes // 2]
        return self._given(twins[self._true], np.isin(self._true, losers) & (self._luck < 0.3))

    def labeller(self) -> Split:
        """Of five labellers, one gets half of the rows wrong, and the others 6%."""
        rows, classes = len(self._true), self._split.classes
        labellers = self._random.randint(0, 5, rows)
        others = (self._true + self._random.randint(1, classes, rows)) % classes
        rates = np.array([0.5, 0.06, 0.06, 0.06, 0.06])
        return replace(self._given(others, self._luck < rates[labellers]), labellers=labellers)

    def rule(self) -> Split:
        """A tree with a leaf for each class, which sees a quarter of the columns, labels 40% of the rows."""
        width = self._points.shape[1]
        seen = self._points[:, self._random.permutation(width)[: max(2, width // 4)]]
        tree = DecisionTreeClassifier(max_leaf_nodes=self._split.classes, random_state=0)
        return self._given(tree.fit(seen, self._true).predict(seen), self._luck < 0.4)

    def _given(self, labels: np.ndarray, where: np.ndarray) -> Split:
        given = np.where(where, labels, self._true)
        return replace(self._split, given=given, flipped=given != self._true)


def splits(contest: Contest, sizes: dict[str, int], kinds: list[str]):
    for name, size in sizes.items():
        table, labels = load(contest.folder, name)
        points = scale(SimpleImputer(strategy="median").fit_transform(pd.get_dummies(table, dtype=float)))
        for seed in contest.seeds:
            clean = split(table, labels, seed, 0.0, size=size)
            training = points[table.index.get_indexer(clean.train.index)]
            for kind in kinds:
                yield kind, name, getattr(Mistakes(clean, training, seed), kind)()


def report(results: pd.DataFrame) -> None:
    show("Test error, %", means(results, "error"))
    show("Average precision of the suspects", means(results, "ap"), 3)
    show("Points between the estimate and the true share", means(results, "off"))
    ours = results.xs(OURS, level="method")
    titles = {"holds": "Range holds, %", "width": "Its width", "named": "Worst labeller first, %"}
    by_kind = ours.filter(titles).groupby("case", sort=False).mean()
    by_kind.loc["all"] = by_kind.mean()
    show("Our range, and labellers", by_kind.rename(columns=titles), 1)
    show("Ours by table", ours.filter(["error", "ap", "flipped", "estimated", "holds", "width"]), 3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds real/ and paper/")
    parser.add_argument("--others", action="store_true", help="sixteen other tables in place of the six")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--no-peers", action="store_true")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    sizes = OTHERS if arguments.others else dict.fromkeys(SIX, 2000)
    with threadpool_limits(1), running_service({"SOFTMARGIN_THREADS": "1"}) as service:
        contest = Contest(service, arguments.data, range(arguments.seeds), not arguments.no_peers)
        report(contest.run(splits(contest, sizes, arguments.kinds), [CLEANLAB]))


if __name__ == "__main__":
    main()
