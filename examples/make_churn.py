"""Generates the tables of made-up subscribers in this folder.

churn.csv        1,500 rows, with 15% of the labels flipped
churn_truth.csv  the right label of each of those rows
churn_test.csv   other subscribers, all with the right label
"""

from pathlib import Path

import numpy as np
import polars as pl

ROWS = 1500
TEST_ROWS = 3000
FLIPPED_SHARE = 0.15
PRICES = {"basic": 20, "standard": 45, "premium": 80}


def make_subscribers(random: np.random.Generator, rows: int = ROWS) -> pl.DataFrame:
    plans = random.choice(list(PRICES), rows, p=[0.45, 0.35, 0.2])
    return pl.DataFrame(
        {
            "customer_id": [f"C{number:05}" for number in random.choice(100_000, rows, replace=False)],
            "tenure": np.ceil(72 * random.beta(1, 2, rows)).astype(int),
            "plan": plans,
            "contract": random.choice(["monthly", "yearly"], rows, p=[0.6, 0.4]),
            "monthly_charge": ([PRICES[plan] for plan in plans] * random.lognormal(0, 0.2, rows)).round(2),
            "support_calls": random.poisson(1.5, rows),
            "weekly_hours": random.gamma(3, 3, rows).round(1),
            "region": random.choice(["north", "south", "east", "west"], rows),
        }
    )


def who_leaves(subscribers: pl.DataFrame) -> np.ndarray:
    """The true labels: new monthly subscribers, frequent callers, and those who pay much and use little."""
    risk = (
        (pl.col("contract") == "monthly") * (1 + 2.5 * (-pl.col("tenure") / 15).exp())
        + 0.7 * pl.col("support_calls")
        + (pl.col("monthly_charge") / (pl.col("weekly_hours") + 2)).log()
    )
    return subscribers.select(risk > 4).to_series().to_numpy()


def make_table(seed: int = 0, rows: int = ROWS, flipped_share: float = FLIPPED_SHARE) -> pl.DataFrame:
    random = np.random.default_rng(seed)
    subscribers = make_subscribers(random, rows)
    is_flipped = random.permutation(rows) < flipped_share * rows
    labels = pl.Series("churned", np.where(who_leaves(subscribers) ^ is_flipped, "yes", "no"))
    with_gaps = [
        subscribers[name].set(pl.Series(random.random(rows) < 0.04), None)
        for name in ("weekly_hours", "region")
    ]
    return subscribers.with_columns(*with_gaps, labels)


if __name__ == "__main__":
    folder = Path(__file__).parent
    make_table().write_csv(folder / "churn.csv")
    make_table(flipped_share=0).select("customer_id", "churned").write_csv(folder / "churn_truth.csv")
    make_table(seed=1, rows=TEST_ROWS, flipped_share=0).write_csv(folder / "churn_test.csv")
