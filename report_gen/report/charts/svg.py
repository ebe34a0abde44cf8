"""Draws a chart's marks, with no axes and no text to measure, and one path for each kind."""

import io
import re
from collections.abc import Sequence

import numpy as np
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.colors import to_rgb
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from report_gen.report.charts.canvas import Chart, Point, Shape
from report_gen.report.colours import FLAGGED, tint

_INKS = {"flagged": FLAGGED, "muted": "#5b6675", "grid": "#d9dee5"}
_STROKES: dict[Shape, float] = {  # drawn in this order
    "line": 0.7,
    "dashes": 0.7,
    "course": 1.3,
    "range": 3.2,
    "ring": 1.1,
    "dot": 0,
    "diamond": 0,
}
_MARKERS = {
    "ring": Path.circle(radius=2.75),
    "dot": Path.circle(radius=3),
    "diamond": Path.unit_regular_polygon(4).transformed(Affine2D().scale(4.1)),
}
_NEEDLESS_DIGITS = re.compile(r"(?<=\d\.\d\d)\d+")
_NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))


def to_svg(chart: Chart, accent: str) -> bytes:
    text = io.StringIO()
    inks = _INKS | {"accent": accent}
    from_the_top = Affine2D().scale(1, -1).translate(0, chart.height)
    renderer = RendererSVG(chart.width, chart.height, text, metadata=_NO_METADATA)  # type: ignore[no-untyped-call]
    for shape, ink in sorted(chart.marks, key=lambda key: list(_STROKES).index(key[0])):
        colour = to_rgb(tint(inks[ink], 0.6) if shape == "range" else inks[ink])
        pen = renderer.new_gc()
        pen.set_foreground(colour)
        pen.set_linewidth(_STROKES[shape])
        pen.set_capstyle("round" if shape == "range" else "butt")
        if shape == "dashes":
            pen.set_dashes(0, (2.8, 2.1))
        fill = to_rgb("white") if shape == "ring" else colour if shape in _MARKERS else None
        renderer.draw_path(pen, _path(shape, chart.marks[shape, ink]), from_the_top, fill)  # type: ignore[no-untyped-call]
    renderer.finalize()  # type: ignore[no-untyped-call]
    return " ".join(_NEEDLESS_DIGITS.sub("", text.getvalue()).split()).encode()


def _path(shape: Shape, lines: Sequence[Sequence[Point]]) -> Path:
    if marker := _MARKERS.get(shape):
        parts = [Path(np.add(marker.vertices, at), marker.codes) for line in lines for at in line]
    else:
        parts = [Path(line) for line in lines if line]
    path = Path.make_compound_path(*parts)
    path.should_simplify = False  # or the caller's matplotlib settings would change the bytes
    return path
