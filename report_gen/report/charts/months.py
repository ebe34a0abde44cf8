"""A figure month by month, in small panels two abreast. A missing month leaves a gap."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from report_gen.report.charts.canvas import FULL_WIDTH, Chart, Plot
from report_gen.report.charts.dots import Dot

_TITLE, _PLOT, _TICKS, _AXIS, _GUTTER = 20, 62, 20, 30, 22
_MOST_TICKS = 4
_SPARK_WIDTH, _SPARK_HEIGHT = 130, 26


class Series(NamedTuple):
    """Each sequence has one entry a month."""

    title: str
    hint: str
    dots: Sequence[Dot | None]
    few: Sequence[bool]
    ticks: dict[float, str]
    level: float | None = None
    """A dashed line across the months."""
    backdrop: Sequence[float | None] = ()
    """A dashed line through them."""


def month_chart(months: Sequence[str], panels: Sequence[Series], alt: str, caption: str) -> Chart:
    height, width = _TITLE + _PLOT + _TICKS, (FULL_WIDTH - _GUTTER) / 2
    chart = Chart(height * -(-len(panels) // 2), alt, caption)
    step = -(-len(months) // _MOST_TICKS)
    ticks = {float(index): months[index] for index in range(len(months) - 1, -1, -step)}
    for index, series in enumerate(panels):
        left, top = index % 2 * (width + _GUTTER), index // 2 * height
        chart.label((left, top + 7), series.title, "strong", room=width, after=series.hint)
        scales = (-0.5, len(months) - 0.5), (min(series.ticks), max(series.ticks))
        plot = Plot(chart, left + _AXIS, top + _TITLE, width - _AXIS - 12, _PLOT, *scales)
        plot.x_ticks(ticks, 46)
        _draw(plot, series)
    return chart


def _draw(plot: Plot, series: Series) -> None:
    plot.y_ticks(series.ticks)
    if series.level is not None:
        plot.mark("dashes", "muted", *((x, series.level) for x in plot.x))
    for month, value in enumerate(series.backdrop):
        if value is not None:
            plot.mark("dashes", "muted", (month - 0.5, value), (month + 0.5, value))
    for month, (first, second) in enumerate(pairwise(series.dots)):
        if first and second:
            plot.mark("line", "accent", (month, first.value), (month + 1, second.value))
    for month, (dot, few) in enumerate(zip(series.dots, series.few, strict=True)):
        if dot:
            ends = (month, dot.low), (month, dot.high)
            plot.estimate((month, dot.value), *ends, flagged=dot.flagged, few=few)


def sparkline(
    values: Sequence[float | None], reference: float | None, alt: str, *, flagged: bool
) -> Chart | None:
    """A line with no axis, ending in a dot. None with fewer than two values."""
    known = [(place, value) for place, value in enumerate(values) if value is not None]
    if len(known) < 2:
        return None
    levels = [value for _, value in known] + ([] if reference is None else [reference])
    low, high = min(levels), max(levels)
    # A scale fitted to the values alone would make mere noise look like a collapse.
    margin = max(0, 0.25 * max(map(abs, levels)) - (high - low)) / 2 or 1e-9
    chart = Chart(_SPARK_HEIGHT, alt, width=_SPARK_WIDTH)
    scales = (0, len(values) - 1), (low - margin, high + margin)
    plot = Plot(chart, 1, 4, _SPARK_WIDTH - 6, _SPARK_HEIGHT - 8, *scales)
    if reference is not None:
        plot.mark("dashes", "muted", *((x, reference) for x in plot.x))
    plot.mark("course", "accent", *known)
    plot.mark(*(("diamond", "flagged") if flagged else ("dot", "accent")), known[-1])
    return chart
