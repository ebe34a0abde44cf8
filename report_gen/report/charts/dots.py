"""A row per group, with a dot and its range in each of one to three panels."""

from collections.abc import Sequence
from typing import NamedTuple

from report_gen.report.charts.canvas import FULL_WIDTH, Chart, LabelStyle, Plot

ROW, _FRONT_ROW = 15.5, 17.5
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


def dot_chart(
    names: Sequence[str], panels: Sequence[Panel], alt: str, caption: str = "", widest: float = 165
) -> Chart:
    """The names take as much room as they need, up to `widest`."""
    top, rows = _TITLES if panels[0].title else 1, len(names)
    chart = Chart(top + rows * ROW + _TICKS, alt, caption)
    left = min(max(60, 14 + 5 * max(map(len, names))), widest)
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


class Row(NamedTuple):
    """One row of page one's chart."""

    name: str
    dot: Dot | None
    value: str
    ring: float | None = None
    """What was expected."""


def front_chart(
    rows: Sequence[Row], alt: str, caption: str, keys: tuple[str, str] | None = None, zero: str = ""
) -> Chart:
    """One panel, with each row's value in place of an axis.

    `keys` name the ring and the dot, such as "expected" and "happened", above the first row.
    `zero` names a dashed line at 0, for values of either sign.
    """
    top = 12 if keys or zero else 1
    chart = Chart(top + len(rows) * _FRONT_ROW + 2, alt, caption, narrows=True)
    left = min(max(100, 20 + 7.2 * max(len(row.name) for row in rows)), 230)  # room on a phone too
    ends = [x for row in rows for x in (*(row.dot or ())[:3], row.ring) if x is not None]
    low, high = min([0, *ends]), max([*ends, *[0] * bool(zero)], default=1)
    scale = low, high + (0.04 * (high - low) or 1)
    width = FULL_WIDTH - left - 16 - 8 * max(3, *(len(row.value) for row in rows))
    plot = Plot(chart, left, top, width, len(rows) * _FRONT_ROW, scale, (len(rows), 0))
    for place, (name, dot, value, ring) in enumerate(rows):
        y = place + 0.5
        right, middle = plot.at(scale[1], y)
        style: LabelStyle = "flagged" if dot and dot.flagged else "plain"
        chart.label((0, middle), name, room=left - 8)
        chart.label((right + 10, middle), value, style, room=FULL_WIDTH - right - 10)
        plot.mark("line", "grid", *((x, y) for x in scale))
        if dot:
            plot.estimate((dot.value, y), (dot.low, y), (dot.high, y), flagged=dot.flagged)
        if ring is not None:
            plot.mark("ring", "muted", (ring, y))
    if zero:
        plot.mark("dashes", "muted", *((0, y) for y in plot.y))
        chart.label((plot.at(0, 0)[0], 5), zero, "small", "centre", 80)
    if keys and rows[0].dot and rows[0].ring is not None:
        _name_marks(plot, {keys[0]: rows[0].ring, keys[1]: rows[0].dot.value})
    return chart


def _name_marks(plot: Plot, places: dict[str, float]) -> None:
    """Each name is centred over its mark, unless they would overlap."""
    (first, a), (second, b) = sorted(((t, plot.at(x, 0)[0]) for t, x in places.items()), key=_x)
    shift = max(0, 4.2 * (len(first) + len(second)) - (b - a)) / 2
    past = max(0, b + shift + 2.2 * len(second) - plot.left - plot.width - 8)  # over the values
    a, b = a - past, b - past
    plot.chart.label((a - shift, 5), first, "small", "centre", 80)
    plot.chart.label((b + shift, 5), second, "small", "centre", 80)


def _x(label: tuple[str, float]) -> float:
    return label[1]
