"""Page one's kind of chart, a few rows with a value on each, with its caption."""

from collections.abc import Callable, Iterable, Sequence

from report_gen.report.charts.canvas import Chart
from report_gen.report.charts.dots import Dot, Row, front_chart
from report_gen.report.tables import to_dot
from report_gen.report.view import FEW_CASES, View
from report_gen.results import Estimate, Finding, Group
from report_gen.results.questions.causes import Band

MOST_CHART_ROWS = 6


def row_chart(
    view: View,
    rows: Sequence[Row],
    about: str,
    keys: tuple[str, str] | None = None,
    *,
    zero: str = "",
    groups: Iterable[Group] = (),
) -> Chart | None:
    """`about` starts the caption, which warns of any small one among the rows' `groups`."""
    alt = f"{about} {'; '.join(f'{row.name}: {row.value}' for row in rows)}."
    notes = view.words.say("Bars show the likely range.") + few_note(view, groups)
    notes += view.thin_note(row.value for row in rows)
    return front_chart(rows, alt, f"{about} {notes}", keys, zero) if rows else None


def few_note(view: View, groups: Iterable[Group]) -> str:
    """What "(few)" means, if one of the groups has it. Starts with a space."""
    if any(view.count("cases", group) < FEW_CASES for group in groups):
        return " " + view.words.say("Few: under {n} {cases}.", n=FEW_CASES)
    return ""


def peers_chart(
    view: View,
    lead: Finding,
    what: str,
    figure: Callable[[Group], Estimate | None],
    *,
    ring: Callable[[Group], float | None] = lambda group: None,
    keys: tuple[str, str] | None = None,
    zero: str = "",
    is_fault: bool = False,
) -> Chart | None:
    """A finding's group among those of its column or, for a combination, beside its two groups.

    A fault spills into its neighbours' figures, so with `is_fault` only faults are marked.
    """
    w, own = view.words, lead.group
    parents = [{column: label} for column, label in own.items()]
    peers = list(filter(figure, view.groups(*own) if len(own) == 1 else [own, *parents]))
    shown = view.shown(peers, MOST_CHART_ROWS, [own])
    estimates = sorted(filter(None, map(figure, shown)), key=lambda e: (e.group != own, -e.value))
    faults = [fault.group for fault in view.faults]
    marked = [own, *(group for group in shown if view.is_flagged(lead.code, group))]
    rows = [
        Row(
            view.row_label(e.group, named=len(own) > 1),
            to_dot(e, e.group in marked and (e.group in faults or not is_fault)),
            view.figure(e),
            ring(e.group),
        )
        for e in estimates
    ]
    about = f"{what}."
    if len(own) == 1:
        about = w.say("{what}, by {column}.", what=what, column=view.column(*own))
    if len(shown) < len(peers):
        about += " " + w.say("Not all groups are shown.")
    return row_chart(view, rows, about, keys, zero=zero, groups=shown)


def band_row(name: str, band: Band, value: str) -> Row:
    """What happened in a band of the scores, with a ring for what was expected."""
    is_off = not band.low <= band.expected <= band.high
    return Row(name, Dot(band.observed, band.low, band.high, is_off), value, band.expected)
