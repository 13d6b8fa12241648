"""`auto` above 5,000 rows, where candidates race."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import average_precision_score, log_loss

from softmargin.errors import InvalidInputError
from softmargin.model.file import dump_model, load_model
from softmargin.search.schedule import MEASURING, SEARCHING, Clock
from tests.support.fitting import noisy_rings, predict, train, trainer


def orders(rows, seed, shops=300):
    """A shop has an effect of its own, and so has each pair of a region and a product."""
    random, effects = np.random.default_rng(seed), np.random.default_rng(99)
    shop = np.minimum(random.geometric(4 / shops, rows), 3 * shops)
    region, product, amount = (
        random.integers(16, size=rows),
        random.integers(16, size=rows),
        random.normal(size=rows),
    )
    log_odds = (
        effects.normal(0, 1.5, 3 * shops + 1)[shop]
        + effects.normal(0, 1.5, (16, 16))[region, product]
        + amount
    )
    named = {"shop": shop, "region": region, "product": product}
    columns = {name: np.char.add(name[0], codes.astype(str)) for name, codes in named.items()}
    return columns | {"amount": amount.round(3), "y": random.random(rows) < expit(log_odds)}, expit(log_odds)


@pytest.fixture(scope="module")
def trained():
    return train(orders(8000, 0)[0], split="random")


def test_ids_and_their_pairs_are_learnt_and_validation_does_not_flatter(trained):
    unseen, chances = orders(20_000, 1)
    loss = log_loss(unseen["y"], predict(trained.model, unseen).probabilities)
    assert loss < log_loss(unseen["y"], chances) + 0.07
    assert loss - 0.01 < trained.model.summary.metrics.validation.log_loss < loss + 0.04
    assert len(trained.report.scores) == 8000


def test_a_new_shop_is_an_average_one_and_the_file_keeps_the_statistics(trained):
    unseen, _ = orders(2000, 2)
    unseen["shop"] = np.char.add("new", np.arange(2000).astype(str))
    probabilities = predict(trained.model, unseen).probabilities
    assert probabilities[:, 1].mean() == pytest.approx(0.5, abs=0.08)
    np.testing.assert_array_equal(
        predict(load_model(dump_model(trained.model)), unseen).probabilities, probabilities
    )


def test_ids_with_labels_of_pure_chance_do_not_look_learnable():
    columns, _ = orders(6000, 3, shops=1500)
    columns["y"] = np.random.default_rng(4).random(6000) < 0.5
    assert train(columns, split="random").model.summary.metrics.validation.auc < 0.53


def test_wrong_labels_are_found_whatever_the_threads():
    columns, truth = noisy_rings(5500, classes=3, noise=0.2)
    one, three = (trainer(columns, threads, split="random").train() for threads in (1, 3))
    assert average_precision_score(columns["y"] != truth, one.report.scores) > 0.96
    np.testing.assert_array_equal(one.report.margins, three.report.margins)
    np.testing.assert_array_equal(one.report.scores, three.report.scores)


def test_the_features_that_matter_are_told_apart_among_many():
    x = np.random.default_rng(0).normal(size=(600, 300)).round(2)
    columns = {f"x{at}": values for at, values in enumerate(x)} | {"y": x[77] + x[523] > 0}
    model = train(columns, algorithm="adaboost", params={"rounds": 20, "feature_fraction": 1}, folds=0).model
    first, second = model.summary.importance[:2]
    assert {first.name, second.name} == {"x77", "x523"}
    assert first.importance + second.importance > 0.6


def test_a_job_with_no_model_well_past_its_limit_says_so_but_one_with_a_model_goes_on(monkeypatch):
    clock = Clock(time_limit=10)
    monkeypatch.setattr(Clock, "elapsed", 14.5)
    with pytest.raises(InvalidInputError, match="`time_limit` of 10 seconds"):
        clock.begin(SEARCHING)
    clock.begin(MEASURING)
    assert not clock.has_time()


def test_out_of_time_only_one_candidate_is_tried_and_the_model_says_so():
    trained = train(noisy_rings(300)[0], time_limit=1e-3)
    assert [candidate.learner for candidate in trained.model.history.candidates] == ["tree"]
    assert trained.model.summary.folds == 2
    assert any("time limit" in warning for warning in trained.warnings)
