"""A chart is marks and labels at positions in points, measured from its top left corner."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

FULL_WIDTH = 487.0
Ink = Literal["accent", "flagged", "muted", "grid"]
Shape = Literal["line", "dashes", "course", "range", "dot", "ring", "diamond"]
Align = Literal["left", "centre", "right"]
LabelStyle = Literal["plain", "strong", "small", "flagged"]
Point = tuple[float, float]


class Label(NamedTuple):
    """`left`, `top` and `width` are percentages of the chart, so that it can scale."""

    text: str
    after: str
    style: LabelStyle
    align: Align
    left: float
    top: float
    width: float


@dataclass
class Chart:
    height: float
    alt: str
    """What the chart shows, for a reader who cannot see it."""
    caption: str = ""
    marks: dict[tuple[Shape, Ink], list[Sequence[Point]]] = field(default_factory=dict)
    labels: list[Label] = field(default_factory=list)
    width: float = FULL_WIDTH
    narrows: bool = False
    """A phone shows it `narrowed`, and any other chart by scrolling."""

    def mark(self, shape: Shape, ink: Ink, points: Sequence[Point]) -> None:
        self.marks.setdefault((shape, ink), []).append(points)

    def narrowed(self, width: float) -> "Chart":
        """As tall as before, so that a phone has room for its labels."""
        ratio = width / self.width
        marks: dict[tuple[Shape, Ink], list[Sequence[Point]]] = {
            kind: [[(x * ratio, y) for x, y in points] for points in lines]
            for kind, lines in self.marks.items()
        }
        return replace(self, marks=marks, width=width)

    def label(
        self,
        at: Point,
        text: str,
        style: LabelStyle = "plain",
        align: Align = "left",
        room: float = 120,
        after: str = "",
    ) -> None:
        """One line, centred on `at` from top to bottom, and cut short beyond `room`."""
        left = at[0] - room * {"left": 0, "centre": 0.5, "right": 1}[align]
        box = left / self.width, at[1] / self.height, room / self.width
        self.labels.append(Label(text, after, style, align, *(round(100 * x, 2) for x in box)))


@dataclass(frozen=True)
class Plot:
    """A rectangle of a chart, with the data's own scales. y grows upwards."""

    chart: Chart
    left: float
    top: float
    width: float
    height: float
    x: tuple[float, float]
    y: tuple[float, float]

    def at(self, x: float, y: float) -> Point:
        across = min(max((x - self.x[0]) / (self.x[1] - self.x[0]), 0), 1)
        up = min(max((y - self.y[0]) / (self.y[1] - self.y[0]), 0), 1)
        return self.left + across * self.width, self.top + (1 - up) * self.height

    def mark(self, shape: Shape, ink: Ink, *points: Point) -> None:
        self.chart.mark(shape, ink, [self.at(*point) for point in points])

    def estimate(
        self, point: Point, low: Point, high: Point, *, flagged: bool = False, few: bool = False
    ) -> None:
        """A dot on its range. What is flagged changes shape as well as colour."""
        ink: Ink = "flagged" if flagged else "accent"
        self.mark("range", ink, low, high)
        self.mark("diamond" if flagged else "ring" if few else "dot", ink, point)

    def x_ticks(self, ticks: dict[float, str], room: float) -> None:
        for value, text in ticks.items():
            x, y = self.at(value, self.y[0])
            self.chart.label((x, y + 7), text, "small", "centre", room)

    def y_ticks(self, ticks: dict[float, str]) -> None:
        for value, text in ticks.items():
            self.mark("line", "grid", (self.x[0], value), (self.x[1], value))
            x, y = self.at(self.x[0], value)
            self.chart.label((x - 6, y), text, "small", "right", min(40, self.left - 6))


def round_ticks(low: float, high: float, most: int = 4) -> list[float]:
    """Round values from at or under `low` to at or over `high`, in at most `most` steps."""
    high = max(high, low + 1e-6)
    steps = (unit * 10.0**power for power in range(-7, 16) for unit in (1, 2, 5))
    for step in steps:
        first, last = int((low + step * 1e-9) // step), -int((-high + step * 1e-9) // step)
        if last - first <= most:
            break
    return [round(index * step, 10) for index in range(first, last + 1)]
