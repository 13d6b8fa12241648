"""Generates churn.csv: made-up subscribers, with 15% of the labels flipped.

python examples/make_churn.py > examples/churn.csv
"""

import sys

import numpy as np
import polars as pl

ROWS = 1500
FLIPPED_SHARE = 0.15
PRICES = {"basic": 20, "standard": 45, "premium": 80}


def make_subscribers(random: np.random.Generator) -> pl.DataFrame:
    plans = random.choice(list(PRICES), ROWS, p=[0.45, 0.35, 0.2])
    return pl.DataFrame(
        {
            "customer_id": [f"C{number:05}" for number in random.choice(100_000, ROWS, replace=False)],
            "tenure": np.ceil(72 * random.beta(1, 2, ROWS)).astype(int),
            "plan": plans,
            "contract": random.choice(["monthly", "yearly"], ROWS, p=[0.6, 0.4]),
            "monthly_charge": ([PRICES[plan] for plan in plans] * random.lognormal(0, 0.2, ROWS)).round(2),
            "support_calls": random.poisson(1.5, ROWS),
            "weekly_hours": random.gamma(3, 3, ROWS).round(1),
            "region": random.choice(["north", "south", "east", "west"], ROWS),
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


def make_table(seed: int = 0) -> pl.DataFrame:
    random = np.random.default_rng(seed)
    subscribers = make_subscribers(random)
    is_flipped = random.permutation(ROWS) < FLIPPED_SHARE * ROWS
    labels = pl.Series("churned", np.where(who_leaves(subscribers) ^ is_flipped, "yes", "no"))
    with_gaps = [
        subscribers[name].set(pl.Series(random.random(ROWS) < 0.04), None)
        for name in ("weekly_hours", "region")
    ]
    return subscribers.with_columns(*with_gaps, labels)


if __name__ == "__main__":
    make_table().write_csv(sys.stdout)
