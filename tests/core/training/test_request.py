import pytest

from softmargin.errors import InvalidInputError
from softmargin.limits import Limits
from softmargin.training.request import TrainRequest, check_request


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"params": {"deph": 3}}, "'deph' does not apply"),
        ({"algorithm": "adaboost", "params": {"c": 0.1}}, "'c' does not apply to adaboost"),
        ({"algorithm": "adaboost", "learner": "rbf", "params": {"depth": 2}}, "with the rbf learner"),
        ({"params": {"depth": 0}}, "'depth' is 0, but should be greater than or equal to 1"),
        ({"params": {"depth": [3.0, 3.5]}}, "'depth' is 3.5, but should be a valid integer"),
        ({"params": {"depth": True}}, "'depth' is true, but should be a valid integer"),
        ({"params": {"c": float("nan")}}, "'c' is NaN"),
        ({"params": {"depth": b"3"}}, "should be a valid integer"),
        ({"params": {"c": []}}, "empty list"),
        ({"params": {"c": [[0.1]]}}, "should be a valid number"),
        ({"algorithm": "lp_reg", "params": {"nu": 0}}, "'nu' is 0"),
        ({"params": {"rounds": 10**9}}, "the limit is 10,000"),
        ({"learner": "rbf", "params": {"centers": 501}}, "the limit is 500"),
        ({"params": {"rounds": list(range(1, 20)), "depth": list(range(1, 20))}}, "combinations"),
        ({"folds": 1}, "at least 2"),
        ({"folds": 0}, "leaves auto nothing to choose by"),
        ({"algorithm": "adaboost_reg", "folds": 0}, "nothing to choose 'c' by"),
        ({"algorithm": "adaboost", "folds": 0, "params": {"depth": [2, 3]}}, "nothing to choose 'depth' by"),
    ],
)
def test_a_bad_request_names_its_cause(fields, message):
    with pytest.raises(InvalidInputError, match=message):
        check_request(TrainRequest(target="y", **fields), Limits())
