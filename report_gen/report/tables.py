"""Figures as table cells and chart panels, with their ranges, flags and warnings."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

from report_gen.declarations import CHECKS, METRICS
from report_gen.report.blocks import Block, Cell, KeyFigure, Table, Text
from report_gen.report.charts.canvas import round_ticks
from report_gen.report.charts.dots import Dot, Panel
from report_gen.report.view import FEW_CASES, THIN, THIN_FIGURE, View
from report_gen.report.words.vocabulary import metric_name, reason_name
from report_gen.results import FEWEST_SHOWN, At, Estimate, Figure, Group, Unavailable

_LONGEST_IN_TABLE = 80
_LONGEST_PANEL_TITLE = 28
_NARROWEST_NAMES = 10
_ROUGH = 0.05
CHECK_OF = {
    **{check.metric: code for code, check in CHECKS.items() if check.question == "groups"},
    "calibration_gap": "calibration-gap",
    "relative_bias": "bias-gap",
}
"""The check that marks a figure in a table."""


def figure_cell(
    view: View, figure: Figure | None, *, flagged: bool = False, inline: bool = False
) -> Cell:
    """A figure's cell. `inline` puts the range beside the figure instead of under it."""
    if isinstance(figure, Estimate):
        text, small = view.figure(figure), view.span(figure)
        text += THIN if small and figure.n < THIN_FIGURE else ""
        look = Cell(text, style="flagged" if flagged else "strong" if small else "plain")
    else:
        small = reason_name(view.words, figure.reason) if isinstance(figure, Unavailable) else ""
        look = Cell("–", style="muted")
    return Cell(look.text, "" if inline else small, small if inline else "", style=look.style)


def key_figure(view: View, estimate: Estimate | None, meaning: str) -> KeyFigure | None:
    """A share, for page one. Its range is written where it is uncertain by over 5 points."""
    if estimate is None:
        return None
    w, metric, dot = view.words, estimate.metric, to_dot(estimate)
    is_rough = dot and max(dot.high - dot.value, dot.value - dot.low) > _ROUGH
    span = view.plausibly(estimate) if is_rough else ""
    if estimate.n < THIN_FIGURE:
        span = "; ".join(filter(None, [span, w.say("of only {n}", n=estimate.n)]))
    unit = w.say("in {scale}", scale=view.out_of(metric))
    return KeyFigure(view.figure(estimate), unit, meaning, span, metric)


def count_cell(view: View, cases: float) -> Cell:
    return Cell(view.words.number(cases), badge=view.words.say("few") if cases < FEW_CASES else "")


def size_cell(
    view: View, group: Group, analysis: str = "performance", at: At | None = None
) -> Cell:
    cases = view.figures.estimate("cases", group, analysis, at)
    return cases_cell(view, cases) if cases else count_cell(view, view.count("cases", group))


def cases_cell(view: View, cases: Figure | None) -> Cell:
    """A number of cases. Under sampling weights: the weighted cases, over the rows."""
    if not isinstance(cases, Estimate):
        return count_cell(view, 0)
    w, cell = view.words, count_cell(view, cases.n)
    if not view.settings.weight:
        return cell
    return replace(cell, text=w.score(cases.value), under=w.say_n("{n} row", "{n} rows", cases.n))


def name_cell(view: View, group: Group) -> Cell:
    """The cell with a group's name.

    For a table that has no column of sizes to warn of a small group.
    """
    is_few = view.count("cases", group) < FEW_CASES
    return Cell(view.full_name(group), badge=view.words.say("few") * is_few)


def head_cell(view: View, metric: str) -> Cell:
    name = metric_name(view.words, metric)
    if view.scale(metric) == 100:
        return Cell(name.plain, name.technical)
    return Cell(name.plain, view.words.say("in {scale}", scale=view.out_of(metric)))


def performance_table(
    view: View, groups: Sequence[Group], metrics: Sequence[str], note: str = ""
) -> Table:
    metrics = [m for m in metrics if METRICS[m].applies_to(view.audit.scoring.kind)]
    head = [Cell(""), head_cell(view, "cases"), *(head_cell(view, m) for m in metrics)]
    rows = []
    for group in groups:
        figures = view.figures.row(group)
        cells = (
            figure_cell(view, figures.get(m), flagged=view.is_flagged(CHECK_OF.get(m, ""), group))
            for m in metrics
        )
        whole = sum(map(len, group.values())) <= _LONGEST_IN_TABLE
        rows.append([Cell(view.label(group, whole=whole)), size_cell(view, group), *cells])
    return Table(head, rows, room_for_nouns(head, 21, 9), note=table_note(view, rows, note))


def room_for_nouns(head: Sequence[Cell], first: int, *more: int) -> tuple[int, ...]:
    """Widths under which a long word in a head is not split, at the first column's expense."""
    rest = len(head) - 1 - len(more)
    usual = [*more, *[(100 - first - sum(more)) / rest] * rest]
    needed = [max(map(_width, cell.text.split()), default=0) for cell in head[1:]]
    if all(need <= width for need, width in zip(needed, usual, strict=True)):
        return first, *more
    widths = [max(math.ceil(n), int(width)) for n, width in zip(needed, usual, strict=True)]
    left = 100 - sum(widths)
    return (left, *widths) if left >= _NARROWEST_NAMES else (first, *more)


def _width(word: str) -> float:
    """In a head, with its padding, as a percentage of the page."""
    return 1.9 + sum(0.5 if c in "fijlrt" else 1.4 if c in "mwMW" else 0.9 for c in word)


def table_note(view: View, rows: Sequence[Sequence[Cell]], note: str = "") -> str:
    """Adds the meaning of the asterisk, where a cell has one."""
    return (note + view.thin_note(cell.text for row in rows for cell in row[1:])).strip()


def few_cases_warning(view: View, groups: Sequence[Group]) -> list[Block]:
    w = view.words
    sizes = [size for group in groups if (size := view.count("cases", group)) < FEW_CASES]
    if not sizes:
        return []
    text = w.say("In a group marked “few”, a single {case} moves the figures. Read the range.")
    if min(sizes) < FEWEST_SHOWN:
        text += " " + w.say("Under {n}, only the size is shown.", n=FEWEST_SHOWN)
    return [Text(text, w.say("Fewer than {n} {cases}.", n=FEW_CASES), style="warning")]


def rest_note(view: View, shown: int, total: int) -> str:
    if shown >= total:
        return ""
    w = view.words
    counts = {"shown": w.number(shown), "total": w.number(total)}
    which = w.say("Shown: the largest {shown} of {total}.", **counts)
    if not shown:
        return w.say("The groups are too small for this table. They are in audit.json.")
    if any(finding.group for finding in view.flagged):
        which = w.say("Shown: {shown} of {total}, any that are flagged and the largest.", **counts)
    return f"{which} {w.say('The rest are in audit.json, and in the Excel form of this report.')}"


def to_dot(estimate: Estimate | None, flagged: bool = False) -> Dot | None:
    if estimate is None or estimate.low is None or estimate.high is None:
        return None
    return Dot(estimate.value, estimate.low, estimate.high, flagged)


def share_ticks(view: View, metric: str, dots: Sequence[Dot | None]) -> dict[float, str]:
    """The ticks of a share's axis.

    From none to all, unless the share is rare. A ranking starts near chance.
    """
    ticks = [0.0, 0.5, 1.0]
    if metric == "auc" and all(dot.low >= 0.25 for dot in dots if dot):
        ticks = [0.25, 0.5, 0.75, 1.0][all(dot.low >= 0.5 for dot in dots if dot) :]
    elif view.scale(metric) > 100:
        furthest = max((min(dot.high, 3 * dot.value) for dot in dots if dot), default=1)
        ticks = round_ticks(0, furthest or 1, 3)
    return {tick: view.words.score(tick * view.scale(metric)) for tick in ticks}


def performance_panel(view: View, groups: Sequence[Group], metric: str) -> Panel:
    code, overall = CHECK_OF.get(metric, ""), view.estimate(metric)
    dots = [to_dot(view.estimate(metric, g), view.is_flagged(code, g)) for g in groups]
    w, scale = view.words, view.out_of(metric)
    hint = {
        "recall": w.say("out of 100; higher is better"),
        "false_positive_rate": w.say("out of {scale}; lower is better", scale=scale),
        "auc": w.say("out of 100; 50 is chance"),
    }[metric]
    ticks, title = share_ticks(view, metric, dots), metric_name(w, metric).plain
    if metric == "recall" and len(title) > _LONGEST_PANEL_TITLE:
        title = w.say("Found")
    return Panel(dots, ticks, overall.value if overall else None, title, hint)


def describe_spread(view: View, groups: Sequence[Group], metric: str) -> str:
    """The groups' figures in words, for a chart's alternative text."""
    return describe(view, filter(None, (view.estimate(metric, group) for group in groups)))


def describe(view: View, figures: Iterable[Estimate]) -> str:
    """The lowest and the highest of one metric's estimates, in a sentence."""
    estimates = sorted(figures, key=lambda estimate: estimate.value)
    if not estimates:
        return ""
    return view.words.say(
        "{metric}: from {low} for {first} to {high} for {last}.",
        metric=metric_name(view.words, estimates[0].metric).plain,
        low=view.figure(estimates[0]),
        first=view.name(estimates[0].group),
        high=view.figure(estimates[-1]),
        last=view.name(estimates[-1].group),
    )
