"""The peers of `auto`. Each gets one-hot, median-filled, standardised features and one thread."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import lightgbm
import numpy as np
import pandas as pd
from catboost import CatBoostClassifier
from cleanlab.count import num_label_issues
from cleanlab.filter import find_label_issues
from cleanlab.rank import get_label_quality_scores
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_predict
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from benchmarks.labelled import Split

FOLDS = StratifiedKFold(4, shuffle=True, random_state=0)
QUIET = {"n_jobs": 1, "verbose": -1}


@dataclass(frozen=True)
class Answer:
    labels: np.ndarray
    probabilities: np.ndarray | None
    suspicion: np.ndarray | None  # of each training row
    cpu_seconds: float
    estimated_noise: float | None = None
    noise_range: list[float] | None = None
    worst_labeller: int | None = None


def _cleanlab(features, labels):
    unseen = cross_val_predict(
        lightgbm.LGBMClassifier(**QUIET), features, labels, cv=FOLDS, method="predict_proba"
    )
    kept = ~find_label_issues(labels, unseen, n_jobs=1)
    return lightgbm.LGBMClassifier(**QUIET).fit(features[kept], labels[kept]), lambda: unseen


def _tuned_lightgbm(features, labels):
    classes = labels.max() + 1
    task = {"objective": "binary"} if classes == 2 else {"objective": "multiclass", "num_class": classes}
    tried = []
    for leaves in (4, 12, 31):
        params = {"num_leaves": leaves, "learning_rate": 0.05, **QUIET}
        stop = lightgbm.early_stopping(30, verbose=False)
        curves = lightgbm.cv(params | task, lightgbm.Dataset(features, labels), 1000, FOLDS, callbacks=[stop])
        losses = next(iter(curves.values()))
        tried.append((losses[-1], leaves, lightgbm.LGBMClassifier(n_estimators=len(losses), **params)))
    best = min(tried)[2]
    return best.fit(features, labels), lambda: cross_val_predict(
        best, features, labels, cv=FOLDS, method="predict_proba"
    )


def _tuned_svm(features, labels):
    grid = {"C": [0.3, 3, 30], "gamma": np.array([0.2, 1, 5]) / features.shape[1]}
    return GridSearchCV(SVC(), grid, cv=3).fit(features, labels), None


def _as_is(make: Callable[[], object]):
    return lambda features, labels: (make().fit(features, labels), None)


CATBOOST, LIGHTGBM, SVM = "CatBoost, defaults", "LightGBM, defaults", "RBF SVM, 3×3 grid"
TUNED_LIGHTGBM = "LightGBM, leaves and rounds cross-validated"
CLEANLAB = "LightGBM after cleanlab drops suspects"
FOREST = "Random forest, 300 trees"
PEERS = {
    "scikit-learn AdaBoost, 200 trees of depth 3": _as_is(
        lambda: AdaBoostClassifier(DecisionTreeClassifier(max_depth=3), n_estimators=200, random_state=0)
    ),
    LIGHTGBM: _as_is(lambda: lightgbm.LGBMClassifier(**QUIET)),
    FOREST: _as_is(lambda: RandomForestClassifier(300, random_state=0)),
    CLEANLAB: _cleanlab,
    CATBOOST: _as_is(lambda: CatBoostClassifier(thread_count=1, verbose=0, allow_writing_files=False)),
    SVM: _tuned_svm,
    TUNED_LIGHTGBM: _tuned_lightgbm,
}


def ask_peer(name: str, split: Split) -> Answer:
    """The time covers the fit alone. Suspects are cleanlab's ranking of the out-of-fold probabilities."""
    train, test = _numbers(split)
    began = time.process_time()
    model, out_of_fold = PEERS[name](train, split.given)
    seconds = time.process_time() - began
    unseen = out_of_fold() if out_of_fold and (split.flipped.any() or name == CLEANLAB) else None
    return Answer(
        model.predict(test).ravel(),
        model.predict_proba(test) if hasattr(model, "predict_proba") else None,
        None if unseen is None else -get_label_quality_scores(split.given, unseen),
        seconds,
        None if unseen is None else num_label_issues(split.given, unseen) / len(unseen),
    )


def _numbers(split: Split) -> tuple[np.ndarray, np.ndarray]:
    both = pd.get_dummies(pd.concat([split.train, split.test]), dtype=float)
    count = len(split.train)
    both = both.fillna(both[:count].median()).to_numpy(float)
    spreads = both[:count].std(axis=0)
    both = (both - both[:count].mean(axis=0)) / np.where(spreads > 0, spreads, 1)
    return both[:count], both[count:]
