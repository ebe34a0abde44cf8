"""Who gets a yes? Selection rates and impact ratios, over every decided case."""

from collections.abc import Sequence

from report_gen.declarations import METRICS
from report_gen.report.blocks import Block, Cell, Part, Section, Table, Text
from report_gen.report.tables import figure_cell, head_cell, rest_note, size_cell, table_note
from report_gen.report.view import MOST_APPENDIX_ROWS, View
from report_gen.results import Estimate, Group
from report_gen.results.ledger import BLANK

_METRICS = ("selection_rate", "impact_ratio")
_OF_SCORES = ("scoring_rate", "scoring_impact_ratio")
_MOST_ROWS = 2 * MOST_APPENDIX_ROWS
"""A table that is filed by law must be whole, as sex by race and ethnicity is."""


def selection_part(view: View) -> Part:
    w, groups = view.words, _groups(view)
    ruled = [r.columns for r in view.settings.require if METRICS[r.metric].ruled_in == "selection"]
    data = view.audit.data
    is_the_subject = not data.has_outcomes or bool(data.outcomes_only_for)
    matters = is_the_subject or any(ruled)
    # Pairs and the ratios of scores are asked for where people are selected, as in hiring.
    in_full = matters or view.settings.yes_is == "good"
    shown = [
        columns
        for columns in groups
        if (set(columns) <= set(view.audit.protected) and len(columns) <= 1 + in_full)
        or any(set(columns) == set(rule) for rule in ruled)
        or (len(columns) == 1 and (is_the_subject or view.settings.yes_is))
    ]
    if not shown:
        return Part()
    blocks: list[Block] = [Text(_explanation(view))]
    metrics = _METRICS + _OF_SCORES * in_full
    blocks += [_table(view, columns, groups[columns], metrics) for columns in shown]
    heading = _heading(view, [group for columns in shown for group in groups[columns]])
    section = Section(
        "selection", w.say("Who gets a yes?"), heading, blocks, any(ruled), quiet=not matters
    )
    method = w.say(
        "The range of an impact ratio allows for the data having picked the highest group. A "
        "ratio is a finding only where an approval rule limits it."
    )
    return Part([section], method=[Text(method, w.say("Impact ratios."))])


def _groups(view: View) -> dict[tuple[str, ...], list[Group]]:
    found: dict[tuple[str, ...], list[Group]] = {}
    for figure in view.audit.estimates:
        if figure.analysis == "selection" and figure.metric == "cases" and figure.group:
            found.setdefault(tuple(figure.group), []).append(figure.group)
    return found


def _size(view: View, group: Group) -> int:
    cases = view.figures.estimate("cases", group, "selection")
    return cases.n if cases else 0


def _explanation(view: View) -> str:
    w = view.words
    ratio = {
        "good": w.say("A group's impact ratio is its share of yeses over the highest group's."),
        "bad": w.say(
            "A yes is bad news here, so a group's impact ratio is its share of noes over the "
            "highest group's."
        ),
        None: w.say(
            "A group's impact ratio is its share of yeses over the highest group's, which takes a "
            "yes to be good news. If it is bad news, audit again with --yes-is bad."
        ),
    }[view.settings.yes_is]
    scope = w.say(
        "Every decided {case} counts, with or without an outcome. The unknown, and groups with "
        "under 2% of the {cases}, are listed but never taken as the highest."
    )
    return f"{ratio} {scope}"


def _heading(view: View, groups: Sequence[Group]) -> str:
    """Names the lowest ratio that is beyond chance, so that a tiny group's luck does not lead."""
    w = view.words
    found = (view.figures.estimate("impact_ratio", group, "selection") for group in groups)
    below: list[Estimate] = [e for e in found if e and e.high is not None and e.high < 1]
    if not below:
        return w.say("No group is shown to fare worse than the best-off one")
    lowest = min(below, key=lambda ratio: (len(ratio.group), ratio.high or 0))
    values = {"who": view.who(lowest.group), "ratio": view.figure(lowest)}
    if view.settings.yes_is == "bad":
        return w.say(
            "Among {who}, a no is {ratio} times as common as in the best-off group", **values
        )
    return w.say("Among {who}, a yes is {ratio} times as common as in the highest group", **values)


def _table(
    view: View, columns: Sequence[str], every: Sequence[Group], wanted: Sequence[str]
) -> Table:
    w, kind = view.words, view.audit.scoring.kind
    metrics = [metric for metric in wanted if METRICS[metric].applies_to(kind)]
    largest = sorted(every, key=lambda group: -_size(view, group))[:_MOST_ROWS]
    rows = [
        [
            Cell(view.label(group, whole=True)),
            size_cell(view, group, "selection"),
            *(figure_cell(view, figures.get(metric), inline=True) for metric in metrics),
        ]
        for group in every
        if group in largest
        for figures in [view.figures.row(group, "selection")]
    ]
    title = Cell(" + ".join(map(view.column, columns)))
    head = [title, head_cell(view, "cases"), *(head_cell(view, metric) for metric in metrics)]
    unknown = sum(_size(view, group) for group in every if BLANK in group.values())
    notes = (
        w.say("Unknown: {n}.", n=w.number(unknown)) * bool(unknown),
        rest_note(view, len(rows), len(every)),
    )
    return Table(head, rows, (26, 10), note=table_note(view, rows, " ".join(notes)))
