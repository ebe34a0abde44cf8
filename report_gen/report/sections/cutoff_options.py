"""The ways of setting cut-offs as tables: each group's own, and what each way would give."""

from collections.abc import Mapping, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from typing import NamedTuple

from report_gen.report.blocks import Cell, Table
from report_gen.report.tables import figure_cell, rest_note, size_cell, table_note
from report_gen.report.view import View
from report_gen.report.vocabulary import metric_name
from report_gen.results import Estimate, Figure, Group
from report_gen.results.cutoffs import CutOffRule, rule_at

KEY = "cutoffs"
_DIGITS = 3
_MOST_ROWS = 16


class Option(NamedTuple):
    """With a column, `observed` and `assured` are a cut-off for each of its groups."""

    rule: CutOffRule
    column: str | None = None


TODAY, BEST = Option("current"), Option("earns_most")


def figures(view: View, option: Option, group: Group | None = None) -> Mapping[str, Figure]:
    if group and option == TODAY:
        return view.figures.row(group)
    is_own = group and option.rule != "as_many_yeses"
    at = rule_at(option.rule, None if is_own else option.column)
    return view.figures.row(group, "thresholds", at)


def amount(view: View, option: Option, metric: str, group: Group | None = None) -> float:
    """A count or a sum of money. That of a group too small to show is taken as none."""
    figure = figures(view, option, group).get(metric)
    return figure.value if isinstance(figure, Estimate) else 0


def matches_exactly(view: View, column: str) -> bool:
    """Tied scores can keep a shared cut-off from giving just as many yeses."""
    own, shared = Option("observed", column), Option("as_many_yeses", column)
    return amount(view, own, "yeses") == amount(view, shared, "yeses")


def option_name(view: View, option: Option) -> str:
    w, column = view.words, view.column(option.column or "")
    if option == TODAY:
        is_given = view.audit.scoring.threshold is None
        return w.say("Today's decisions") if is_given else w.say("One cut-off (today)")
    if option == BEST:
        return w.say("One cut-off, earning most")
    if option.rule == "as_many_yeses":
        if matches_exactly(view, option.column or ""):
            return w.say("One cut-off, with as many yeses")
        return w.say("One cut-off, nearest in yeses")
    if option.rule == "assured":
        if option.column:
            return w.say("One per {column}, assured", column=column)
        return w.say("One cut-off, assured")
    if option.column:
        return w.say("One per {column}, to find {n} in 100", column=column, n=target(view))
    return w.say("One cut-off, to find {n} in 100", n=target(view))


def target(view: View) -> str:
    return view.words.score(100 * view.settings.target_recall, 6)


def money(view: View, value: float, *, with_currency: bool = True) -> str:
    w, currency = view.words, view.settings.currency
    has_cents = abs(value) < 1000 and round(value, 2) % 1 != 0
    text = w.score(value) if 1e-9 < abs(value) < 0.1 else w.number(value, 2 * has_cents)
    return f"{currency}\u00a0{text}" if currency and with_currency else text


def cutoff_text(view: View, cutoff: float) -> str:
    """Rounded towards yes, so that the printed cut-off still finds what the exact one does."""
    exact = Decimal(str(cutoff))
    step = Decimal(10) ** min(exact.adjusted() + 1 - _DIGITS, 0)
    rounding = ROUND_CEILING if view.audit.scoring.lower_is_positive else ROUND_FLOOR
    return view.words.score(float((exact / step).to_integral_value(rounding) * step), _DIGITS)


def _cutoff_cell(view: View, figure: Figure | None) -> Cell:
    if isinstance(figure, Estimate):
        return Cell(cutoff_text(view, figure.value))
    return figure_cell(view, figure, inline=True)


def totals_table(
    view: View,
    options: Sequence[Option],
    note: str,
    metric: str = "",
    groups: Sequence[Group] = (),
) -> Table:
    """With `groups`, their part of `metric` stands beside it. Without, the shared cut-offs do."""
    w = view.words
    heads = {
        "yeses": w.say("Yeses in all"),
        "true_positives": metric_name(w, "recall").plain,
        "false_positives": metric_name(w, "false_positives").plain,
    }
    columns: list[tuple[str, Group]] = []
    for name in heads:
        columns += [(name, {}), *((name, group) for group in groups if name == metric)]
    head = [
        Cell(w.say("for {name}", name=view.label(group)) if group else heads[name])
        for name, group in columns
    ]
    rows = [[Cell(w.number(amount(view, o, *column))) for column in columns] for o in options]
    if view.settings.cost_per_yes is not None:
        head.append(Cell(w.say("Earns"), after=view.settings.currency or ""))
        for row, option in zip(rows, options, strict=True):
            row.append(Cell(money(view, amount(view, option, "net_value"), with_currency=False)))
    named = [
        [Cell(option_name(view, o), after="" if groups else _shared_cutoff(view, o)), *row]
        for o, row in zip(options, rows, strict=True)
    ]
    return Table([Cell(""), *head], named, (36 if groups else 46,), note=note)


def _shared_cutoff(view: View, option: Option) -> str:
    figure = figures(view, option).get("threshold")
    if isinstance(figure, Estimate):
        return view.words.say("at {cutoff}", cutoff=cutoff_text(view, figure.value))
    return ""


def cutoffs_table(view: View, every: Sequence[Group], first: Sequence[Group]) -> Table:
    w, shown = view.words, view.shown(every, _MOST_ROWS, first)
    rows = []
    for group in shown:
        today, low = figures(view, TODAY, group).get("recall"), view.is_flagged("recall-gap", group)
        row = [Cell(view.full_name(group)), size_cell(view, group)]
        row.append(figure_cell(view, today, flagged=low, inline=True))
        for option in (Option("observed"), Option("assured")):
            own = figures(view, option, group)
            row.append(_cutoff_cell(view, own["threshold"]))
            is_known = isinstance(own["recall"], Estimate)
            row.append(figure_cell(view, own["recall"] if is_known else None, inline=True))
        rows.append(row)
    head = ["", w.say("{Cases}"), w.say("Found today")]
    head += [w.say("Own cut-off"), w.say("Found"), w.say("Assured cut-off"), w.say("Found")]
    note = w.say(
        "{Positives} found out of 100, with their range. Cut-offs are rounded towards yes. A group "
        "with none keeps today's decisions."
    )
    note = table_note(view, rows, f"{note} {rest_note(view, len(shown), len(every))}")
    return Table(list(map(Cell, head)), rows, (26, 10, 14, 11, 13, 13), note=note)


def price_table(view: View, column: str, groups: Sequence[Group]) -> Table:
    w = view.words
    rules: tuple[CutOffRule, ...] = "observed", "as_many_yeses", "assured"
    options = [TODAY, *(Option(rule, column) for rule in rules)]
    rows = [
        [Cell(view.label(group)), *(_price_cell(view, option, group) for option in options)]
        for group in groups
    ]
    note = w.say("{Positives} found, counted on these {cases}.")
    note += " " + rest_note(view, len(groups), len(view.groups(column)))
    head = [Cell(""), *(Cell(option_name(view, option)) for option in options)]
    return Table(head, rows, (20,), note=note.strip())


def _price_cell(view: View, option: Option, group: Group) -> Cell:
    w, figure = view.words, figures(view, option, group)["true_positives"]
    if not isinstance(figure, Estimate):
        return figure_cell(view, figure)
    wrong = amount(view, option, "false_positives", group)
    yeses = int(figure.value + wrong)
    under = w.say_n(
        "{n} yes, {wrong} wrong", "{n} yeses, {wrong} wrong", yeses, wrong=w.number(wrong)
    )
    return Cell(w.number(figure.value), under, style="strong")
