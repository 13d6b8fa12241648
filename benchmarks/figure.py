"""Draws the figure of docs/methods.md: a hard and a soft margin on the same noisy rows."""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.datasets import make_moons

from softmargin.learners.gaussian.rbf import RbfLearner
from tests.support.direct import Ensemble, Rows, fit_ensemble

ROWS, WRONG_SHARE = 250, 0.12
METHODS = {"Hard margin: adaboost": (0.0, "#d55e00"), "Soft margin: adaboost_reg, c = 0.1": (0.1, "#009e73")}
CLASS_COLOURS, CLASS_TINTS = ("#0072b2", "#e69f00"), ("#e3eff7", "#fcf1da")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path, nargs="?", default=Path("docs/images/margins.png"))
    parser.add_argument("--quick", action="store_true", help="50 rounds in place of 1,000")
    options = parser.parse_args()

    points, truth = make_moons(ROWS, noise=0.2, random_state=0)
    is_wrong = np.random.default_rng(0).random(ROWS) < WRONG_SHARE
    training = Rows.of(points, truth != is_wrong)
    test = Rows.of(*make_moons(10_000, noise=0.2, random_state=1))
    learner = RbfLearner(training.sample, centers=12, steps=5, ridge=1e-6, scale=True, output="sign")

    figure = Figure(figsize=(13, 4.2), layout="constrained")
    *maps, curves = figure.subplots(1, 3)
    for axes, (name, (c, colour)) in zip(maps, METHODS.items(), strict=True):
        ensemble = fit_ensemble(learner, training, 50 if options.quick else 1000, seed=0, c=c)
        draw_boundary(axes, ensemble, training, is_wrong)
        axes.set_title(name)
        axes.set_xlabel(f"{test.error(ensemble.votes(test.matrix)):.1f}% error on new rows with right labels")
        margins = ensemble.votes(training.matrix) * training.signs
        curves.ecdf(margins, color=colour, linewidth=2, label=name.partition(":")[0])
    maps[0].legend(loc="lower left")
    label_curves(curves)
    options.path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(options.path, dpi=110)


def draw_boundary(axes: Axes, ensemble: Ensemble, rows: Rows, is_wrong: np.ndarray) -> None:
    xs, ys = np.meshgrid(np.linspace(-1.6, 2.6, 400), np.linspace(-1.3, 1.7, 400))
    votes = ensemble.votes(np.column_stack([xs.ravel(), ys.ravel()]).astype(np.float32)).reshape(xs.shape)
    axes.contourf(xs, ys, votes, levels=[-2, 0, 2], colors=CLASS_TINTS)
    axes.contour(xs, ys, votes, levels=[0], colors="#1f2933", linewidths=1)
    axes.scatter(*rows.matrix.T, s=14, c=np.take(CLASS_COLOURS, rows.signs > 0))
    axes.scatter(*rows.matrix[is_wrong].T, s=60, c="none", edgecolors="#1f2933", lw=0.7, label="wrong label")
    axes.set(xticks=[], yticks=[])


def label_curves(axes: Axes) -> None:
    axes.axvspan(-1, 0, color="#fdf0ee", zorder=0)
    axes.set(title="Training margins", xlabel="margin", ylabel="share of rows at or below", xlim=(-0.6, 0.6))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="upper left")


if __name__ == "__main__":
    main()
