"""Margins or votes as an SVG picture: the cumulative distribution above, the histogram below."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape

from softmargin.reports.drift import DriftReport
from softmargin.reports.margins import Bin, MarginReport, Point

WIDTH, HEIGHT = 760, 520
LEFT, RIGHT = 64, 570
INK, MUTED, RULE, WRONG, BAR = "#1f2933", "#616e7c", "#e4e7eb", "#fdf0ee", "#7b93ad"
# Okabe and Ito's palette, which colour-blind readers can tell apart.
CLASS_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00")
_SOLID = f'stroke="{INK}" stroke-width="2.5"'
_DASHED = f'stroke="{MUTED}" stroke-width="1.5" stroke-dasharray="5 4"'
NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Panel:
    """Maps margins within ±reach, and shares up to `ceiling`, to pixels."""

    top: int
    bottom: int
    reach: float
    ceiling: float

    def x(self, margin: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * (margin + self.reach) / (2 * self.reach), 1)

    def y(self, share: float) -> float:
        return round(self.bottom - (self.bottom - self.top) * share / self.ceiling, 1)


@dataclass(frozen=True)
class Curve:
    name: str
    points: Sequence[Point]
    stroke: str


def draw_margins(report: MarginReport, title: str) -> str:
    figures = (
        f"{report.rows:,} rows · {report.error:.1%} at or below zero · "
        f"smallest margin {report.min:.3f} · mean {report.mean:.3f}"
    )
    scale = "margin (left of zero, the vote is against the label)"
    return _draw(title, figures, _curves(report), report.histogram, scale)


def draw_drift(report: DriftReport, title: str) -> str:
    """The votes on some rows beside validation's."""
    figures = f"{report.rows:,} rows · features drifted: {sum(item.drifted for item in report.features)}"
    if report.expected_error is not None:
        figures += (
            f" · expected error {report.expected_error:.1%}, in validation {report.validation_error:.1%}"
        )
    both = (("these rows", report.votes, _SOLID), ("validation", report.validation_votes, _DASHED))
    curves = [Curve(name, votes.cdf, stroke) for name, votes, stroke in both if votes]
    known = report.votes or report.validation_votes
    scale = "margin of the largest vote"
    if known and len(known.labels) == 2:
        scale = f"margin in favour of {_shortened(str(known.labels[1].label), 40)}"
    return _draw(title, figures, curves, report.votes.histogram if report.votes else [], scale)


def _draw(title: str, figures: str, curves: Sequence[Curve], histogram: Sequence[Bin], scale: str) -> str:
    reach = curves[0].points[-1].margin if curves else 1.0
    tallest = max((entry.share for entry in histogram), default=0)
    upper = Panel(92, 332, reach, ceiling=1.0)
    lower = Panel(376, 466, reach, next(top for top in (0.1, 0.2, 0.4, 0.6, 1.0) if tallest <= top))
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" role="img" '
        f'viewBox="0 0 {WIDTH} {HEIGHT}" font-family="system-ui, sans-serif" font-size="12">',
        f"<title>{_escaped(title)}</title>",
        _box(0, 0, WIDTH, HEIGHT, "white"),
        _text(LEFT, 30, _shortened(title, 70), f'font-size="16" font-weight="600" fill="{INK}"'),
        _text(LEFT, 51, figures),
        *_axes(upper, "Share of rows at or below a margin", rules=4),
        *(_line(upper, curve) for curve in reversed(curves)),
        *_legend(curves, upper.top + 6),
        *_axes(lower, "Share of rows in each bin", rules=2),
        *_bars(lower, histogram),
        *_margin_scale(lower, scale),
        "</svg>",
    ]
    return "\n".join(parts)


def _curves(report: MarginReport) -> list[Curve]:
    """With more classes than colours, those of most error are the ones worth a line."""
    curves = [Curve("all rows", report.cdf, _SOLID)]
    worst = sorted(report.by_class, key=lambda entry: -entry.error)[: len(CLASS_COLOURS)]
    shown = [entry for entry in report.by_class if entry in worst]
    for entry, colour in zip(shown, CLASS_COLOURS, strict=False):
        curves.append(Curve(f"class {entry.label}", entry.cdf, f'stroke="{colour}" stroke-width="1.5"'))
    if report.bound:
        curves.append(Curve("theoretical bound", report.bound, _DASHED))
    return curves


def _axes(panel: Panel, caption: str, rules: int) -> Iterator[str]:
    yield _text(LEFT, panel.top - 10, caption, f'fill="{INK}"')
    yield _box(LEFT, panel.top, panel.x(0), panel.bottom, WRONG)
    for step in range(rules + 1):
        share = panel.ceiling * step / rules
        yield f'<path d="M{LEFT} {panel.y(share)}H{RIGHT}" stroke="{RULE}"/>'
        yield _text(LEFT - 8, panel.y(share) + 4, f"{share:.0%}", f'text-anchor="end" fill="{MUTED}"')
    yield f'<path d="M{panel.x(0)} {panel.top}V{panel.bottom}" stroke="{MUTED}" stroke-width="0.5"/>'


def _margin_scale(panel: Panel, caption: str) -> Iterator[str]:
    centred = f'text-anchor="middle" fill="{MUTED}"'
    for step in range(-2, 3):
        margin = panel.reach * step / 2
        yield _text(panel.x(margin), panel.bottom + 18, f"{margin:g}".replace("-", "−"), centred)
    yield _text(panel.x(0), panel.bottom + 40, caption, centred)


def _line(panel: Panel, curve: Curve) -> str:
    points = " ".join(f"{panel.x(point.margin)},{panel.y(point.share)}" for point in curve.points)
    return f'<polyline points="{points}" fill="none" stroke-linejoin="round" {curve.stroke}/>'


def _bars(panel: Panel, histogram: Sequence[Bin]) -> Iterator[str]:
    for entry in histogram:
        if entry.rows:
            top = min(panel.y(entry.share), panel.bottom - 1)  # a lone outlier still shows
            yield _box(panel.x(entry.low) + 0.5, top, panel.x(entry.high) - 0.5, panel.bottom, BAR)


def _legend(curves: Sequence[Curve], top: int) -> Iterator[str]:
    for place, curve in enumerate(curves):
        y = top + 22 * place
        yield f'<path d="M{RIGHT + 16} {y}h22" {curve.stroke}/>'
        yield _text(RIGHT + 44, y + 4, _shortened(curve.name, 20), f'fill="{INK}"')


def _box(left: float, top: float, right: float, bottom: float, fill: str) -> str:
    size = f'width="{right - left:.1f}" height="{bottom - top:.1f}"'
    return f'<rect x="{left:.1f}" y="{top:.1f}" {size} fill="{fill}"/>'


def _text(x: float, y: float, words: str, style: str = f'fill="{MUTED}"') -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{_escaped(words)}</text>'


def _escaped(words: str) -> str:
    return escape(NOT_IN_XML.sub(" ", words))


def _shortened(words: str, length: int) -> str:
    return words if len(words) <= length else words[: length - 1] + "…"
