import numpy as np
import polars as pl
import pytest
from scipy.stats import binomtest, chi2_contingency

import softmargin
from softmargin.drift import distance
from softmargin.drift.bins import BINS, count_bins, padded
from softmargin.drift.distance import compare
from softmargin.model.file import dump_model, load_arrays
from tests.support.texts import THAI, topic_texts

pytestmark = pytest.mark.filterwarnings("ignore::softmargin.errors.SoftmarginWarning")

QUICK = {"algorithm": "adaboost_reg", "folds": 3, "params": {"c": 0.1, "rounds": 30, "depth": 2}}


def customers(rows, seed):
    """One label in five is wrong. The newest customers are the hard ones to call."""
    random = np.random.default_rng(seed)
    tenure = random.exponential(20, rows)
    churned = (tenure < 8) & (random.random(rows) < 0.6)
    return pl.DataFrame(
        {
            "tenure": tenure,
            "refund": random.lognormal(3, 1, rows) * (random.random(rows) < 0.07),
            "plan": random.choice(["basic", "plus", "pro"], rows),
            "town": [f"town{number}" for number in random.zipf(1.3, rows)],
            "joined": np.datetime64("2020-01-01") + random.integers(700, size=rows),
            "churned": churned ^ (random.random(rows) < 0.2),
        }
    )


@pytest.fixture(scope="module")
def model():
    table = customers(3000, seed=0)
    return softmargin.Classifier(categorical=["town"], **QUICK).fit(table.drop("churned"), table["churned"])


def named(report):
    names = [feature.name for feature in report.features if feature.drifted]
    assert report.drifted == bool(names)
    assert names == [feature.name for feature in report.features[: len(names)]]
    return names


def test_unchanged_rows_raise_no_alarm_however_few_or_many(model):
    sizes = [0, 1, 5, 30, 100, 100, 300, 300, 1000, 50_000]
    for seed, rows in enumerate(sizes, 1):
        report = model.drift(customers(max(rows, 1), seed)[:rows])
        assert (report.rows, named(report)) == (rows, [])
    town = next(feature for feature in report.features if feature.name == "town")
    assert town.missing > 0.1
    assert town.missing == pytest.approx(town.training_missing, abs=0.02)


@pytest.mark.parametrize(
    "change",
    [
        pl.col("tenure") * 100,
        pl.col("tenure") / 100,
        pl.col("refund") * 100,
        pl.lit(None).alias("refund"),
        pl.lit(None).alias("joined"),
        pl.col("joined").dt.offset_by("-50y"),
        "new " + pl.col("plan").alias("plan"),
        pl.col("plan").replace("pro", "premium"),
        pl.col("town").str.replace("town", "city"),
    ],
)
def test_a_changed_column_is_found_in_300_rows_and_no_other_is_named(model, change):
    [name] = change.meta.root_names() or [change.meta.output_name()]
    assert named(model.drift(customers(300, seed=1).with_columns(change.alias(name)))) == [name]


def test_a_date_that_has_moved_on_is_no_alarm(model):
    assert named(model.drift(customers(2000, seed=1).with_columns(joined=pl.date(2027, 1, 4)))) == []


def test_new_entities_are_no_alarm_where_validation_held_entities_out():
    def visits(first):
        return customers(1200, seed=first).select("tenure", shop=np.arange(1200) // 12 + first)

    model = softmargin.Classifier(categorical=["shop"], **QUICK).fit(visits(0), np.arange(1200) // 12 % 2)
    assert (model.summary_.split.column, model.summary_.features[-1].name) == ("shop", "shop")
    assert named(model.drift(visits(1000))) == []


def test_the_expected_error_follows_the_mix_of_rows_and_counts_wrong_labels(model):
    table, errors = customers(30_000, seed=1), []
    for rows in (table.filter(pl.col("tenure") < 6), table.filter(pl.col("tenure") > 30)):
        errors.append(np.mean(model.predict(rows) != rows["churned"].to_numpy()))
        assert model.drift(rows).expected_error == pytest.approx(errors[-1], abs=0.04)
    assert errors[0] > errors[1] + 0.15


def test_the_votes_are_those_of_the_rows(model):
    rows = customers(500, seed=1)
    report, votes = model.drift(rows), model.votes(rows)[:, 1]
    for point in report.votes.cdf[1:-1]:
        assert point.share == pytest.approx(np.mean(votes <= point.margin))
    assert report.votes.labels[1].share == pytest.approx(model.predict(rows).mean())
    assert report.validation_votes.rows == 3000


def test_the_reference_holds_no_value_of_a_row(model):
    edges, table = load_arrays(dump_model(model.model_))["reference.edges"], customers(3000, seed=0)
    for name in ("tenure", "refund"):
        values = table[name].to_numpy().astype(np.float32)
        assert not np.isin(values[values > 0], edges).any()


def test_a_text_drifts_with_its_topics_script_or_length():
    texts, topics = topic_texts(3000, 4)
    texts = np.array(texts)
    model = softmargin.Classifier(**QUICK).fit(pl.DataFrame({"body": texts[:1000]}), topics[:1000] % 2)

    def has_drifted(bodies):
        return model.drift(pl.DataFrame({"body": bodies})).drifted

    new = texts[1000:]
    assert not has_drifted(new)
    assert has_drifted(new[topics[1000:] == 0][:300])
    assert has_drifted(topic_texts(300, 4, letters=THAI)[0])
    assert has_drifted([text[:20] for text in new[:300]])
    assert has_drifted([""] * 300)


def test_a_few_texts_with_nothing_common_can_still_be_judged():
    texts, topics = topic_texts(14, 2)
    table = pl.DataFrame({"body": texts})
    model = softmargin.Classifier(algorithm="adaboost", folds=0).fit(table, topics)
    assert model.summary_.features[0].type == "text"
    assert named(model.drift(table)) == []


def test_values_are_counted_in_the_bins_that_a_search_finds():
    random = np.random.default_rng(0)
    values = np.append(random.integers(-2, 36, 600), [np.nan] * 3).astype(np.float32)
    for edges in ([], [3.5], list(range(32))):
        counts = np.zeros((1, BINS), np.int64)
        count_bins(values[:, None].copy(), np.arange(1), np.zeros(1, np.float32), padded(edges)[None], counts)
        bins = np.where(values >= 0, 1 + np.searchsorted(edges, values), 0)
        np.testing.assert_array_equal(counts[0], np.bincount(bins, minlength=BINS))


def test_the_chances_are_those_of_the_textbook_tests():
    both = np.array([[[4000, 3000, 2000, 0]], [[420, 260, 220, 0]]], float)
    g_test = chi2_contingency(both[:, 0, :3], lambda_="log-likelihood").pvalue
    assert distance._chance_of_all_bins(both)[0] == pytest.approx(g_test, rel=0.01)
    fullest = binomtest(220, 2220, 900 / 9900, alternative="greater").pvalue
    assert distance._chance_of_one_bin(both)[0] == pytest.approx(3 * fullest)


def test_an_alarm_needs_size_and_significance_among_all_the_features():
    def alarms(seen, features=1):
        training = np.full((features, 2), 500_000)
        return compare(training, np.vstack([seen, training[1:]])).drifted[0]

    assert not alarms([520_000, 480_000])
    assert not alarms([8, 2])
    assert alarms([70, 30])
    assert not alarms([70, 30], features=1000)
