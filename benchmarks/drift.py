"""Drift on the real tables: false alarms, changed columns that are found, and the error to expect.

Half of each table trains, up to 5,000 rows, and the batches are drawn from the rest. A verdict does not
depend on the learner, so those models are small. The expected error is that of default models.
"""

import argparse
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import softmargin
from benchmarks.markdown import print_table

# Any other table has no header, and its last column is the target.
TARGETS = {
    "bank_marketing": "y",
    "credit_default": "default_payment_next_month",
    "german_credit": "default",
    "heart_disease": "AHD",
    "letter": "letter",
    "penguins": "species",
    "penguins_raw": "Species",
    "spambase": "spam",
    "telco_churn": "Churn",
    "titanic": "Survived",
    "wdbc": "diagnosis",
    "wine_quality_white": "quality",
}
SMALL = {"algorithm": "adaboost", "params": {"rounds": 2}, "folds": 2}
MOST_TRAINING_ROWS, BATCHES, CHANGED_ROWS = 5000, 20, 300
SHIFTED_TABLES = ("telco_churn", "adult", "bank_marketing", "phoneme", "wine_quality_white")


def halves(file: Path, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The labels are in the column `label`."""
    target = TARGETS.get(file.stem)
    header = 0 if target else None
    table = pd.read_csv(
        file, sep=None, engine="python", header=header, skipinitialspace=True, na_values=["?", " "]
    )
    table = table.rename(columns={target or table.columns[-1]: "label"}).rename(columns=str)
    table = table.sample(frac=1, random_state=seed)
    size = min(len(table) // 2, MOST_TRAINING_ROWS)
    return table[:size], table[size:]


def fit(table: pd.DataFrame, **fields: object) -> softmargin.Classifier:
    return softmargin.Classifier(n_jobs=1, verbose=False, **fields).fit(
        table.drop(columns="label"), table["label"]
    )


def changes(column: pd.Series, kind: str) -> Iterator[tuple[str, pd.Series | None]]:
    yield "Emptied", None
    if kind == "number":
        yield "Times 100", 100 * pd.to_numeric(column, errors="coerce")
    elif kind == "category" and not pd.api.types.is_numeric_dtype(column):
        yield "Renamed", column.map(lambda value: f"new {value}", na_action="ignore")


def count_alarms(file: Path, seed: int, misses: list[str]) -> tuple[Counter[str], Counter[str]]:
    """For each kind of batch, how many there were, and how many raised an alarm or named just the column."""
    training, rest = halves(file, seed)
    model, random = fit(training, **SMALL), np.random.default_rng(seed)
    tried, raised = Counter[str](), Counter[str]()
    sizes = [size for size in (100, 300, 1000) if size < len(rest)]
    for size in [*sizes * BATCHES, len(rest)]:
        tried["Unchanged"] += 1
        raised["Unchanged"] += model.drift(rest.sample(size, random_state=random)).drifted
    for feature in model.summary_.features:
        batch = rest.sample(min(CHANGED_ROWS, len(rest)), random_state=random)
        for change, column in changes(batch[feature.name], feature.type) if feature.name in batch else ():
            report = model.drift(batch.assign(**{feature.name: column}))
            named = [found.name for found in report.features if found.drifted]
            tried[change] += 1
            raised[change] += named == [feature.name]
            if named != [feature.name]:
                differing = (batch[feature.name].notna() & (batch[feature.name] != column)).sum()
                misses.append(
                    f"{file.stem}, {feature.name}, {change}: {differing} cells differ, named {named}"
                )
    return tried, raised


def report_alarms(folder: Path, seed: int) -> None:
    kinds, misses, results = ["Unchanged", "Times 100", "Emptied", "Renamed"], list[str](), []
    counts = {file.stem: count_alarms(file, seed, misses) for file in sorted(folder.glob("*.csv"))}
    counts["All"] = tuple(sum(each, Counter()) for each in zip(*counts.values(), strict=True))
    for name, (tried, raised) in counts.items():
        results.append([name, *(f"{raised[kind]} of {tried[kind]}" for kind in kinds)])
    print_table(["Table", "False alarms", *kinds[1:]], results)
    print(*misses, "", sep="\n")


def report_expected_error(folder: Path, seed: int) -> None:
    """The mix is shifted to the lowest and the highest fifth of the model's most important number."""
    results = []
    for name in SHIFTED_TABLES:
        training, rest = halves(folder / f"{name}.csv", seed)
        model = fit(training)
        numbers = {feature.name for feature in model.summary_.features if feature.type == "number"}
        column = next(item.name for item in model.summary_.importance if item.name in numbers)
        ranked, fifth = rest.sort_values(column, kind="stable"), len(rest) // 5
        for part, rows in (("all", rest), (f"low `{column}`", ranked[:fifth]), ("high", ranked[-fifth:])):
            errors = model.drift(rows).expected_error, 1 - model.score(rows, rows["label"])
            results.append([f"{name}, {part}", len(rows), *(f"{error:.1%}" for error in errors)])
    print_table(["Table, rows", "Rows", "Expected", "Real"], results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_folder", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", choices=["alarms", "error"])
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    if options.only != "error":
        report_alarms(options.data_folder / "real", options.seed)
    if options.only != "alarms":
        report_expected_error(options.data_folder / "real", options.seed)


if __name__ == "__main__":
    main()
