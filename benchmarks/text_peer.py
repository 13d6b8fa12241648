"""The peer on tables with text: scikit-learn's logistic regression over TF-IDF weighted n-grams."""

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, QuantileTransformer

_MOST_CATEGORIES = 40
_NGRAMS = {"word": (1, 2), "char_wb": (2, 4)}


def filled(frame: pd.DataFrame) -> pd.DataFrame:
    """Missing strings as empty ones, which is how the peer must be given every frame."""
    return frame.fillna(dict.fromkeys(frame.select_dtypes(exclude="number"), ""))


def tfidf_features(frame: pd.DataFrame) -> ColumnTransformer:
    """Unfitted. Strings of many values become n-grams, other strings one-hot, and numbers normal."""
    numbers = list(frame.select_dtypes("number"))
    strings = [name for name in frame if name not in numbers]
    texts = [name for name in strings if frame[name].nunique() > _MOST_CATEGORIES]
    normal = QuantileTransformer(
        n_quantiles=min(len(frame), 200), output_distribution="normal", random_state=0
    )
    parts = [
        ("numbers", make_pipeline(SimpleImputer(strategy="median"), normal), numbers),
        (
            "categories",
            OneHotEncoder(handle_unknown="ignore"),
            [name for name in strings if name not in texts],
        ),
    ]
    for number, name in enumerate(texts):
        for analyzer, lengths in _NGRAMS.items():
            ngrams = TfidfVectorizer(
                analyzer=analyzer, ngram_range=lengths, sublinear_tf=True, max_features=20_000
            )
            parts.append((f"{analyzer}{number}", ngrams, name))
    return ColumnTransformer(parts)


def fit_tfidf(frame: pd.DataFrame, labels: np.ndarray) -> Pipeline:
    """The fitted features and regression, with C chosen by log loss on three folds."""
    features = tfidf_features(frame)
    folds = StratifiedKFold(3, shuffle=True, random_state=0)
    search = GridSearchCV(
        LogisticRegression(max_iter=300), {"C": [1, 5, 25]}, scoring="neg_log_loss", cv=folds
    )
    search.fit(features.fit_transform(frame), labels)
    return make_pipeline(features, search.best_estimator_)
