from xml.etree import ElementTree

import numpy as np
import pytest

from softmargin.reports.margins import describe_margins
from softmargin.reports.plot import draw_margins
from softmargin.reports.theory import Bound


def draw(classes, title="model@1", bound=None):
    labels = np.arange(len(classes))
    report = describe_margins(np.linspace(0.5, -0.5, len(classes)), labels, classes, bound=bound)
    return ElementTree.fromstring(draw_margins(report, title).encode())


@pytest.mark.parametrize(
    ("words", "shown"), [("<script>&\"'", "<script>&\"'"), ("a\x00\x1bb", "a  b"), ("größe", "größe")]
)
def test_users_text_stays_text(words, shown):
    picture = draw([words, "other"], title=words)
    assert {shown, f"class {shown}"} <= {element.text for element in picture}
    assert not picture.findall(".//{*}script")


@pytest.mark.parametrize(
    ("classes", "bound", "curves"), [(2, None, 3), (2, Bound(np.array([0.2]), 0.5), 4), (40, None, 7)]
)
def test_there_is_a_curve_for_all_rows_some_classes_and_the_bound(classes, bound, curves):
    assert len(draw(list(range(classes)), bound=bound).findall("{*}polyline")) == curves
