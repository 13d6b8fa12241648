import numpy as np
import pytest

from softmargin.errors import InvalidInputError
from softmargin.reports.margins import describe_margins

MARGINS = np.array([0.5, -1.0, 0.0, 1.0 + 1e-9, 0.25])
LABELS = np.array([0, 2, 2, 0, 0])
CLASSES = ["a", "b", "c"]


def test_the_figures_of_a_small_case():
    report = describe_margins(MARGINS, LABELS, CLASSES)
    assert (report.rows, report.min, report.mean, report.error) == (5, -1, 0.15, 0.4)
    assert [report.quantiles[share] for share in ("0.01", "0.5", "0.99")] == [-1, 0.25, 1]
    shares = {point.margin: point.share for point in report.cdf}
    assert [shares[margin] for margin in (-1, -0.01, 0, 0.5, 0.99, 1)] == [0.2, 0.2, 0.4, 0.8, 0.8, 1]
    assert [entry.high for entry in report.histogram if entry.rows] == [-0.95, 0, 0.25, 0.5, 1]
    assert [(entry.label, entry.rows, entry.error) for entry in report.by_class] == [("a", 3, 0), ("c", 2, 1)]
    assert report.bound is None


@pytest.mark.parametrize(("largest", "reach"), [(0, 0.01), (0.03, 0.05), (0.2, 0.2), (0.6, 1)])
def test_the_grid_fits_the_margins(largest, reach):
    report = describe_margins(np.array([-largest, largest]), LABELS[:2], CLASSES)
    assert (report.cdf[0].margin, report.cdf[-1].margin, report.cdf[-1].share) == (-reach, reach, 1)
    assert sum(entry.rows for entry in report.histogram) == 2


def test_weights_act_like_repeated_rows():
    copies = np.array([1, 4, 2, 1, 3])
    weighted = describe_margins(MARGINS, LABELS, CLASSES, weights=copies.astype(float))
    repeated = describe_margins(MARGINS.repeat(copies), LABELS.repeat(copies), CLASSES)
    for ours, theirs in zip([weighted, *weighted.by_class], [repeated, *repeated.by_class], strict=True):
        assert (ours.cdf, ours.quantiles) == (theirs.cdf, theirs.quantiles)
        assert ours.mean == pytest.approx(theirs.mean)
        assert [entry.share for entry in ours.histogram] == [entry.share for entry in theirs.histogram]


@pytest.mark.parametrize(
    ("influence", "rows"),
    [(None, [11, 12, 14, 10, 13]), (np.array([0.1, 0.1, 0.5, 0, 0.3]), [12, 14, 10, 11, 13])],
)
def test_support_patterns_go_by_influence_or_else_by_margin(influence, rows):
    report = describe_margins(MARGINS, LABELS, CLASSES, rows=np.arange(10, 15), influence=influence)
    assert [pattern.row for pattern in report.support_patterns] == rows
    assert report.support_patterns[0].label == "c"


@pytest.mark.parametrize("classes", [[False, True], [0, 1], [0.5, 1.0], ["0", "1"]])
def test_labels_keep_their_type(classes):
    report = describe_margins(MARGINS[:2], np.array([0, 1]), classes)
    assert repr([entry.label for entry in report.by_class]) == repr(classes)


def test_no_rows_is_an_error():
    with pytest.raises(InvalidInputError, match="no margins"):
        describe_margins(MARGINS[:0], LABELS[:0], CLASSES)
