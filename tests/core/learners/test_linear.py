from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.svm import LinearSVC

from softmargin.encoded import Encoded
from softmargin.errors import InvalidInputError
from softmargin.features.vocabulary import Vocabulary
from softmargin.learners.kind import FitContext
from softmargin.learners.linear import solver
from softmargin.learners.linear.learner import LINEAR, LinearLearner
from softmargin.learners.linear.predictor import LinearModel
from softmargin.learners.linear.text_scores import score_texts
from softmargin.learners.sample import Sample
from softmargin.search.text_probe import rests_on_text
from tests.support.texts import topic_texts


def text_sample(rows=240, classes=3, dense=None, levels=(), also=()):
    texts, labels = topic_texts(rows, classes)
    blocks = tuple(Vocabulary.fit(column).encode(column) for column in (texts, *also))
    dense = np.empty((rows, 0)) if dense is None else dense
    encoded = Encoded(np.ascontiguousarray(dense, np.float32), blocks)
    return Sample(encoded, np.array(levels, np.int32), labels, np.ones(rows), classes)


def fit(sample, **settings):
    return LinearLearner(FitContext(sample)).fit(**(settings or {"loss": "logistic", "ridge": 0.1}))


CANDIDATES = pytest.mark.parametrize(
    "settings", LINEAR.candidates(text_sample(9)), ids=lambda settings: settings["loss"]
)


@pytest.mark.parametrize(
    ("loss", "reference"),
    [
        ("squared", Ridge(alpha=2, fit_intercept=False, solver="cholesky")),
        ("squared_hinge", LinearSVC(C=1 / 4, fit_intercept=False, tol=1e-8)),
        ("logistic", LogisticRegression(C=1 / 2, fit_intercept=False, tol=1e-8)),
    ],
)
def test_the_solver_reaches_the_optimum_that_scikit_learn_finds(loss, reference, monkeypatch):
    monkeypatch.setattr(solver, "_PASSES", 200)
    random = np.random.default_rng(0)
    design = sparse.random_array((80, 30), density=0.2, format="csr", dtype=np.float32, rng=random)
    labels, weights = random.integers(3, size=80), random.uniform(0.5, 3, 80)
    chances, variances = np.eye(3, dtype=np.float32)[labels], random.uniform(0.5, 2, 30).astype(np.float32)
    ridges = (2 / weights).astype(np.float32)
    coefficients, intercepts = solver.solve(design, variances, chances, ridges, loss, random, lambda: True)

    scaled = np.column_stack([design.toarray() * np.sqrt(variances), np.full(80, np.sqrt(0.1))])
    if loss == "squared_hinge":  # one class at a time, for liblinear weighs the rest apart
        expected = np.array([reference.fit(scaled, labels == k, weights).coef_[0] for k in range(3)])
    else:
        expected = reference.fit(scaled, 2 * chances - 1 if loss == "squared" else labels, weights).coef_
    np.testing.assert_allclose(design @ coefficients + intercepts, scaled @ expected.T, atol=2e-3)


@CANDIDATES
def test_each_candidate_learns_the_topics_with_votes_in_range(settings):
    sample = text_sample()
    votes = fit(sample[np.arange(160)], **settings).outputs(sample.rows[160:])
    assert np.mean(votes.argmax(axis=0) == sample.labels[160:]) > 0.9
    assert np.abs(votes).max() <= 1


@CANDIDATES
def test_soft_labels_and_weights_overrule_the_given_labels(settings):
    sample = text_sample(classes=2)
    flipped = replace(sample, labels=1 - sample.labels)
    soft = replace(flipped, soft_labels=(0.1 + 0.8 * np.eye(2, dtype=np.float32))[sample.labels])
    both = replace(
        sample[np.tile(np.arange(240), 2)],
        labels=np.concatenate([sample.labels, flipped.labels]),
        sample_weight=np.repeat([9.0, 1.0], 240),
    )
    for training in (soft, both):
        assert np.mean((fit(training, **settings).scores(sample.rows)[:, 0] > 0) == sample.labels) > 0.95


def test_numbers_categories_and_gaps_are_weighed_beside_text():
    random = np.random.default_rng(1)
    number, category = random.normal(size=600), random.integers(4, size=600).astype(float)
    category[::7] = np.nan
    labels = np.where(np.isnan(category), 2, np.abs(number) > 0.8)
    sample = replace(
        text_sample(600, dense=np.column_stack([number, category]), levels=(0, 4)), labels=labels
    )
    scores = fit(sample[np.arange(400)]).scores(sample.rows[400:])
    assert np.mean(scores.argmax(axis=1) == labels[400:]) > 0.9


def test_the_means_of_the_sources_add_up_to_the_mean_score_and_random_words_add_next_to_nothing():
    random_words = np.random.default_rng(0).permutation(topic_texts(240, 3, seed=1)[0]).tolist()
    sample = text_sample(dense=np.arange(240)[:, None], levels=(0,), also=[random_words])
    model = fit(sample)
    scores = model.scores(sample.rows)
    np.testing.assert_allclose(model.intercepts + model.means.sum(axis=0), scores.mean(axis=0), atol=1e-3)
    text, noise = sample.rows.sparse
    shuffled = model.scores(Encoded(sample.matrix, (text, noise[::-1])))
    assert (shuffled - scores).std() < 0.1 * scores.std()


def test_a_model_keeps_the_most_telling_coefficients_that_it_has_room_for():
    sample = text_sample()
    model = LinearLearner(FitContext(sample), most_coefficients=300).fit(loss="logistic", ridge=0.1)
    assert model.coefficients.size == 300
    assert np.mean(model.scores(sample.rows).argmax(axis=1) == sample.labels) > 0.9


def test_the_scores_that_boosting_trains_on_never_saw_their_own_label():
    sample = replace(text_sample(classes=2), labels=np.random.default_rng(2).integers(2, size=240))
    (scorer,), scored = score_texts(FitContext(sample))
    assert np.corrcoef(scorer.scores(sample.rows)[:, 0], sample.labels)[0, 1] > 0.5
    assert np.corrcoef(scored.matrix[:, 0], sample.labels)[0, 1] < 0.2


def test_a_table_rests_on_its_text_only_if_that_says_far_more_than_the_other_columns():
    noise = np.random.default_rng(3).normal(size=(300, 1))
    sample = text_sample(300, dense=noise, levels=(0,))
    assert rests_on_text(sample)
    assert not rests_on_text(text_sample(300, dense=noise / 2 + sample.labels[:, None], levels=(0,)))
    assert not rests_on_text(replace(sample, labels=sample.labels[::-1]))


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("slots", lambda slots: slots + 10**6),
        ("slots", lambda slots: slots - 1),
        ("bounds", lambda bounds: bounds * 10**9),
        ("bounds", lambda bounds: bounds[:0]),
        ("coefficients", lambda coefficients: coefficients[1:]),
    ],
)
def test_damaged_arrays_are_refused(name, damage):
    sample = text_sample(60)
    arrays = fit(sample).arrays()
    assert len(LinearModel.from_arrays(arrays, sample.levels)) == 3
    with pytest.raises(InvalidInputError, match="not a usable model file"):
        LinearModel.from_arrays(arrays | {name: damage(arrays[name])}, sample.levels)
