"""Tries to read training rows out of exports, as someone who holds only the file could."""

import numpy as np
import pytest
from scipy.spatial import KDTree

from softmargin.learners.gaussian.anonymity import GROUP, group_means
from softmargin.learners.gaussian.machines import Machines
from softmargin.learners.gaussian.nets import Nets
from softmargin.learners.least_squares.predictor import KernelExpansion
from softmargin.model.file import dump_model, load_arrays, load_model
from softmargin.model.upgrade import read_summary
from tests.support.fitting import fit_once, train

ROWS, WIDTH = 173, 7


def table(copies=1):
    """A smooth boundary, which draws in the kernel members, and a few far rows that invite a centre each."""
    random = np.random.default_rng(0)
    x = random.normal(size=(ROWS, WIDTH)) * np.where(np.arange(ROWS) < 5, 15, 1)[:, None]
    labels = (x @ random.normal(size=WIDTH) > 0) ^ (random.random(ROWS) < 0.1)
    x, labels = np.tile(x, (copies, 1)), np.tile(labels, copies)
    return x, {f"x{number}": column for number, column in enumerate(x.T)} | {"y": labels}


def recovered_rows(model, x):
    """How many rows a centre lies on, far nearer than to any other row."""
    found = set()
    for member in load_model(dump_model(model)).scorer.members:
        held = member.hypotheses
        if not isinstance(held, KernelExpansion | Nets | Machines):
            continue
        rows = held.space.transform(x[:ROWS].astype(np.float32))
        if isinstance(held, KernelExpansion):
            rows, centres = held.metric.apply(rows), held.centres.T
        else:
            centres = held.vectors.T if isinstance(held, Machines) else np.hstack(held.centers).T
        distances, nearest = KDTree(rows).query(centres, 2)
        found |= set(nearest[distances[:, 0] < 0.1 * distances[:, 1], 0])
    return len(found)


@pytest.mark.parametrize("copies", [1, 6])
def test_no_row_can_be_read_from_a_default_model(copies):
    x, columns = table(copies)
    model = train(columns, folds=2).model
    assert any(isinstance(member.hypotheses, KernelExpansion) for member in model.scorer.members)
    assert recovered_rows(model, x) == 0
    assert not model.summary.holds_training_rows
    for name, array in load_arrays(dump_model(model)).items():
        assert not {ROWS, len(x)} & set(array.shape), name


@pytest.mark.parametrize("steps", [0, 3])
def test_no_centre_of_a_net_sits_on_a_row(steps):
    x, columns = table(copies=6)
    params = {"centers": 24, "steps": steps, "rounds": 10}
    model = train(columns, algorithm="adaboost", learner="rbf", params=params, folds=0).model
    assert recovered_rows(model, x) == 0
    assert not model.summary.holds_training_rows


def test_the_same_attempt_reads_an_svm_which_says_so():
    x, columns = table()
    model = train(columns, algorithm="adaboost", learner="svm", params={"rounds": 5}, folds=0).model
    assert recovered_rows(model, x) > 20
    assert model.summary.holds_training_rows


@pytest.mark.parametrize("rows", [3, 5, 23, 60])
def test_each_centre_is_the_mean_of_five_rows_that_no_other_has(rows):
    points = np.repeat(np.eye(rows, dtype=np.float32), 2, axis=0)
    members = group_means(points, np.arange(2 * rows) // 2 % 3, most=100) * GROUP
    np.testing.assert_allclose(members.sum(axis=1), GROUP if rows >= GROUP else 0, rtol=1e-6)
    assert members.sum(axis=0).max() < 1.001


@pytest.mark.parametrize(("learners", "holds"), [(["tree"], False), (["tree", "svm"], True), (["rbf"], True)])
def test_a_model_of_version_1_is_judged_by_its_members(learners, holds):
    stored = fit_once(table()[1], rounds=1).summary.model_dump(exclude={"holds_training_rows"})
    stored["members"] = [stored["members"][0] | {"learner": learner} for learner in learners]
    assert read_summary(stored).holds_training_rows == holds
