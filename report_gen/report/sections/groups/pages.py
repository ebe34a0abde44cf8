"""Each column's groups side by side, and their combinations, for any kind of outcome."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from report_gen.declarations import METRICS
from report_gen.report.blocks import Block, Cell, Part, Section, Table, Text
from report_gen.report.row_charts import few_note
from report_gen.report.sections.groups.explanations import possible_gaps
from report_gen.report.skill import is_useless
from report_gen.report.tables import (
    few_cases_warning,
    figure_cell,
    head_cell,
    name_cell,
    performance_table,
    rest_note,
    table_note,
)
from report_gen.report.view import FEW_CASES, MOST_APPENDIX_ROWS, MOST_ROWS, View
from report_gen.report.words.vocabulary import metric_name
from report_gen.results import Estimate, Finding, Group
from report_gen.results.disclosure import folded_in
from report_gen.results.figures import distinct_groups, group_key

_OF_ONE_OUTCOME = ("recall", "false_positive_rate", "auc")
"""Metrics for which even a large group can have too few positives, or negatives."""
_MOST_COMBINED = 10
_MOST_INLINE = 2
"""So many columns have room for their ranges beside the figures."""
_OF_MANY = 9  # with its chart and notes, the column then fits a page


class Layout(NamedTuple):
    """What one kind of outcome shows of its groups."""

    codes: Sequence[str]
    """The checks that compare a group with the rest."""
    metrics: Sequence[str]
    units: str
    """The note under a table."""
    brief: Callable[[View, Finding], str]
    """A few words that name a gap."""
    no_clear_gap: str
    """Follows "By city:", where some checks cannot tell."""
    no_large_gap: str
    further: Sequence[str]
    """The metrics of the table of further figures."""
    further_units: str
    overall: Sequence[str] = ()
    """Metrics that follow that table, for all cases together only."""


def group_pages(view: View, layout: Layout) -> Part:
    """The causes tell what is flagged, so each table has only a line in the body."""
    w, part = view.words, Part(limits=[] if is_useless(view) else _limits(view, layout))
    part.key_limits = [] if is_useless(view) else _hosts_unchecked(view)
    part.sections = [_column(view, layout, n, column) for n, column in enumerate(view.columns, 1)]
    flagged = [f for f in view.flagged if _is_own(layout, f) and len(f.group) == 2]
    if flagged or (view.combinations and view.count() >= FEW_CASES and not is_useless(view)):
        part.sections.append(_combinations(view, layout, flagged))
    if not view.columns:
        table = performance_table(view, [{}], layout.metrics, layout.units)
        heading = w.say("All {cases} together")
        part.appendix.append(Section("overall", w.say("Appendix"), heading, [table]))
    part.appendix.append(_further_figures(view, layout))
    return part


def _further_figures(view: View, layout: Layout) -> Section:
    w, every = view.words, view.single_groups
    shown = view.shown(view.informative_groups, MOST_APPENDIX_ROWS)
    metrics = [m for m in layout.further if METRICS[m].applies_to(view.audit.scoring.kind)]
    counts = sum(METRICS[metric].unit == "count" for metric in metrics)
    is_roomy = len(metrics) - counts <= _MOST_INLINE
    rows = [
        [
            name_cell(view, group),
            *(figure_cell(view, figures.get(m), inline=is_roomy) for m in metrics),
        ]
        for group in ({}, *shown)
        for figures in [view.figures.row(group)]
    ]
    head = [Cell(""), *(head_cell(view, metric) for metric in metrics)]
    note = f"{layout.further_units} {rest_note(view, len(shown), len(every))}"
    widths = (20 if len(metrics) > 6 else 26, *[9] * counts)
    table = Table(head, rows, widths, note=table_note(view, rows, note))
    overall = [_item(view, figure) for figure in map(view.estimate, layout.overall) if figure]
    return Section("figures", w.say("Appendix"), w.say("Further figures"), [table, *overall])


def _item(view: View, figure: Estimate) -> Text:
    name = metric_name(view.words, figure.metric)
    lead = f"{name.plain} ({name.technical}):" if name.technical else f"{name.plain}:"
    span = "" if figure.low is None else f" ({view.plausibly(figure)})"
    return Text(f"{view.figure(figure)}{span}.", lead, style="item")


def chart_caption(view: View, shown: Sequence[Group], codes: Sequence[str]) -> str:
    w = view.words
    caption = w.say("Bars show the likely range. The dashed line is all {cases} together.")
    if any(view.is_flagged(code, group) for code in codes for group in shown):
        caption += " " + w.say("A diamond marks a gap that is too large to be chance.")
    return caption + few_note(view, shown)


def shown_of(view: View, column: str) -> list[Group]:
    every = view.groups(column)
    return view.shown(every, MOST_ROWS if len(every) <= MOST_ROWS else _OF_MANY)


def _findings(view: View, layout: Layout, groups: list[Group]) -> list[Finding]:
    return [
        finding for group in groups for finding in view.findings(group) if _is_own(layout, finding)
    ]


def _is_own(layout: Layout, finding: Finding) -> bool:
    return finding.code in layout.codes and not finding.at


def _column(view: View, layout: Layout, number: int, column: str) -> Section:
    """The tables follow each other, so only the first has the units and the overall row."""
    w, every, shown = view.words, view.groups(column), shown_of(view, column)
    findings = _findings(view, layout, every)
    flagged = [finding for finding in findings if finding.status == "flagged"]
    is_first = number == 1 or view.settings.short
    note = f"{layout.units * is_first} {rest_note(view, len(shown), len(every))}"
    rows = [*shown, {}] if is_first and len(every) > 1 else shown
    warning = few_cases_warning(view, shown)
    earlier = () if is_first else view.columns[: number - 1]
    is_new = all(few_cases_warning(view, shown_of(view, each)) != warning for each in earlier)
    blocks: list[Block] = [
        performance_table(view, rows, layout.metrics, note),
        *warning * is_new,
        *possible_gaps(view, findings, layout.brief),
    ]
    # A column in which a fault lies must not be summed up as having no gap.
    worst = sorted(flagged, key=lambda finding: -(finding.cases_harmed or 0))
    at_fault = [fault.group for fault in view.faults if fault.group in every]
    result = _result(view, layout, [*at_fault, *(finding.group for finding in worst)], findings)
    heading = w.say("By {column}: {result}", column=view.column(column), result=result)
    is_told = bool(flagged) or any(list(cause.group) == [column] for cause in view.audit.causes)
    return Section(f"column-{number}", _question(view), heading, blocks, is_told, quiet=True)


def _result(view: View, layout: Layout, with_gaps: list[Group], findings: list[Finding]) -> str:
    w = view.words
    if with_gaps:
        return w.say("gaps for {names}", names=view.names(with_gaps))
    if all(f.reason == "no-other-group" for f in findings if f.status != "not_applicable"):
        if any(finding.reason == "no-other-group" for finding in findings):
            return w.say("there is only one group, so nothing to compare")
        return w.say("errors could not be compared")
    if not any(finding.gap for finding in findings):
        return w.say("the groups are too small to compare")
    if any(finding.status == "inconclusive" for finding in findings):
        return layout.no_clear_gap
    return layout.no_large_gap


def _combinations(view: View, layout: Layout, flagged: list[Finding]) -> Section:
    w, every = view.words, view.combinations
    tested = [finding for finding in _findings(view, layout, every) if finding.gap]
    shown = distinct_groups(finding.group for finding in flagged)
    heading = w.say("Combinations: too small to compare")
    if tested:
        heading = w.say("Combinations: none stands out from its groups")
    blocks: list[Block] = []
    if flagged:
        heading = w.say("Combinations: gaps for {names}", names=view.names(shown, 1))
        rest = w.say("The rest are in audit.json, and in the Excel form of this report.")
        blocks.append(performance_table(view, shown[:_MOST_COMBINED], layout.metrics, rest))
        blocks += few_cases_warning(view, shown[:_MOST_COMBINED])
    blocks += possible_gaps(view, tested, layout.brief)
    is_open = 2 * sum(finding.status == "inconclusive" for finding in tested) > len(tested)
    doubt = w.say("Most are too small to rule a gap out.") * is_open
    if not blocks:
        return Section(
            "combinations", _question(view), f"{heading}. {doubt}".strip(), [], quiet=True
        )
    text = w.say(
        "A fault can hide where two groups overlap. {n} of the {total} combinations of two columns "
        "could be compared with the rest of both their groups.",
        n=w.number(len(distinct_groups(finding.group for finding in tested))),
        total=w.number(len(every)),
    )
    blocks.insert(0, Text(f"{text} {doubt}".strip()))
    return Section("combinations", _question(view), heading, blocks, quiet=True)


def _limits(view: View, layout: Layout) -> list[str]:
    w, limits = view.words, []
    findings = [f for f in view.audit.findings if _is_own(layout, f) and len(f.group) == 1]
    alarmed = {column for f in findings if f.status == "flagged" for column in f.group}
    alarmed |= {column for cause in view.audit.causes for column in cause.group}
    many = [column for column in view.columns if len(view.groups(column)) > MOST_ROWS]
    for column in many[:2]:
        undecided = {f.group.get(column) for f in findings if f.status == "inconclusive"} - {None}
        if len(undecided) == len(view.groups(column)):
            name = view.column(column)
            limits.append(
                w.say("By {column}, every group is too small to rule a gap out.", column=name)
            )
        elif undecided:
            limits.append(
                w.say(
                    "By {column}, {n} of the {total} groups are too small to rule a gap out.",
                    column=view.column(column),
                    n=w.number(len(undecided)),
                    total=w.number(len(view.groups(column))),
                )
            )
    findings = [f for f in findings if f.group.keys().isdisjoint(many[:2])]
    if open_ := [f for f in findings if f.could_hide and f.group.keys().isdisjoint(alarmed)]:
        columns = dict.fromkeys(view.column(*finding.group) for finding in open_)
        named = w.listed(list(columns), 3, either=True)
        limits.append(w.say("Too few {cases} to rule out a gap by {columns}.", columns=named))
    if untested := [finding for finding in findings if "too-few" in (finding.reason or "")]:
        names = view.names((finding.group for finding in untested), 3)
        is_one_class = all(f.metric in _OF_ONE_OUTCOME for f in untested)
        limits.append(
            w.say("There are too few {cases} of one outcome to check {names} in full.", names=names)
            if is_one_class
            else w.say("There are too few {cases} to check {names} in full.", names=names)
        )
    if skipped := len(view.audit.pairs_skipped):
        limits.append(
            w.say_n(
                "{n} pair of columns had too many combinations to measure.",
                "{n} pairs of columns had too many combinations to measure.",
                skipped,
            )
        )
    return limits


def _hosts_unchecked(view: View) -> list[str]:
    """A group that holds many of other groups' cases is not tested, however bad its figures."""
    hosts = folded_in(view.audit.folds)
    untested = (f.group for f in view.audit.findings if f.reason == "too-few-cases")
    if not (groups := [group for group in untested if hosts[group_key(group)]]):
        return []
    names = view.names(groups, 3)
    return [view.words.say("There are too few {cases} to check {names} in full.", names=names)]


def _question(view: View) -> str:
    return view.words.say("For whom does it work worse?")
