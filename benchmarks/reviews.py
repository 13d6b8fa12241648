"""Real wrong labels before and after a review of a tenth of the rows, through HTTP, against cleanlab.

A simulated reviewer, who knows the true labels, answers whatever is offered in four sittings.
"""

import argparse
import sys
import time
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from cleanlab.filter import find_label_issues
from cleanlab.rank import get_label_quality_scores
from sklearn.base import clone
from sklearn.metrics import average_precision_score
from sklearn.model_selection import cross_val_predict
from threadpoolctl import threadpool_limits

import softmargin
from benchmarks import mistakes
from benchmarks.markdown import print_table
from benchmarks.noise import Contest
from benchmarks.noise_peers import FOLDS
from benchmarks.text_peer import filled, fit_tfidf
from tests.support.serving import Service, running_service

REAL = ["ag_news_crowd", "hausa_news", "leaves_oak", "music_genre", "trec_rules", "youtube_rules"]
SITTINGS = 4

Figures = dict[str, float]


@dataclass(frozen=True)
class Case:
    name: str
    train: pd.DataFrame
    given: np.ndarray
    truth: np.ndarray
    test: pd.DataFrame
    test_truth: np.ndarray

    @property
    def sitting(self) -> int:
        return max(len(self.given) // 10, 100) // SITTINGS

    def error(self, labels: np.ndarray) -> float:
        return 100 * float(np.mean(labels != self.test_truth))

    def mended(self, rows: Iterable[int]) -> np.ndarray:
        return np.where(np.isin(np.arange(len(self.given)), list(rows)), self.truth, self.given)

    def before_review(self, suspicion: np.ndarray, estimate: float) -> Figures:
        wrong = self.given != self.truth
        precision = average_precision_score(wrong, suspicion) if wrong.any() else np.nan
        return {"Wrong": 100 * wrong.mean(), "Estimate": 100 * estimate, "AP": precision}


def ours(client: softmargin.Client, case: Case) -> Figures:
    def train(labels: np.ndarray, name: str) -> str:
        return client.train(case.train.assign(label=labels), name=name, target="label").model

    def error(model: str) -> float:
        return case.error(np.asarray(client.predict(model, case.test).labels))

    model = train(case.given, case.name)
    found = client.suspects(model, limit=len(case.given))
    figures = case.before_review(-np.argsort([row.row for row in found.suspects]), found.estimated_noise)
    reviewed: list[int] = []
    for _ in range(SITTINGS):
        rows = [row.row for row in client.next_reviews(model, case.sitting).rows]
        totals = client.review(model, dict(zip(rows, case.truth[rows], strict=True)))
        reviewed += rows
    mended = case.mended(reviewed)
    left, (low, high) = np.mean(mended != case.truth), totals.noise_range
    return figures | {
        "Error": error(model),
        "Error, written in": error(train(mended, f"{case.name}-written")),
        "Error, retrained": error(client.retrain(model).model),
        "Still wrong": 100 * left,
        "Points off": 100 * abs(totals.estimated_noise - left),
        "Range's width": 100 * (high - low),
        "Range holds": float(low <= left <= high),
    }


def peer(case: Case) -> Figures:
    """TF-IDF and logistic regression. The reviewer gets the rows that cleanlab ranks first."""
    train, test = (filled(rows.drop(columns="labeller", errors="ignore")) for rows in (case.train, case.test))
    pipeline = fit_tfidf(train, case.given)
    train, test = pipeline[0].transform(train), pipeline[0].transform(test)

    def error(labels: np.ndarray, kept: np.ndarray | slice = slice(None)) -> float:
        return case.error(clone(pipeline[-1]).fit(train[kept], labels[kept]).predict(test))

    unseen = cross_val_predict(pipeline[-1], train, case.given, cv=FOLDS, method="predict_proba")
    is_flagged = find_label_issues(case.given, unseen, n_jobs=1)
    suspicion = -get_label_quality_scores(case.given, unseen)
    reviewed = np.argsort(-suspicion)[: SITTINGS * case.sitting]
    mended = case.mended(reviewed)
    figures = case.before_review(suspicion, is_flagged.mean())
    figures |= {"Error": error(case.given), "Error, flagged dropped": error(case.given, ~is_flagged)}
    is_flagged[reviewed] = False
    return figures | {"Error, written in": error(mended), "And the rest dropped": error(mended, ~is_flagged)}


def real_cases(folder: Path, names: list[str]) -> Iterator[Case]:
    for name in names:
        table = pd.read_csv(folder / "noisy" / f"{name}.csv.gz")
        classes = sorted(table.truth.unique())
        given, truth = (pd.Categorical(table.pop(column), classes).codes for column in ("label", "truth"))
        train = (table.pop("split") == "train").to_numpy()
        yield Case(name, table[train], given[train], truth[train], table[~train], truth[~train])


def injected_cases(service: Service, folder: Path, names: list[str]) -> Iterator[Case]:
    contest, sizes = Contest(service, folder, range(1), False), dict.fromkeys(names, 2000)
    clean = {name: one.given for _, name, one in mistakes.splits(contest, sizes, ["clean"])}
    for kind, name, one in mistakes.splits(contest, sizes, mistakes.KINDS):
        train = one.train if one.labellers is None else one.train.assign(labeller=one.labellers)
        yield Case(f"{kind}.{name}", train, one.given, clean[name], one.test, one.truth)


def speed(client: softmargin.Client, service: Service, sizes: list[int]) -> None:
    """The slowest of four sittings of 125 rows, on 20 numbers with a tenth of the labels flipped."""
    lines = []
    for size in sizes:
        random = np.random.default_rng(0)
        table = pd.DataFrame(random.normal(size=(size, 20)).round(3)).add_prefix("x")
        truth = (table.x0 + table.x1 * table.x2 > 0).to_numpy()
        table["label"] = truth ^ (random.random(size) < 0.1)
        quick = {"algorithm": "adaboost_reg", "folds": 2, "params": {"c": 0.1, "rounds": 20}}
        model = client.train(table, name=f"speed-{size}", target="label", **quick).model
        clocks = []
        for _ in range(SITTINGS):
            clocks.append((time.perf_counter(), service.cpu_seconds()))
            rows = [row.row for row in client.next_reviews(model, 125).rows]
            clocks.append((time.perf_counter(), service.cpu_seconds()))
            client.review(model, dict(zip(rows, truth[rows], strict=True)))
        clocks.append((time.perf_counter(), service.cpu_seconds()))
        slowest = np.diff(clocks, axis=0).reshape(SITTINGS, 4).max(axis=0)
        lines.append([f"{size:,}", *(f"{seconds:.2f}" for seconds in slowest)])
    print_table(["Rows", "Queue, s", "Its CPU", "Answer, s", "Its CPU"], lines)


def show(title: str, results: pd.DataFrame) -> None:
    print(f"{title}\n")
    results.loc["**Mean**"] = results.mean()
    digits = [3 if column == "AP" else 2 if column == "Range holds" else 1 for column in results]
    rows = [
        [name, *(f"{x:.{n}f}" for x, n in zip(row, digits, strict=True))] for name, row in results.iterrows()
    ]
    print_table(["", *results.columns], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds noisy/ and real/")
    parser.add_argument("--parts", nargs="+", choices=["real", "injected", "speed"], default=["real"])
    parser.add_argument("--tables", nargs="+", help="only these")
    parser.add_argument("--rows", nargs="+", type=int, default=[5000, 1_000_000], help="for `speed`")
    parser.add_argument("--no-peers", action="store_true")
    asked = parser.parse_args()
    warnings.simplefilter("ignore")
    with (
        threadpool_limits(1),
        running_service({"SOFTMARGIN_THREADS": "1"}) as service,
        softmargin.Client(service.url, verbose=False) as client,
    ):

        def run(cases: Iterable[Case]) -> pd.DataFrame:
            results = {}
            for case in cases:
                print(case.name, file=sys.stderr)
                results[case.name] = ours(client, case)
            return pd.DataFrame(results).T

        if "real" in asked.parts:
            cases = list(real_cases(asked.data, asked.tables or REAL))
            show("softmargin", run(cases))
            if not asked.no_peers:
                show("TF-IDF and cleanlab", pd.DataFrame({case.name: peer(case) for case in cases}).T)
        if "injected" in asked.parts:
            results = run(injected_cases(service, asked.data, asked.tables or mistakes.SIX))
            show("Injected mistakes, by kind", results.groupby(lambda name: name.split(".")[0]).mean())
            show("Injected mistakes, by table", results)
        if "speed" in asked.parts:
            speed(client, service, asked.rows)


if __name__ == "__main__":
    main()
