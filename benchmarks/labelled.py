"""Public tables, and the protocol that splits them and flips some training labels."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_digits

# File, target (None for the last column of a file with no header), and id columns.
_REAL = {
    "spambase": ("spam", []),
    "telco_churn": ("Churn", ["customerID"]),
    "bank_marketing": ("y", []),
    "german_credit": ("default", []),
    "heart_disease": ("AHD", ["Unnamed: 0"]),
    "penguins": ("species", []),
    "letter": ("letter", []),
}


@dataclass(frozen=True)
class Split:
    train: pd.DataFrame
    given: np.ndarray
    flipped: np.ndarray
    test: pd.DataFrame
    truth: np.ndarray
    classes: int
    labellers: np.ndarray | None = None


def load(folder: Path, name: str) -> tuple[pd.DataFrame, np.ndarray]:
    """The features, and the classes numbered in sorted order."""
    if name == "digits":
        return load_digits(return_X_y=True, as_frame=True)[0], load_digits().target
    if name.startswith("paper/"):
        table, target = pd.read_csv(folder / f"{name}.csv"), "label"
    else:
        path = folder / "real" / f"{name}.csv"
        target, ids = _REAL.get(name, (None, []))
        table = pd.read_csv(
            path,
            sep=";" if name == "bank_marketing" else ",",
            header=0 if target else None,
            skipinitialspace=True,
            na_values=["?"],
        ).drop(columns=ids)
        target = target or table.columns[-1]
    if name == "letter":  # ten classes
        table = table[table[target] >= "Q"]
    labels = table.pop(target)
    labels = labels if pd.api.types.is_numeric_dtype(labels) else labels.str.strip()
    table.columns = [f"x{number}" for number in range(table.shape[1])]
    return table, pd.factorize(labels, sort=True)[0]


def split(
    table: pd.DataFrame,
    labels: np.ndarray,
    seed: int,
    noise: float,
    *,
    size: int = 2000,
    one_class: bool = False,
) -> Split:
    """With `one_class`, only rows of the most common class are flipped."""
    random = np.random.RandomState(seed)
    order = random.permutation(len(labels))
    size = min(size, int(0.6 * len(labels))) if size <= 2000 else size
    train, test = order[:size], order[size : size + (5000 if size <= 2000 else len(labels))]
    classes = labels.max() + 1
    true, flipped = labels[train], random.random_sample(size) < noise
    if one_class:
        flipped &= true == np.bincount(labels).argmax()
    given = np.where(flipped, (true + random.randint(1, classes, size)) % classes, true)
    return Split(
        table.iloc[train],
        given,
        given != labels[train],
        table.iloc[test],
        labels[test],
        classes,
    )
