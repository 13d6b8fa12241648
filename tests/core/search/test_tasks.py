"""A task's result depends on the task alone."""

import numpy as np

from softmargin.features.preparation import prepare
from softmargin.features.roles import Roles
from softmargin.learners.sample import Sample
from softmargin.limits import Limits
from softmargin.search.folds import Fold
from softmargin.search.parameters import expand
from softmargin.search.tasks import Task, TaskRunner
from softmargin.tables.reading import read_rows
from softmargin.threads import Threads
from tests.support.texts import topic_texts


def test_a_fold_owes_nothing_to_an_earlier_one_with_the_same_training_rows():
    """As in a split by a column of two times, or in the heat of a race."""
    texts, labels = topic_texts(200, 2)
    labels[::4] ^= 1  # or any scores of the texts would give the same trees
    table = read_rows([[*row] for row in zip(texts, labels.tolist(), strict=True)], ["body", "y"], Limits())
    data = prepare(table, Roles(target="y"), Limits())
    sample = Sample(data.encoded, data.encoder.levels, data.labels, data.row_weights, 2)
    assert sample.rows.sparse
    earlier = np.arange(100)
    folds = [Fold(earlier, np.arange(100, 150)), Fold(earlier, np.arange(150, 200))]
    candidates = expand("adaboost", "tree", {"rounds": 3}, sample)

    def votes_of_last(*numbers):
        runner = TaskRunner(sample, lambda count: folds, 0, Threads())
        tasks = [Task(candidates=candidates, fold=(number, 2)) for number in numbers]
        return [runner.run(task, lambda: None) for task in tasks][-1].votes

    assert np.array_equal(votes_of_last(0, 1), votes_of_last(1))
