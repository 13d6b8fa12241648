"""`softmargin.Classifier` as scikit-learn's users hold it, and beside the service."""

import json
import pickle
import signal
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_info, threadpool_limits

import softmargin
from softmargin import progress
from softmargin.errors import ConflictError, InvalidInputError, SoftmarginWarning
from softmargin.training.request import TrainRequest

pytestmark = pytest.mark.filterwarnings("ignore::softmargin.errors.SoftmarginWarning")

QUICK = {"algorithm": "adaboost_reg", "params": {"c": 0.1, "rounds": 10}, "folds": 2}
POINTS = np.random.default_rng(0).normal(size=(120, 3))
SIDES = (POINTS[:, 0] > 0).astype(int)


def quick(**keywords):
    return softmargin.Classifier(**QUICK | keywords)


@pytest.fixture(scope="module")
def table():
    """A column of each kind that a frame can hold."""
    rng = np.random.default_rng(1)
    size = rng.normal(size=200)
    return pd.DataFrame(
        {
            "customer_id": [f"C{row:05}" for row in rng.permutation(200)],
            "size": np.where(rng.random(200) < 0.1, np.nan, size).astype(np.float32),
            "zone": pd.Categorical(rng.choice([30, 10, 20], 200)),
            "left": np.where(size + rng.normal(size=200) / 2 > 0, "yes", "no"),
            "plan": rng.choice(np.array(["basic", "plus", None]), 200),
            "calls": pd.array(rng.choice(np.array([1, 2, 3, None]), 200), "Int64"),
            "joined": pd.Timestamp("2024-01-01", tz="Asia/Tokyo")
            + pd.to_timedelta(rng.random(200), "D") * 99,
            "active": rng.random(200) < 0.5,
        }
    )


@pytest.fixture(scope="module")
def model(table):
    return softmargin.Classifier(seed=3, folds=2).fit(table.drop(columns="left"), table["left"])


def test_every_field_of_a_training_request_is_a_keyword():
    keywords = softmargin.Classifier().get_params()
    assert set(keywords) - {"n_jobs", "verbose"} == set(TrainRequest.model_fields) - {"target"}
    for name, default in TrainRequest(target="y").model_dump(exclude={"target"}).items():
        assert keywords[name] in (None, default)
    assert [name for name in keywords if name not in softmargin.Classifier.__doc__] == []


def test_the_service_gives_the_same_model_and_each_loads_the_others_file(service, table, model, tmp_path):
    expected = model.predict_proba(table)
    model.save(tmp_path / "file")
    with softmargin.Client(service.url) as client:
        trained = client.train(table, name="twin", target="left", seed=3, folds=2).model
        imported = client.import_model(tmp_path / "file", name="twin").model
        for reference in trained, imported:
            np.testing.assert_allclose(client.predict(reference, table).probabilities, expected, atol=1e-6)
        loaded = softmargin.load(client.export_model(trained))
        suspects, margins = client.suspects(trained, limit=9).suspects, client.margins(trained, table).margins
    np.testing.assert_allclose(loaded.predict_proba(table), expected, atol=1e-6)
    np.testing.assert_allclose(model.margins(table, table["left"]), margins, atol=1e-6)
    columns = ["row", "id", "label", "suggested", "score", "margin", "influence"]
    pd.testing.assert_frame_equal(model.suspects(9)[columns], pd.DataFrame(suspects)[columns])


def test_a_frames_columns_are_found_by_name_and_an_arrays_by_position(table, model):
    features, expected = table.drop(columns="left"), model.predict_proba(table)
    assert model.feature_names_in_.tolist() == features.columns.tolist()
    for rows in table.iloc[:, ::-1], features.to_numpy(), features.to_dict("records"):
        np.testing.assert_array_equal(model.predict_proba(rows), expected)
    assert model.predict_proba(table.head(0)).shape == (0, 2)


def test_every_way_to_pass_a_table_gives_one_model():
    named = dict(zip("abc", POINTS.T, strict=True))
    expected = quick().fit(POINTS, SIDES).predict_proba(POINTS)
    for X, y in (
        (pd.DataFrame(named, index=range(500, 380, -1)), pd.Series(SIDES)),
        (pd.DataFrame(POINTS), SIDES.tolist()),
        (pd.DataFrame(POINTS, columns=["a", "a", " "]), SIDES),
        (pl.DataFrame(named), pl.Series(SIDES)),
        (pl.DataFrame({"side": SIDES} | named), "side"),
        (POINTS.tolist(), SIDES),
    ):
        fitted = quick().fit(X, y)
        np.testing.assert_array_equal(fitted.predict_proba(X), expected)
        np.testing.assert_array_equal(fitted.predict_proba(POINTS), expected)
        assert isinstance(fitted.suspects(), pd.DataFrame if isinstance(X, pd.DataFrame) else pl.DataFrame)


@pytest.mark.parametrize(
    "classes",
    [
        np.array([False, True]),
        np.array([-1, 1], np.int8),
        np.array([0.5, 2.0], np.float32),
        np.array(["10", "9"]),
        np.array([" no", " yes"], object),
        np.array([b"a", b"b"]),
        np.array(["2024-01-01", "2025-01-01"], "datetime64[D]"),
        pd.Categorical([7, 9]),
        pd.array([0, 1], "Int64"),
    ],
)
def test_labels_come_back_as_they_went_in(classes):
    fitted = quick().fit(POINTS, classes[SIDES])
    np.testing.assert_array_equal(fitted.classes_, np.asarray(classes), strict=True)
    assert np.mean(fitted.predict(POINTS) == classes[SIDES]) > 0.95
    assert np.mean(fitted.margins(POINTS, classes[SIDES]) > 0) > 0.95


def test_a_row_with_no_label_or_no_weight_is_left_out():
    labels, weights = np.where(np.arange(120) < 5, np.nan, SIDES), np.arange(120) < 110
    with pytest.warns(SoftmarginWarning, match="5 rows with no label"):
        fitted = quick().fit(POINTS, labels, sample_weight=weights)
    assert sorted(fitted.suspects()["row"]) == list(range(5, 110))
    assert np.flatnonzero(np.isnan(fitted.margins(POINTS, labels))).tolist() == list(range(5))


@pytest.mark.parametrize("learner", ["tree", "rbf", "svm"])
@pytest.mark.parametrize(
    ("algorithm", "params"),
    [("adaboost", {}), ("adaboost_reg", {"c": 0.1}), ("lp_reg", {"nu": 0.2}), ("qp_reg", {"c": 1})],
)
def test_every_algorithm_and_learner_of_the_papers_is_reachable(algorithm, params, learner):
    fitted = quick(algorithm=algorithm, learner=learner, params=params | {"rounds": 3}, folds=0)
    assert fitted.fit(POINTS, SIDES).score(POINTS, SIDES) > 0.8
    assert (fitted.summary_.algorithm, fitted.summary_.learner) == (algorithm, learner)
    with pytest.raises(ConflictError, match="folds=0"):
        fitted.predict_proba(POINTS)


def test_it_works_in_a_pipeline_and_a_parallel_search():
    assert cross_val_score(make_pipeline(StandardScaler(), quick()), POINTS, SIDES, cv=2).min() > 0.9
    both = (POINTS[:, 0] > 0) & (POINTS[:, 1] > 0)
    search = GridSearchCV(quick(), {"params__rounds": np.array([1, 20])}, cv=2, n_jobs=2, scoring="roc_auc")
    assert search.fit(POINTS, both).best_score_ > 0.9
    assert search.best_estimator_.params == {"c": 0.1, "rounds": search.best_params_["params__rounds"]}


def test_a_pickle_answers_alike_and_leaves_the_table_behind(table, model):
    copy = pickle.loads(pickle.dumps(model))
    np.testing.assert_array_equal(copy.predict_proba(table), model.predict_proba(table))
    pd.testing.assert_frame_equal(copy.suspects(), model.suspects())
    assert "plan" in model.suspects(values=True)
    with pytest.raises(ConflictError, match="no training table"):
        copy.suspects(values=True)
    assert not hasattr(clone(model), "classes_")


def test_a_loaded_model_takes_the_array_that_it_was_fitted_on(tmp_path):
    padded = np.column_stack([np.zeros(120), POINTS])
    fitted = quick(ignore=[3]).fit(padded, SIDES)
    fitted.save(tmp_path / "file")
    loaded = softmargin.load(tmp_path / "file")
    np.testing.assert_array_equal(loaded.predict_proba(padded), fitted.predict_proba(padded))
    assert loaded.feature_importances_.argmax() == 1
    assert [feature.name for feature in loaded.summary_.features] == ["column_2", "column_3"]
    with pytest.raises(ConflictError, match="model file"):
        loaded.suspects()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model, table: model.predict(table.drop(columns="plan")), "no column 'plan'"),
        (lambda model, table: model.predict(table.assign(size=["1"] * 199 + ["big"])), "'size'.*row 199"),
        (lambda model, table: model.predict(POINTS), "3 features.*expecting 7"),
        (lambda model, table: model.margins(table, ["no"] * 199 + ["maybe"]), "'maybe' in row 199"),
        (lambda model, table: model.margins(table, ["no"]), "1 row"),
        (lambda model, table: model.suspects(-1), "`limit`"),
        (lambda model, table: quick().fit(table, table["left"]), "still holds the labels"),
        (lambda model, table: quick().fit(table, "lft"), "Did you mean 'left'"),
        (lambda model, table: quick().fit(POINTS, [1, "a"] * 60), "all text, all numbers"),
        (lambda model, table: quick().fit(POINTS, SIDES, -SIDES), f"in row {SIDES.argmax()}"),
        (lambda model, table: quick(folds=99).fit(POINTS, SIDES), "'folds' cannot be 99"),
        (lambda model, table: softmargin.load(b"not a model"), "not a model file"),
    ],
)
def test_wrong_input_is_a_named_error_with_its_place(model, table, call, message):
    with pytest.raises(InvalidInputError, match=message):
        call(model, table)


def test_threads_change_no_model_and_the_process_is_left_as_it_was():
    def fit(threads):
        with threadpool_limits(threads, "blas"):
            before = threadpool_info()
            fitted = quick(learner="rbf", params={"c": 0.1, "rounds": 2}, n_jobs=threads).fit(POINTS, SIDES)
            assert threadpool_info() == before
            return fitted.predict_proba(POINTS)

    np.testing.assert_array_equal(fit(1), fit(2))


def test_only_a_long_fit_shows_progress(capsys, monkeypatch):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 600)
    quick().fit(POINTS, SIDES)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    quick().fit(POINTS, SIDES)
    assert "softmargin: measuring" in capsys.readouterr().err


def test_a_large_batch_is_scored_on_threads_as_its_rows_are_alone(table, model):
    threaded = pickle.loads(pickle.dumps(model)).set_params(n_jobs=2)
    found = threaded.predict_proba(pd.concat([table] * 100))
    np.testing.assert_allclose(found, np.tile(model.predict_proba(table), (100, 1)), atol=1e-6)


def test_a_warning_points_at_the_callers_line(table, model):
    with pytest.warns(SoftmarginWarning, match="gold") as caught:
        model.predict(table.assign(plan="gold"))
    assert caught[0].filename == __file__


def test_ctrl_c_stops_every_thread_of_a_fit(monkeypatch):
    reports = []

    def interrupt_once(display, share, stage):
        reports.append(share)
        if len(reports) == 20:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    monkeypatch.setattr(progress.ProgressDisplay, "show", interrupt_once)
    slow = quick(params={"c": 0.1, "rounds": 10_000, "depth": 1}, n_jobs=2)
    with pytest.raises(KeyboardInterrupt):
        slow.fit(POINTS, np.random.default_rng(0).integers(2, size=120))
    assert len(reports) < 20_000  # the whole fit reports each of its 30,000 rounds


def test_a_released_export_loads_and_answers_as_it_did():
    folder = Path(__file__).parents[1] / "formats" / "version_1"
    answers = json.loads((folder / "answers.json").read_text())
    with (folder / "kept-1.safetensors").open("rb") as file:
        loaded = softmargin.load(file)
    expected = answers["predictions"]["kept@1"]
    assert loaded.predict(answers["rows"]).tolist() == expected["labels"]
    np.testing.assert_allclose(loaded.predict_proba(answers["rows"]), expected["probabilities"], atol=1e-4)
