"""A row per group, with a dot and its range in each of one to three panels."""

from collections.abc import Sequence
from typing import NamedTuple

from report_gen.report.charts.canvas import FULL_WIDTH, Chart, LabelStyle, Plot

ROW = 15.5
_TICKS, _TITLES, _GUTTER, _VALUES = 15, 25, 30, 70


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
    values: Sequence[tuple[str, str]] = ()
    """Each row's figure and its range, to stand at the right."""
    rings: Sequence[float | None] = ()
    """Each row's figure as audited, where its dot shows another."""
    joined: bool = False
    """A line leads from each ring to its dot."""


def dot_chart(names: Sequence[str], panels: Sequence[Panel], alt: str, caption: str = "") -> Chart:
    top, rows = _TITLES if panels[0].title else 1, len(names)
    chart = Chart(top + rows * ROW + _TICKS, alt, caption)
    left = min(max(60, 14 + 5 * max(map(len, names))), 165)
    gutter = _VALUES + 12 if panels[0].values else _GUTTER
    width = (FULL_WIDTH - left + (0 if panels[0].values else gutter - 8)) / len(panels) - gutter
    for row, name in enumerate(names):
        chart.label((0, top + (row + 0.5) * ROW), name, room=left - 8)
    for index, panel in enumerate(panels):
        scale = min(panel.ticks), max(panel.ticks)
        x = left + index * (width + gutter)
        _draw(Plot(chart, x, top, width, rows * ROW, scale, (rows, 0)), panel, width + gutter - 4)
    return chart


def _draw(plot: Plot, panel: Panel, room: float) -> None:
    if panel.title:
        plot.chart.label((plot.left, 6), panel.title, "strong", room=room)
        plot.chart.label((plot.left, 17), panel.hint, "small", room=room)
    if panel.reference is not None:
        plot.mark("dashes", "muted", *((panel.reference, y) for y in plot.y))
    for row, dot in enumerate(panel.dots):
        y = row + 0.5
        plot.mark("line", "grid", *((x, y) for x in plot.x))
        if panel.rings and (ring := panel.rings[row]) is not None:
            plot.mark("ring", "muted", (ring, y))
            if dot and panel.joined:
                plot.mark("line", "muted", (ring, y), (dot.value, y))
        if dot:
            plot.estimate((dot.value, y), (dot.low, y), (dot.high, y), flagged=dot.flagged)
        if panel.values:
            (value, span), (right, middle) = panel.values[row], plot.at(plot.x[1], y)
            style: LabelStyle = "flagged" if dot and dot.flagged else "strong"
            plot.chart.label((right + 8, middle), value, style, room=_VALUES, after=span)
    plot.x_ticks(panel.ticks, 30)
