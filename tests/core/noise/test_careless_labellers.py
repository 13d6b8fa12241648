import numpy as np

from tests.support.fitting import noisy_rings, predict, train


def test_knowing_the_labellers_gives_a_better_model():
    columns, truth = noisy_rings(500, noise=0)
    random = np.random.default_rng(1)
    who = random.integers(3, size=len(truth))
    columns["y"] = np.where(who > 0, random.integers(2, size=len(truth)), truth)
    test, expected = noisy_rings(2000, noise=0, seed=1)
    fields = {"learner": "tree", "folds": 3}
    knowing = train(columns | {"who": who}, labeller="who", **fields).model
    errors = [
        np.mean(predict(model, test).labels != expected)
        for model in (knowing, train(columns, **fields).model)
    ]
    assert errors[0] < 0.6 * errors[1]
