"""The error that a model reports, beside the error that it gets on new entities or at later times."""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from threadpoolctl import threadpool_limits

from benchmarks import labelled
from benchmarks.markdown import print_table
from softmargin.features.preparation import prepare
from softmargin.learners.sample import Sample
from softmargin.limits import ANY_SIZE
from softmargin.tables.reading import ReadOptions, read_file
from softmargin.training.request import TrainRequest
from softmargin.training.trainer import Trainer
from softmargin.validation.splitting import find_split
from softmargin.warm_up import warm_training
from tests.support.serving import Service, running_service

Tables = tuple[pd.DataFrame, pd.DataFrame]  # to train on, and to test on

# Of the tables that have a header and whose last column is not the target.
TARGETS = {
    "titanic": "Survived",
    "penguins": "species",
    "penguins_raw": "Species",
    "german_credit": "default",
    "wdbc": "diagnosis",
    "letter": "letter",
}
FOR_THRESHOLDS = ["telco_churn", "bank_marketing", "spambase", "phoneme"]


def main() -> None:
    parts = {"related": related, "generated": generated, "independent": independent, "thresholds": thresholds}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_folder", type=Path)
    parser.add_argument("--only", choices=parts, nargs="+", default=list(parts))
    parser.add_argument(
        "--quick", action="store_true", help="no random folds beside ours, and no large tables"
    )
    options = parser.parse_args()
    with threadpool_limits(1):
        for part in options.only:
            parts[part](options.data_folder, options.quick)


def related(folder: Path, quick: bool) -> None:
    tables = {}
    for path in sorted((folder / "related").glob("*.csv.gz")):
        table = pd.read_csv(path)
        is_test = table.pop("split") == "test"
        tables[path.name.removesuffix(".csv.gz")] = table[~is_test], table[is_test]
    compare(tables, quick)


def generated(_: Path, quick: bool) -> None:
    tables = {
        "300 customers, shuffled": customers(300, visits=5, shuffle=True),
        "800 customers of 2 rows": customers(800, visits=2, shuffle=False),
        "40 customers of 40 rows": customers(40, visits=40, shuffle=True),
        "Days with spells": days(turn=0, memory=0.97),
        "Days with drift": days(turn=5, memory=0),
    }
    compare(tables, quick)


def compare(tables: dict[str, Tables], quick: bool) -> None:
    """The peer is our own model with random folds, as most tools validate."""
    splits, lines, figures = ["auto"] if quick else ["auto", "random"], [], []
    with running_service() as service:
        for number, (name, (train, test)) in enumerate(tables.items()):
            models = [
                service.train(as_csv(train), name=f"{split}{number}", target="label", split=split)
                for split in splits
            ]
            validations = [model["metrics"]["validation"] for model in models]
            reals = [evaluate(service, model["model"], test)["error"] for model in models]
            pairs = zip(validations, reals, strict=True)
            figures.append([100 * error for found, real in pairs for error in (found["error"], real)])
            chosen = " ".join(filter(None, models[0]["split"].values()))
            lines.append([name, chosen, "{:.0%} to {:.0%}".format(*validations[0]["error_range"])])
    lines.append(["Mean", "", ""])
    header = ["", "Split", "Range", "Reported %", "Real %", "Random folds: reported %", "Real %"]
    rows = zip(lines, [*figures, np.mean(figures, axis=0)], strict=True)
    print_table(header[: 3 + 2 * len(splits)], ([*line, *(f"{x:.1f}" for x in row)] for line, row in rows))
    gaps = np.array([real - reported for reported, real, *_ in figures])
    print(f"Real less reported: mean {gaps.mean():.1f}, most {gaps.max():.1f}, size {abs(gaps).mean():.1f}\n")


def independent(folder: Path, quick: bool) -> None:
    """Whole tables as published. The time is that of the search for a split, and for copies too."""
    warm_training()
    lines = []
    for path in [*sorted((folder / "real").glob("*.csv")), *sorted((folder / "paper").glob("*.csv"))]:
        table = read_file(path.read_bytes(), ReadOptions(), ANY_SIZE)
        if quick and table.rows > 5000:
            continue
        target = TARGETS.get(path.stem) if path.parent.name == "real" else "label"
        request = TrainRequest(target=target or table.names[-1])
        data = prepare(table, request, ANY_SIZE)
        sample = Sample(data.encoded, data.encoder.levels, data.labels, data.row_weights, len(data.classes))
        began = time.process_time()
        find_split(table, data, sample)
        looked = time.process_time()
        split = Trainer(table, request, ANY_SIZE).train().model.summary.split
        looking, job = looked - began, time.process_time() - looked
        name = f"{path.parent.name}/{path.stem}"
        lines.append([name, split.by, f"{job:.2f}", f"{looking / (job - looking):.1%}"])
    print_table(["", "Split", "CPU s of the job", "Added by looking"], lines)


def thresholds(folder: Path, quick: bool) -> None:
    lines = []
    with running_service() as service:
        for name in FOR_THRESHOLDS[: 2 if quick else None]:
            split = labelled.split(*labelled.load(folder, name), seed=0, noise=0)
            model = service.train(as_csv(split.train.assign(y=split.given)), name=name, target="y")["model"]
            table = service.call("GET", f"/models/{model}/thresholds", params={"label": 1}).json()
            chances = np.array(service.predict(model, as_csv(split.test))["probabilities"])[
                split.truth == 1, 1
            ]
            gaps = [
                abs(row["recall"] - np.mean(chances >= row["threshold"]))
                for row in table["thresholds"]
                if 0.05 <= row["threshold"] <= 0.9
            ]
            lines.append([name, f"{np.mean(gaps):.3f}", f"{max(gaps):.3f}"])
    print_table(["Recall, less that of new rows", "Mean size", "Largest"], lines)


def customers(count: int, visits: int, shuffle: bool) -> Tables:
    """Each has a leaning of their own, which their age and income give away but do not explain."""
    random = np.random.default_rng(count)

    def draw(count: int, first: int) -> pd.DataFrame:
        owners = np.repeat(np.arange(count), 1 + random.poisson(visits - 1, count))
        table = pd.DataFrame(random.normal(size=(len(owners), 3)).round(3), columns=["a", "b", "c"])
        table.insert(0, "ref", first + random.permutation(count)[owners])
        table["age"], table["income"] = random.integers([20, 20_000], [70, 90_000], (count, 2))[owners].T
        leaning = 3 * random.normal(size=count)[owners] + 1.5 * table["a"]
        table["label"] = (random.logistic(size=len(owners)) < leaning).astype(int)
        return table.sample(frac=1, random_state=0) if shuffle else table

    return draw(count, 1000), draw(1000, 10_000)


def days(turn: float, memory: float) -> Tables:
    """The rule turns by so many radians in all, and a day keeps this much of the last one's leaning."""
    random, count = np.random.default_rng(0), 3000
    table = pd.DataFrame(random.normal(size=(count, 3)).round(3), columns=["a", "b", "c"])
    table.insert(0, "seen", pd.date_range("2015-01-01", periods=count))
    angles = np.linspace(0, turn, count)
    leaning = lfilter([np.sqrt(1 - memory**2)], [1, -memory], random.normal(size=count)) * 3 * memory
    leaning += 2 * (np.cos(angles) * table["a"] + np.sin(angles) * table["b"])
    table["label"] = (random.logistic(size=count) < leaning).astype(int)
    return table[:2400], table[2400:]


def evaluate(service: Service, model: str, table: pd.DataFrame) -> dict:
    return service.call("POST", f"/models/{model}/evaluate", content=as_csv(table)).json()


def as_csv(table: pd.DataFrame) -> bytes:
    return table.to_csv(index=False).encode()


if __name__ == "__main__":
    main()
