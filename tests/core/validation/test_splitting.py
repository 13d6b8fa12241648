from datetime import date, timedelta

import numpy as np
import pytest

from tests.support.fitting import predict, train

TREES = {"algorithm": "adaboost_reg", "params": {"c": 0.03, "rounds": 20}, "folds": 3}


def drawn(logits, random):
    return (random.logistic(size=len(logits)) < logits).astype(int)


def shuffled(columns):
    order = np.random.default_rng(1).permutation(len(columns["y"]))
    return {name: np.asarray(values)[order] for name, values in columns.items()}


def visits(seed=0, customers=150, name="k", as_words=True):
    """Each customer has a leaning of their own, which their income gives away but does not explain."""
    random = np.random.default_rng(seed)
    owners = np.repeat(np.arange(customers), random.geometric(1 / 6, customers))
    ids, x = 1000 * seed + random.permutation(customers)[owners], random.normal(size=len(owners)).round(3)
    return {
        name: [f"c{number}" for number in ids] if as_words else ids,
        "income": random.integers(20_000, 90_000, customers)[owners],
        "x": x,
        "y": drawn(4 * random.normal(size=customers)[owners] + x, random),
    }


def days(as_dates=True, spells=True):
    random = np.random.default_rng(0)
    x, numbers = random.normal(size=800).round(3), np.arange(800)
    leaning = np.repeat(4 * random.normal(size=40), 20) if spells else 0
    when = [str(date(2021, 3, 1) + timedelta(int(day))) for day in numbers] if as_dates else 300 + numbers
    return {"k": when, "x": x, "y": drawn(leaning + x, random)}


def category(name, values, price=False):
    random = np.random.default_rng(0)
    codes, x = random.integers(values, size=900), random.normal(size=900).round(3)
    columns = {name: [f"v{code}" for code in codes], "x": x}
    prices = {"price": random.gamma(2, 20, values).round(2)[codes]} if price else {}
    return columns | prices | {"y": drawn(3 * random.normal(size=values)[codes] + x, random)}


def measurement():
    random = np.random.default_rng(0)
    size = random.normal(0, 3, 900)
    return {"k": size.round().astype(int), "x": size + random.normal(0, 0.5, 900), "y": size.round() % 4 < 2}


def grade():
    """Most rows have one of its few values, which bear strongly on the label and on another column."""
    random = np.random.default_rng(0)
    late = random.choice(np.arange(-2, 8), 900, p=[0.1, 0.2, 0.48, 0.1, 0.07, *[0.01] * 5])
    return {"k": late, "x": late % 3 + random.normal(0, 0.3, 900), "y": drawn(4 * np.cos(2 * late), random)}


def sorted_by_class():
    random = np.random.default_rng(0)
    truth = np.repeat(np.arange(4), 150)
    given = np.where(random.random(600) < 0.2, random.integers(4, size=600), truth)
    return {"id": np.arange(600), "x": truth + random.normal(size=600), "y": given}


@pytest.mark.parametrize(
    ("columns", "by"),
    [
        (visits(), "group"),
        (shuffled(visits(as_words=False)), "group"),
        (days(), "time"),
        (shuffled(days(as_dates=False)), "time"),
        (days(spells=False), "random"),
        (category("k", 4, price=True), "random"),
        (category("k", 100), "random"),
        (category("product", 100, price=True), "random"),
        (measurement(), "random"),
        (grade(), "random"),
        (sorted_by_class(), "random"),
    ],
)
def test_the_split_is_found_from_the_rows(columns, by):
    summary = train(columns, **TREES).model.summary
    assert (summary.split.by, summary.split.column) == (by, None if by == "random" else "k")
    assert any('set `split` to "random"' in warning for warning in summary.warnings) == (by != "random")


def test_validation_tells_the_error_on_new_customers_unless_it_is_overruled():
    model, fresh = train(visits(), **TREES).model, visits(seed=1, customers=600)
    real = np.mean(predict(model, fresh).labels != fresh["y"])
    low, high = model.summary.metrics.validation.error_range
    assert low < real < high
    assert "k" in model.encoder.names
    assert train(visits(), split="random", **TREES).model.summary.metrics.validation.error < real - 0.1


def test_an_id_of_digits_stays_a_feature_but_new_ids_are_all_alike():
    model = train(visits(as_words=False), **TREES).model
    assert [feature.type for feature in model.summary.features] == ["category", "number", "number"]
    low, high = predict(model, {"k": [-1, 10**6], "income": [50_000] * 2, "x": [0] * 2}).probabilities
    assert low.tolist() == high.tolist()


def test_a_named_group_is_no_feature_and_widens_the_range():
    grouped, random = (
        train(visits(), **fields, **TREES).model for fields in ({"group": "k"}, {"split": "random"})
    )
    assert "k" not in grouped.encoder.names
    widths = [np.ptp(model.summary.metrics.validation.error_range) for model in (grouped, random)]
    assert widths[0] > 1.5 * widths[1]


def test_with_time_the_earliest_rows_do_not_validate_but_can_be_suspects():
    columns = days(spells=False)
    columns["y"] = (columns["x"] > 0).astype(int)
    wrong = np.flatnonzero(np.abs(columns["x"]) > 1)[:3]
    columns["y"][wrong] ^= 1
    trained = train(columns, time="k", **TREES)
    assert trained.model.summary.metrics.validation.rows == 480
    assert set(np.argsort(-trained.report.scores)[:8]) >= set(wrong)
