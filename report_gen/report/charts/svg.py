"""Draws a chart's marks. With no axes and no text to measure, this takes milliseconds."""

import io
import math
from typing import Any

import matplotlib as mpl
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.lines import Line2D

from report_gen.report.charts.canvas import Chart, Shape

_INKS = {"flagged": "#c2410c", "muted": "#5b6675", "grid": "#d9dee5"}
_DOTS = {"linestyle": "none", "markeredgewidth": 0}
_SHAPES: dict[Shape, dict[str, Any]] = {  # drawn in this order
    "line": {"linewidth": 0.7},
    "dashes": {"linewidth": 0.7, "dashes": (4, 3)},
    "range": {"linewidth": 3.2, "solid_capstyle": "round"},
    "ring": _DOTS | {"marker": "o", "markersize": 5.5, "markeredgewidth": 1.1, "mfc": "white"},
    "dot": _DOTS | {"marker": "o", "markersize": 6},
    "diamond": _DOTS | {"marker": "D", "markersize": 5.8},
}
_NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))


def to_svg(chart: Chart, accent: str) -> bytes:
    text = io.StringIO()
    inks = _INKS | {"accent": accent}
    with mpl.rc_context({"svg.hashsalt": "report-gen", "path.sketch": None, "path.effects": []}):
        renderer = RendererSVG(chart.width, chart.height, text, metadata=_NO_METADATA)  # type: ignore[no-untyped-call]
        for shape, ink in sorted(chart.marks, key=lambda key: list(_SHAPES).index(key[0])):
            gap = (math.nan, math.nan)
            xs, ys = zip(
                *(p for line in chart.marks[shape, ink] for p in (*line, gap)), strict=True
            )
            colour = tint(inks[ink], 0.6) if shape == "range" else inks[ink]
            style = {"linestyle": "-", "marker": "", "mfc": colour, "mec": colour} | _SHAPES[shape]
            Line2D(xs, [chart.height - y for y in ys], color=colour, **style).draw(renderer)  # type: ignore[arg-type]
        renderer.finalize()  # type: ignore[no-untyped-call]
    return text.getvalue().encode()


def tint(colour: str, white: float) -> str:
    channels = (round(c + (255 - c) * white) for c in bytes.fromhex(colour[1:]))
    return "#" + bytes(channels).hex()
