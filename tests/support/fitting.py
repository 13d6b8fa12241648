"""Training without the service, from arrays."""

import numpy as np

from softmargin.encoded import Encoded
from softmargin.learners.sample import Sample
from softmargin.limits import Limits
from softmargin.tables.reading import read_rows
from softmargin.training.request import TrainRequest
from softmargin.training.trainer import Trainer


def trainer(columns, threads=1, **fields):
    """The column `y` is the target."""
    rows = list(zip(*(np.asarray(values).tolist() for values in columns.values()), strict=True))
    table = read_rows([list(row) for row in rows], list(columns), Limits())
    return Trainer(table, TrainRequest(target="y", **fields), Limits(), threads)


def train(columns, **fields):
    return trainer(columns, **fields).train()


def fit_once(columns, algorithm="adaboost", weight=None, **params):
    return train(columns, algorithm=algorithm, params=params, folds=0, weight=weight).model


def predict(model, columns):
    names = model.encoder.names
    rows = list(zip(*(np.asarray(columns[name]).tolist() for name in names), strict=True))
    return model.predict(model.encoder.encode_rows([list(row) for row in rows])[0])


def noisy_rings(rows, classes=2, noise=0.15, seed=0):
    """The class is the ring that (a, b) lies in, and c is useless. Also gives the true classes."""
    random = np.random.default_rng(seed)
    a, b, c = random.normal(size=(3, rows)).round(3)
    truth = ((1 - np.exp(-(a**2 + b**2) / 2)) * classes).astype(int)
    others = (truth + random.integers(1, classes, rows)) % classes
    return {"a": a, "b": b, "c": c, "y": np.where(random.random(rows) < noise, others, truth)}, truth


def sample_of(matrix, labels, levels=None):
    matrix, labels = np.ascontiguousarray(matrix, np.float32), np.asarray(labels, np.int32)
    levels = np.zeros(matrix.shape[1], np.int32) if levels is None else np.array(levels, np.int32)
    return Sample(Encoded(matrix), levels, labels, np.ones(len(labels)), int(labels.max()) + 1)
