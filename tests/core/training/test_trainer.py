import json

import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from softmargin.reports.suspects import Findings, rank_suspects
from tests.support.fitting import fit_once, noisy_rings, predict, train, trainer

ONE_BOOSTER = {"algorithm": "adaboost_reg", "params": {"rounds": 40}}


@pytest.fixture(scope="module", params=[2, 3])
def rings(request):
    columns, truth = noisy_rings(1200, classes=request.param, noise=0.2)
    return columns, truth, train(columns)


def test_auto_sees_through_wrong_labels(rings):
    model = rings[2].model
    unseen, truth = noisy_rings(3000, len(model.classes), noise=0.2, seed=1)
    labels = predict(model, unseen).labels
    assert np.mean(labels != truth) < 0.035 * len(model.classes)
    assert model.summary.metrics.validation.error == pytest.approx(np.mean(labels != unseen["y"]), abs=0.04)


def ranked(trained, **page):
    findings = Findings.of(trained.report)
    return rank_suspects(trained.report, findings, trained.model.classes, findings.open_rows(), **page)


def test_suspects_are_the_flipped_rows_with_their_true_labels(rings):
    columns, truth, trained = rings
    flipped = columns["y"] != truth
    assert average_precision_score(flipped, trained.report.scores) > 0.93
    assert trained.model.summary.estimated_noise == pytest.approx(flipped.mean(), abs=0.05)
    top = ranked(trained, limit=100)
    assert np.mean(truth[top["row"]] == top["suggested"]) > 0.95
    assert top["score"] == sorted(top["score"], reverse=True)
    assert ranked(trained, limit=30, offset=70)["row"] == top["row"][70:]


def test_a_useless_feature_is_unimportant(rings):
    last = rings[2].model.summary.importance[-1]
    assert last.name == "c"
    assert last.importance < 0.1


def test_the_history_agrees_with_the_margins_after_each_round(rings):
    columns, _, trained = rings
    model = trained.model
    matrix, _ = model.encoder.encode_rows(np.column_stack([columns[name] for name in "abc"]).tolist())
    for entry in model.history.rounds[::11]:
        margins = model.margins(matrix, columns["y"], entry.round)
        assert entry.min_margin == pytest.approx(margins.min())
        assert entry.training_error == pytest.approx(np.mean(margins <= 0))
    np.testing.assert_allclose(trained.report.margins, model.margins(matrix, columns["y"]), atol=1e-12)
    assert trained.report.influence.sum() == pytest.approx(1)
    assert sum(candidate.share for candidate in model.history.candidates) == pytest.approx(1)


@pytest.mark.parametrize("copies", [1, 3])
def test_labels_of_pure_chance_do_not_look_learnable(copies):
    gains = []
    for seed in range(6):
        columns, _ = noisy_rings(150, noise=0.5, seed=seed)
        trained = train({name: np.tile(values, copies) for name, values in columns.items()}, folds=3)
        validation = trained.model.summary.metrics.validation
        gains.append(validation.baseline_error - validation.error)
        low, high = trained.model.summary.noise_range
        assert low == 0
        assert high > 0.4
    assert np.mean(gains) < 0.02


@pytest.mark.parametrize("fields", [{}, ONE_BOOSTER])
def test_a_rare_class_is_found_and_its_probabilities_match_its_rate(fields):
    random = np.random.default_rng(0)
    y = random.random(6000) < 0.05
    x = random.normal(size=(2, 6000)) + 2 * y
    model = train({"a": x[0, :1500], "b": x[1, :1500], "y": y[:1500]}, **fields).model
    prediction = predict(model, {"a": x[0, 1500:], "b": x[1, 1500:]})
    assert prediction.probabilities[:, 1].mean() == pytest.approx(y[:1500].mean(), abs=0.012)
    assert prediction.labels[y[1500:]].mean() > 0.45
    np.testing.assert_array_equal(prediction.labels, prediction.probabilities.argmax(axis=1))


@pytest.mark.parametrize(
    ("rows", "fields"), [(400, {}), (140_000, {"algorithm": "adaboost", "params": {"rounds": 5}, "folds": 0})]
)
def test_threads_do_not_change_the_model(rows, fields):
    columns, _ = noisy_rings(rows, classes=3)
    one, three = (trainer(columns, threads, **fields).train() for threads in (1, 3))
    np.testing.assert_array_equal(one.report.margins, three.report.margins)


@pytest.mark.parametrize(("noise", "lowest", "highest"), [(0, 0, 0.01), (0.25, 0.1, 1)])
def test_an_omitted_c_rises_with_the_noise(noise, lowest, highest):
    model = train(noisy_rings(600, noise=noise)[0], **ONE_BOOSTER).model
    assert lowest <= model.summary.params["c"] <= highest


def test_a_time_limit_gives_the_model_so_far():
    columns, _ = noisy_rings(3000)
    trained = train(columns, algorithm="adaboost_reg", params={"rounds": 10_000}, time_limit=0.3)
    assert trained.model.rounds < 10_000
    assert trained.model.summary.metrics.validation.error < 0.3
    assert any("time limit" in warning for warning in trained.warnings)


def test_a_perfect_first_hypothesis_ends_boosting():
    x = np.r_[-50:-10, 10:50] / 7
    model = fit_once({"x": x, "y": x > 0}, output="sign", sample_fraction=1)
    assert (model.summary.stopped, model.summary.hypotheses) == ("perfect_hypothesis", 1)
    assert model.summary.metrics.training.error == 0


def test_xor_needs_depth_two_and_stumps_say_so():
    a, b = np.tile([0, 0, 1, 1], 25), np.tile([0, 1, 0, 1], 25)
    stumps, deeper = (fit_once({"a": a, "b": b, "y": a ^ b}, depth=depth).summary for depth in (1, 2))
    assert any("deeper trees" in warning for warning in stumps.warnings)
    assert deeper.metrics.training.error == 0


@pytest.mark.parametrize(("algorithm", "params"), [("adaboost", {}), ("adaboost_reg", {"c": 100, "p": 4})])
def test_thousands_of_rounds_stay_finite(algorithm, params):
    trained = train(
        noisy_rings(60)[0], algorithm=algorithm, params={"rounds": 2000, "depth": 2, **params}, folds=2
    )
    assert json.dumps(
        [trained.model.summary.model_dump(), trained.model.history.model_dump()], allow_nan=False
    )
    assert np.isfinite([trained.report.margins, trained.report.influence]).all()


@pytest.mark.parametrize("fields", [{}, ONE_BOOSTER])
@pytest.mark.parametrize("labels", [[0, 1], [0, 0, 1], [0] * 20 + [1] * 20 + [2]])
def test_a_class_with_fewer_rows_than_folds_trains_with_a_warning(labels, fields):
    trained = train({"x": np.sqrt(np.arange(len(labels)) + 0.5), "y": labels}, **fields)
    assert trained.warnings
    assert predict(trained.model, {"x": [1.0]}).probabilities.shape == (1, max(labels) + 1)


def test_class_weights_do_not_make_clean_labels_look_wrong():
    random = np.random.default_rng(0)
    y = random.random(1500) < 0.05
    a, b = random.normal(size=(2, 1500)) + 2.5 * y
    model = train({"a": a, "b": b, "y": y}, class_weight="balanced", **ONE_BOOSTER).model
    assert model.summary.estimated_noise < 0.01


def test_weights_that_sum_to_one_are_proportions():
    columns, _ = noisy_rings(256)
    tiny, plain = fit_once(columns | {"w": np.full(256, 1 / 256)}, weight="w"), fit_once(columns)
    np.testing.assert_array_equal(predict(tiny, columns).votes, predict(plain, columns).votes)


def test_a_column_of_random_words_changes_no_answer():
    columns, _ = noisy_rings(300)
    words = np.random.default_rng(0).choice([f"{a}{b}ing" for a in "bdfgklmnpr" for b in "aeiou"], (300, 8))
    wordy = columns | {"notes": [" ".join(row) for row in words]}
    plain, model = train(columns, folds=2).model, train(wordy, folds=2).model
    assert model.summary.features[-1].type == "text"
    np.testing.assert_array_equal(predict(model, wordy).probabilities, predict(plain, columns).probabilities)
