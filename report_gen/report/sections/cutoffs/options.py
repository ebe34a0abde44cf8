"""The ways of setting cut-offs, what each would give, and the tables that set them side by side."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from report_gen.report.blocks import Cell, Table
from report_gen.report.tables import figure_cell, room_for_nouns, size_cell
from report_gen.report.view import View
from report_gen.results import Estimate, Figure, Group
from report_gen.results.questions.cutoffs import CutOffRule, net_value, rule_at

KEY = "cutoffs"
ALL_DIGITS = 17


class CutOffOption(NamedTuple):
    """With a column, `observed` and `assured` are a cut-off for each group, as is `even`."""

    rule: CutOffRule
    column: str = ""


class Price(NamedTuple):
    found: float
    wrong: float


AUDITED, BEST = CutOffOption("current"), CutOffOption("earns_most")


def figures(view: View, option: CutOffOption, group: Group | None = None) -> Mapping[str, Figure]:
    if group and option == AUDITED:
        return view.figures.row(group)
    is_own = group and option.rule != "as_many_yeses"
    at = rule_at(option.rule, None if is_own else option.column or None)
    return view.figures.row(group, "thresholds", at)


def cutoff(view: View, option: CutOffOption, group: Group | None = None) -> str:
    """With the digits that give the counts beside it. A run of format 1 has only the exact one."""
    row = figures(view, option, group)
    figure = row.get("printed_threshold") or row.get("threshold")
    return view.words.score(figure.value, ALL_DIGITS) if isinstance(figure, Estimate) else ""


def price(view: View, option: CutOffOption, group: Group | None = None) -> Price:
    """That of a group too small to show is taken as none."""
    counts = map(figures(view, option, group).get, ("true_positives", "false_positives"))
    return Price(*(count.value if isinstance(count, Estimate) else 0 for count in counts))


def change(view: View, option: CutOffOption, group: Group | None = None) -> Price:
    before, after = price(view, AUDITED, group), price(view, option, group)
    return Price(after.found - before.found, after.wrong - before.wrong)


def earned(view: View, counts: Price) -> float:
    return round(net_value(counts.found, sum(counts), view.settings), 6)


def target(view: View) -> str:
    return view.words.score(100 * view.settings.recall_aim, 6)


def money(view: View, value: float, *, with_currency: bool = True) -> str:
    w, has_cents = view.words, abs(value) < 1000 and round(value, 2) % 1 != 0
    text = w.score(value) if 1e-9 < abs(value) < 0.1 else w.number(value, 2 * has_cents)
    return view.money(text) if with_currency else text


def option_name(view: View, option: CutOffOption) -> str:
    w, column, at = view.words, option.column and view.column(option.column), cutoff(view, option)
    if option == AUDITED:
        if view.audit.scoring.threshold is None:
            return w.say("Today's decisions")
        is_trial = view.audit.model and view.audit.model.baseline
        return w.say("One cut-off (as tested)") if is_trial else w.say("One cut-off (today)")
    if option.rule == "observed" and column:
        return w.say("One per {column}, to find {n} in 100", column=column, n=target(view))
    if option.rule == "assured" and column:
        return w.say("One per {column}, with a safety margin", column=column)
    if not at:
        return w.say("No {yeses} at all")
    if option == BEST:
        return w.say("One cut-off, earning most at {cutoff}", cutoff=at)
    if option.rule == "observed":
        return w.say("One cut-off of {cutoff}, to find {n} in 100", cutoff=at, n=target(view))
    return w.say("One cut-off, moved to {cutoff}", cutoff=at)


def totals_table(view: View, options: Sequence[CutOffOption]) -> Table:
    w, has_money = view.words, view.settings.cost_per_yes is not None
    head = [Cell(w.say("Numbers of {cases}")), *map(Cell, count_names(view))]
    head += [Cell(w.say("Earns"), after=view.settings.currency or "")] * has_money
    rows = []
    for option in options:
        counts = price(view, option)
        texts = [option_name(view, option), *map(w.number, (sum(counts), *counts))]
        texts += [money(view, earned(view, counts), with_currency=False)] * has_money
        rows.append(list(map(Cell, texts)))
    return Table(head, rows, (46,))


def count_names(view: View) -> tuple[str, str, str]:
    w = view.words
    return w.say("{Yeses}"), w.say("{Positives} found"), w.say("{False_alarms}")


def groups_table(view: View, own: CutOffOption, groups: Sequence[Group], note: str) -> Table:
    """Each group's own cut-off and what it changes. For a target, also the one with a margin."""
    w = view.words
    head = [Cell(""), Cell(w.say("{Cases}")), Cell(w.say("Own cut-off"), w.say("finds, in 100"))]
    if own.rule == "observed":
        head.append(Cell(w.say("With a margin"), w.say("finds, in 100")))
    head += [Cell(name, w.say("number")) for name in count_names(view)]
    rows = [_group_row(view, own.rule, group) for group in groups]
    note += view.thin_note(row[2].under.partition(" ")[0] for row in rows)
    return Table(head, rows, room_for_nouns(head, 23, 8), note=note.strip())


def _group_row(view: View, rule: CutOffRule, group: Group) -> list[Cell]:
    w, row = view.words, [Cell(view.full_name(group)), size_cell(view, group)]
    own, has_target = CutOffOption(rule), rule == "observed"
    for option in (own, CutOffOption("assured"))[: 1 + has_target]:
        recall = figures(view, option, group).get("recall")
        if isinstance(recall, Estimate):
            finds = f"{figure_cell(view, recall).text} ({view.span(recall)})"
            row.append(Cell(cutoff(view, option, group), finds, style="strong"))
        else:
            row.append(figure_cell(view, recall))
    if not isinstance(figures(view, own, group).get("yeses"), Estimate):
        return row + [figure_cell(view, None)] * 3
    ways = AUDITED, own, CutOffOption("as_many_yeses", next(iter(group)))
    prices = [price(view, option, group) for option in ways]
    for counts in (map(sum, prices), *zip(*prices, strict=True)):
        before, after, shared = map(w.number, counts)
        row.append(
            Cell(f"{before} → {after}", w.say("shared: {n}", n=shared) if has_target else "")
        )
    return row


def with_cutoff(view: View, option: CutOffOption) -> list[Group]:
    return [group for group in view.groups(option.column) if cutoff(view, option, group)]


def against_today(view: View, option: CutOffOption) -> str:
    w, after, before = view.words, price(view, option), price(view, AUDITED)
    if after == before:
        return w.say("That would leave the totals as they are.")
    return w.say(
        "{Positives} found would go from {found_before} to {found}, and {false_alarms} from "
        "{wrong_before} to {wrong}.",
        found=w.number(after.found),
        wrong=w.number(after.wrong),
        found_before=w.number(before.found),
        wrong_before=w.number(before.wrong),
    )


def exchange(view: View, moved: Price) -> str:
    """What more yeses, or fewer, would bring and cost. Follows "would"."""
    w, (found, wrong) = view.words, (round(abs(count)) for count in moved)
    if sum(moved) < 0:
        gain = w.say_n("spare {n} {false_alarm}", "spare {n} {false_alarms}", wrong)
        cost = w.say_n("miss {n} more {positive}", "miss {n} more {positives}", found)
    else:
        gain = w.say_n("find {n} more {positive}", "find {n} more {positives}", found)
        cost = w.say_n("add {n} {false_alarm}", "add {n} {false_alarms}", wrong)
    return w.listed([gain, cost])
