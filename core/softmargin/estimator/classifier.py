"""The estimator: its keywords, and the groups of methods that it is put together from."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO, Literal, Self

from sklearn.base import ClassifierMixin
from sklearn.utils import Tags

from softmargin.estimator.evaluating import Evaluating
from softmargin.estimator.inspecting import Inspecting
from softmargin.estimator.predicting import Predicting
from softmargin.estimator.reporting import Reporting
from softmargin.estimator.reviewing import Reviewing
from softmargin.estimator.saving import Saving

Column = str | int  # a name, or a position in an array


class Classifier(
    ClassifierMixin,
    Evaluating,
    Inspecting,
    Reviewing,
    Predicting,
    Reporting,
    Saving,
):
    """A classifier for tables whose labels are partly wrong. It needs no tuning and no server.

    The keywords are the fields of the service's `POST /train`, and the same table, keywords and seed give
    the same model here as there. A column is given by its name or its position.

    Parameters
    ----------
    algorithm : {"auto", "adaboost", "adaboost_reg", "lp_reg", "qp_reg"}
        "auto" tries several kinds of model by cross-validation, and blends the best.
    learner : {"tree", "rbf", "svm"}, optional
        What is boosted. By default trees; "auto" then searches several.
    params : dict, optional
        Such as {"rounds": 200, "depth": [3, 6]}. A list of values is searched by cross-validation.
        In a grid search, `params__depth` sets one of them.
    folds : int, optional
        By default chosen from the table's size. 0 fits once, with no probabilities or suspects.
    ignore, keep, categorical : list of columns, optional
        Columns to leave out; to use although they look like ids; to treat as categories.
    id_column : column, optional
        It names the rows in `suspects`, and is no feature. By default it is inferred.
    weight : column, optional
        It holds row weights, in place of `sample_weight`.
    labeller : column, optional
        It says who gave each label, and is no feature. By default it is found by a name such as "annotator".
    class_weight : "balanced" or dict, optional
        It moves the answers, and not the probabilities. A class that is not listed has weight 1.
    threshold : dict, optional
        Such as {"yes": 0.2}: one class, and the probability from which `predict` answers with it.
    group : column, optional
        It names the entity of each row, such as a customer. Validation holds out whole entities.
    time : column, optional
        Dates or numbers. Validation scores later rows by earlier ones.
    split : {"auto", "random"}
        "auto" looks for such a column by itself. "random" says that new rows will be drawn like these.
    seed : int
        Decides the folds and every other random choice.
    time_limit : float, optional
        Seconds, after which the best model so far is kept. That model need not be repeatable.
    n_jobs : int, optional
        Threads, or -1 for every core. By default up to 8 cores. It does not change the model.
    verbose : bool, optional
        Whether a fit shows its progress. By default it does after three seconds.

    Attributes
    ----------
    classes_ : array of shape (classes,)
    n_features_in_ : int
    feature_names_in_ : array of shape (n_features_in_,), if X had column names
    feature_importances_ : array of shape (n_features_in_,)
    estimated_noise_ : float, the share of the training labels that are wrong
    noise_range_ : (float, float), where that share lies, at 95%
    summary_, history_ : what the service's `/models/{ref}` and `/history` say

    Examples
    --------
    >>> table = polars.read_csv("examples/churn.csv")
    >>> model = softmargin.Classifier().fit(table, "churned")
    >>> model.predict_proba(table).shape
    (1500, 2)
    >>> model.suspects(5)["row"]
    """

    def __init__(
        self,
        *,
        algorithm: str = "auto",
        learner: str | None = None,
        params: Mapping[str, Any] | None = None,
        folds: int | None = None,
        ignore: Sequence[Column] | None = None,
        keep: Sequence[Column] | None = None,
        categorical: Sequence[Column] | None = None,
        id_column: Column | None = None,
        weight: Column | None = None,
        labeller: Column | None = None,
        class_weight: Literal["balanced"] | Mapping[Any, float] | None = None,
        threshold: Mapping[Any, float] | None = None,
        group: Column | None = None,
        time: Column | None = None,
        split: Literal["auto", "random"] = "auto",
        seed: int = 0,
        time_limit: float | None = None,
        n_jobs: int | None = None,
        verbose: bool | None = None,
    ) -> None:
        self.algorithm = algorithm
        self.learner = learner
        self.params = params
        self.folds = folds
        self.ignore = ignore
        self.keep = keep
        self.categorical = categorical
        self.id_column = id_column
        self.weight = weight
        self.labeller = labeller
        self.class_weight = class_weight
        self.threshold = threshold
        self.group = group
        self.time = time
        self.split = split
        self.seed = seed
        self.time_limit = time_limit
        self.n_jobs = n_jobs
        self.verbose = verbose

    def set_params(self, **keywords: Any) -> Self:
        """As in scikit-learn. `params__depth=3` sets one entry of `params`."""
        nested = [name for name in keywords if name.startswith("params__")]
        entries = {name.removeprefix("params__"): keywords.pop(name) for name in nested}
        super().set_params(**keywords)
        if entries:
            self.params = {**(self.params or {}), **entries}
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        tags.non_deterministic = self.time_limit is not None
        return tags


def load(file: str | os.PathLike[str] | bytes | BinaryIO) -> Classifier:
    """A fitted `Classifier` from a model file: one that `save` wrote, or an export of any released service.

    Parameters
    ----------
    file : path, bytes or open file

    Examples
    --------
    >>> softmargin.load("churn.safetensors").predict(table)
    """
    if isinstance(file, str | os.PathLike):
        file = Path(file).read_bytes()
    return Classifier._from_file(file if isinstance(file, bytes) else file.read())
