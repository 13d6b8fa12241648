"""Large real tables with id-like categories, beside tuned LightGBM and CatBoost, all on one thread.

Our CPU time is the whole service's, from the upload to the stored model.
"""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from catboost import CatBoostClassifier
from lightgbm import LGBMClassifier, early_stopping
from sklearn.compose import make_column_transformer
from sklearn.metrics import log_loss
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import TargetEncoder
from threadpoolctl import threadpool_limits

from benchmarks.load import KEY, SERVER_CORE, Load
from benchmarks.markdown import print_table
from benchmarks.serving import batches, our_load, take_turns
from tests.support.serving import Server, Service, free_port, running_server, running_service

OURS, OURS_AUTO, LIGHTGBM, CATBOOST = "softmargin", "softmargin, split auto", "Tuned LightGBM", "CatBoost"


class Problem(NamedTuple):
    name: str
    train: pd.DataFrame
    labels: np.ndarray
    test: pd.DataFrame
    truth: np.ndarray


class Result(NamedTuple):
    log_loss: float
    error: float
    seconds: float


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_folder", type=Path)
    parser.add_argument("--flip", type=float, default=0, help="the share of training labels to flip")
    parser.add_argument("--serving", action="store_true", help="time one-row predictions, beside CatBoost")
    parser.add_argument(
        "--quick", action="store_true", help="leave out CatBoost, which takes most of the time"
    )
    options = parser.parse_args()
    problems = [load(file, options.flip) for file in sorted((options.data_folder / "large").glob("*.csv.gz"))]
    settings = {"SOFTMARGIN_THREADS": "1", "SOFTMARGIN_API_KEYS": KEY, "POLARS_MAX_THREADS": "1"}
    with running_service(settings, cores=SERVER_CORE if options.serving else None) as service:
        (compare_serving if options.serving else compare_training)(service, problems, options.quick)


def load(file: Path, flip: float) -> Problem:
    table = pd.read_csv(file, keep_default_na=False, na_values=[""], low_memory=False)
    labels, is_train = table.pop("label").factorize(sort=True)[0], (table.pop("split") == "train").to_numpy()
    random, given, classes = np.random.default_rng(0), labels[is_train], labels.max() + 1
    others = (given + random.integers(1, classes, len(given))) % classes
    given = np.where(random.random(len(given)) < flip, others, given)
    return Problem(file.name.split(".")[0], table[is_train], given, table[~is_train], labels[~is_train])


def compare_training(service: Service, problems: list[Problem], quick: bool) -> None:
    rivals: dict[str, Callable[[Problem], Result]] = {
        OURS: partial(ours, service, split="random"),
        OURS_AUTO: partial(ours, service),
        LIGHTGBM: partial(peer, tuned_lightgbm),
    } | ({} if quick else {CATBOOST: partial(peer, catboost)})
    results = np.array([[run(problem) for run in rivals.values()] for problem in problems])
    ratios = results[:, 0, 0] / results[:, 2:, 0].min(axis=1)
    names = [problem.name for problem in problems]
    lines = [
        [name, *(f"{loss:.4f} ({seconds:.1f})" for loss, _, seconds in line), f"{ratio:.3f}"]
        for name, line, ratio in zip(names, results, ratios, strict=True)
    ]
    lines.append(
        ["All: CPU s", *(f"{total:.0f}" for total in results[:, :, 2].sum(axis=0)), f"{ratios.mean():.3f}"]
    )
    print_table(["Log loss (CPU s)", *rivals, "Ours over the best peer's"], lines)
    errors = [*results[:, :, 1], results[:, :, 1].mean(axis=0)]
    print_table(
        ["Error %", *rivals],
        (
            [name, *(f"{error:.2f}" for error in line)]
            for name, line in zip([*names, "Mean"], errors, strict=True)
        ),
    )


def train(service: Service, problem: Problem, **fields: Any) -> dict[str, Any]:
    table = problem.train.assign(label=problem.labels).to_csv(index=False).encode()
    return service.train(table, name=problem.name, target="label", **fields)


def ours(service: Service, problem: Problem, **fields: Any) -> Result:
    before = service.cpu_seconds()
    model = train(service, problem, **fields)
    seconds = service.cpu_seconds() - before
    answer = service.predict(model["model"], problem.test.to_csv(index=False).encode())
    return judge(problem, np.array(answer["probabilities"]), seconds)


def peer(fit: Callable[[pd.DataFrame, np.ndarray], Any], problem: Problem) -> Result:
    began = time.process_time()
    with threadpool_limits(1):
        predict = fit(with_strings(problem.train), problem.labels)
    seconds = time.process_time() - began
    return judge(problem, predict(with_strings(problem.test)), seconds)


def judge(problem: Problem, probabilities: np.ndarray, seconds: float) -> Result:
    error = 100 * np.mean(probabilities.argmax(axis=1) != problem.truth)
    return Result(log_loss(problem.truth, probabilities), error, seconds)


def strings_of(table: pd.DataFrame) -> list[str]:
    return list(table.select_dtypes(exclude="number"))


def with_strings(table: pd.DataFrame) -> pd.DataFrame:
    return table.fillna(dict.fromkeys(strings_of(table), "missing"))


def tuned_lightgbm(table: pd.DataFrame, labels: np.ndarray) -> Callable[[pd.DataFrame], np.ndarray]:
    """Leaves and rounds are chosen on a fifth of the rows, over cross-fitted target encodings."""
    encoder = make_column_transformer((TargetEncoder(), strings_of(table)), remainder="passthrough")
    matrix = encoder.fit_transform(table, labels)
    make = partial(
        LGBMClassifier,
        learning_rate=0.05,
        colsample_bytree=0.5,
        subsample=0.7,
        subsample_freq=1,
        n_jobs=1,
        verbose=-1,
    )
    most, fifth, most_labels, fifth_labels = train_test_split(matrix, labels, test_size=0.2, random_state=0)
    tried = [
        make(num_leaves=leaves, n_estimators=3000).fit(
            most,
            most_labels,
            eval_X=fifth,
            eval_y=fifth_labels,
            callbacks=[early_stopping(50, verbose=False)],
        )
        for leaves in (7, 31, 127)
    ]
    best = min(tried, key=lambda model: min(model.best_score_["valid_0"].values()))
    model = make(num_leaves=best.num_leaves, n_estimators=best.best_iteration_).fit(matrix, labels)
    return lambda rows: model.predict_proba(encoder.transform(rows))


def catboost(table: pd.DataFrame, labels: np.ndarray) -> Callable[[pd.DataFrame], np.ndarray]:
    return fit_catboost(table, labels).predict_proba


def fit_catboost(table: pd.DataFrame, labels: np.ndarray, **settings: Any) -> CatBoostClassifier:
    model = CatBoostClassifier(thread_count=1, verbose=0, allow_writing_files=False, **settings)
    return model.fit(table, labels, cat_features=strings_of(table))


def compare_serving(service: Service, problems: list[Problem], quick: bool) -> None:
    """The peer is fitted to 2,000 rows, which spares minutes and can only make it quicker to score."""
    lines = []
    for problem in problems:
        rows = problem.test.astype(object).where(problem.test.notna(), None).to_dict("records")
        arrays = with_strings(problem.test).fillna(0).to_numpy(object).tolist()
        with catboost_server(
            fit_catboost(with_strings(problem.train[:2000]), problem.labels[:2000])
        ) as server:
            loads = {
                OURS: our_load(service, train(service, problem, split="random"), batches(rows, 1)),
                CATBOOST: Load(server, "/predict", [{"rows": batch} for batch in batches(arrays, 1)]),
            }
            rates = [outcome.per_second for outcome in take_turns(loads, quick).values()]
        lines.append([problem.name, *(f"{rate:,.0f}" for rate in rates), f"{rates[0] / rates[1]:.2f}"])
    print_table(["One row: requests/s", OURS, "FastAPI and CatBoost", "Ratio"], lines)


@contextmanager
def catboost_server(model: CatBoostClassifier) -> Iterator[Server]:
    with tempfile.NamedTemporaryFile(suffix=".cbm") as file:
        model.save_model(file.name)
        port = free_port()
        command = [sys.executable, "-m", "benchmarks.catboost_peer", file.name, str(port)]
        with running_server(command, port, "/openapi.json", os.environ, SERVER_CORE) as server:
            yield server


if __name__ == "__main__":
    main()
