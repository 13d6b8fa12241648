"""The loop in the library, on a table where a rule has mislabelled a whole region."""

import pickle

import numpy as np
import pandas as pd
import pytest

import softmargin
from softmargin.errors import InvalidInputError, NotFoundError, SoftmarginWarning
from tests.support.training import QUICK

pytestmark = pytest.mark.filterwarnings("ignore:.*predicts the target")

ROWS = 800


def customers(rows: int, seed: int) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """The features, the given labels and the true ones."""
    x = np.random.default_rng(seed).uniform(-1, 1, (rows, 3))
    truth = np.where(x[:, 0] > 0, "yes", "no")
    given = np.where((x[:, 0] > 0) & (x[:, 1] > 0.3), "no", truth)
    return pd.DataFrame(x, columns=list("abc")).assign(id=[f"{seed}-{n}" for n in range(rows)]), given, truth


X, GIVEN, TRUTH = customers(ROWS, 0)
X_TEST, _, TRUTH_TEST = customers(2000, 1)


def fit(labels=GIVEN) -> softmargin.Classifier:
    return softmargin.Classifier(**QUICK).fit(X, labels)


def sit(model, sittings=4, truth=TRUTH) -> dict:
    for _ in range(sittings):
        queue = model.next_reviews(25)
        totals = model.review(queue.assign(reviewed_label=truth[queue.row]))
    return totals


def error(model) -> float:
    return np.mean(model.predict(X_TEST) != TRUTH_TEST)


@pytest.fixture(scope="module")
def reviewed():
    model = fit()
    return model, sit(model)


def test_corrections_carry_over_to_the_rest_of_a_mislabelled_region(reviewed):
    model, totals = reviewed
    mended = model.mended_table()
    still_wrong = np.mean(mended.y != TRUTH)
    assert model.estimated_noise_ < 0.03 < 0.08 < still_wrong
    assert totals["noise_range"][0] < still_wrong < totals["noise_range"][1]
    suspects = model.suspects(50)
    assert np.mean(GIVEN[suspects.row] != TRUTH[suspects.row]) > 0.9

    retrained = model.retrain()
    assert error(retrained) < 0.06 < 0.1 < error(fit(mended.y))
    assert retrained.estimated_noise_ == pytest.approx(totals["estimated_noise"])
    assert retrained.summary_.comparison.difference < -0.05
    assert retrained.summary_.metrics.validation.error > error(retrained)
    assert retrained.suspects(50).row.tolist() == suspects.row.tolist()


def test_reporting_only_mistakes_does_not_condemn_the_other_labels():
    flipped = np.random.default_rng(2).random(ROWS) < 0.15
    model = fit(np.where(flipped, np.where(TRUTH == "yes", "no", "yes"), TRUTH))
    rows = np.flatnonzero(flipped)[:60]
    totals = model.review(dict(zip(rows, TRUTH[rows], strict=True)))
    assert totals["noise_range"][0] < (flipped.sum() - 60) / ROWS < totals["noise_range"][1] < 0.3
    assert error(model.retrain()) < 0.04


def test_mistakes_alone_carry_over_where_they_crowd_together():
    model, rows = fit(), np.flatnonzero(GIVEN != TRUTH)[:25]
    model.review(dict(zip(rows, TRUTH[rows], strict=True)))
    suspects = model.suspects(min_score=0.5).row
    assert len(suspects) > 40
    assert np.mean(GIVEN[suspects] != TRUTH[suspects]) > 0.9


def test_a_newer_table_that_holds_the_corrections_learns_as_much(reviewed):
    model, totals = reviewed
    added, labels, _ = customers(200, 3)
    newer = pd.concat([added.assign(y=labels), model.mended_table()])
    retrained = model.retrain(newer, seed=1)
    assert retrained.reviews().row.tolist() == [row + 200 for row in model.reviews().row]
    assert retrained.summary_.reviews.corrected == totals["corrected"]
    assert error(retrained) < 0.06
    assert not set(retrained.next_reviews(1000).row) & set(retrained.reviews().row)


def test_a_class_that_reviews_empty_is_gone_from_the_new_model():
    labels = TRUTH.copy()
    labels[[5, 9]] = "yse"
    with pytest.warns(SoftmarginWarning, match="rare"):
        model = fit(labels)
    model.review([{"row": 5, "label": TRUTH[5]}, {"id": "0-9", "drop": True}])
    retrained = model.retrain()
    assert retrained.classes_.tolist() == ["no", "yes"]
    retrained.undo_review(5)
    assert retrained.suspects(label="yse").row.tolist() == [5]
    with pytest.raises(NotFoundError):
        retrained.undo_review(5)


def test_every_row_can_be_reviewed():
    model = fit()
    totals = model.review(dict(enumerate(TRUTH)))
    assert (totals["noise_range"], len(model.next_reviews()), len(model.suspects())) == ([0, 0], 0, 0)
    assert model.retrain().summary_.comparison.verdict == "better"


def test_a_pickle_ranks_the_rows_as_training_left_them(reviewed):
    assert len(pickle.loads(pickle.dumps(reviewed[0])).suspects()) == ROWS


def test_training_on_a_queue_or_on_suspects_leaves_our_columns_out(reviewed):
    for frame in reviewed[0].next_reviews(200), reviewed[0].suspects(values=True):
        model = softmargin.Classifier(**QUICK).fit(frame, GIVEN[frame.row])
        assert [feature.name for feature in model.summary_.features] == list("abc")
        with pytest.raises(InvalidInputError, match="a column that softmargin added"):
            softmargin.Classifier(**QUICK).fit(frame, "label")
