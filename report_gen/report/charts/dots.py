"""A row per group, with a dot and its range in each of one to three panels."""

from collections.abc import Sequence
from typing import NamedTuple

from report_gen.report.charts.canvas import FULL_WIDTH, Chart, LabelStyle, Plot

ROW = 15.5
_TICKS, _TITLES, _GUTTER, _VALUES = 15, 25, 24, 74


class Dot(NamedTuple):
    value: float
    low: float
    high: float
    flagged: bool = False


class Panel(NamedTuple):
    dots: Sequence[Dot | None]
    ticks: dict[float, str]
    """The first and the last bound the scale."""
    reference: float | None = None
    title: str = ""
    hint: str = ""


def dot_chart(
    names: Sequence[str],
    panels: Sequence[Panel],
    alt: str,
    caption: str = "",
    values: Sequence[tuple[str, str]] = (),
) -> Chart:
    """`values` puts each row's figure and range at its right, in a chart of one panel."""
    top, rows = _TITLES if panels[0].title else 1, len(names)
    chart = Chart(top + rows * ROW + _TICKS, alt, caption)
    left = min(max(60, 14 + 5 * max(map(len, names))), 150)
    right = FULL_WIDTH - (_VALUES + 10 if values else 8)
    width = (right - left - _GUTTER * (len(panels) - 1)) / len(panels)
    for row, name in enumerate(names):
        chart.label((0, top + (row + 0.5) * ROW), name, room=left - 8)
    for index, panel in enumerate(panels):
        scale = min(panel.ticks), max(panel.ticks)
        x = left + index * (width + _GUTTER)
        _draw(Plot(chart, x, top, width, rows * ROW, scale, (rows, 0)), panel)
    for row, (value, span) in enumerate(values):
        dot, at = panels[0].dots[row], (right + 10, top + (row + 0.5) * ROW)
        style: LabelStyle = "flagged" if dot and dot.flagged else "strong"
        chart.label(at, value, style, room=_VALUES, after=span)
    return chart


def _draw(plot: Plot, panel: Panel) -> None:
    if panel.title:
        plot.chart.label((plot.left, 6), panel.title, "strong", room=plot.width + _GUTTER - 4)
        plot.chart.label((plot.left, 17), panel.hint, "small", room=plot.width + _GUTTER - 4)
    if panel.reference is not None:
        plot.mark("dashes", "muted", *((panel.reference, y) for y in plot.y))
    for row, dot in enumerate(panel.dots):
        y = row + 0.5
        plot.mark("line", "grid", *((x, y) for x in plot.x))
        if dot:
            plot.estimate((dot.value, y), (dot.low, y), (dot.high, y), flagged=dot.flagged)
    plot.x_ticks(panel.ticks, 30)
