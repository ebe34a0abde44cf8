"""What the budget of `--top` finds, and what a larger or smaller one would."""

import operator
from collections.abc import Mapping

from report_gen.report.blocks import Block, Cell, Part, Section, Table, Text
from report_gen.report.sections.cutoffs.charts import gains_chart
from report_gen.report.sections.cutoffs.options import AUDITED, Price, exchange, money, price
from report_gen.report.tables import figure_cell, room_for_nouns, table_note
from report_gen.report.view import View
from report_gen.results import Estimate, Figure
from report_gen.results.questions.cutoffs import Budget

FiguresByMetric = Mapping[str, Figure]


def budget_part(view: View) -> Part:
    w, top = view.words, view.audit.scoring.top
    recall, yeses, lift = map(view.estimate, ("recall", "selection_rate", "lift"))
    near, tenths = _rows(view, "budgets"), _rows(view, "gains")
    if not (top and recall and yeses and lift and near):
        return Part()
    heading = w.say(
        "The top {top} finds {n} in 100 {positives}, {lift} times as many as chance",
        top=_name(view, top),
        n=view.figure(recall),
        lift=w.number(lift.value, 1),
    )
    rows = (*near.values(), *tenths.values())
    curve = [(_value(row, "yeses") / view.mass(), _value(row, "recall")) for row in rows]
    others = _against_today(view, near)
    blocks: list[Block] = [
        Text(" ".join(others)),
        gains_chart(view, curve, (yeses.value, recall.value)),
        _table(view, near, top),
    ]
    gains = Section(
        "gains",
        w.say("What does each tenth of the ranking add?"),
        w.say("The cumulative gains, from the highest scores down"),
        [_table(view, tenths, top)],
    )
    method = w.say(
        "The budget goes to the top scores, in each month where there are months. {Cases} tied at "
        "the last place are all left out. Lift is precision over the base rate."
    )
    return Part(
        [Section("budget", w.say("What would another budget find?"), heading, blocks)],
        lines=[Text(text, w.say("For comparison."), "budget") for text in others[:1]],
        appendix=[gains] if tenths else [],
        method=[Text(method, w.say("Budget."))],
    )


def _rows(view: View, analysis: str) -> dict[str, FiguresByMetric]:
    budgets = (str(f.at["budget"]) for f in view.audit.estimates if f.analysis == analysis)
    return {b: view.figures.row({}, analysis, {"budget": b}) for b in dict.fromkeys(budgets)}


def _value(row: FiguresByMetric, metric: str) -> float:
    return figure.value if isinstance(figure := row.get(metric), Estimate) else 0


def _name(view: View, top: str) -> str:
    share, cases = Budget.parse(top)
    return view.words.percent(share) if share else view.words.number(cases or 0)


def _against_today(view: View, near: dict[str, FiguresByMetric]) -> list[str]:
    """The smallest budget of the table and the largest, against today's."""
    w, sentences = view.words, []
    for budget in dict.fromkeys((next(reversed(near)), next(iter(near)))):
        after = (_value(near[budget], name) for name in ("true_positives", "false_positives"))
        if round(sum(moved := Price(*map(operator.sub, after, price(view, AUDITED))))):
            effect, name = exchange(view, moved), _name(view, budget)
            sentences.append(w.say("Taking the top {top} would {effect}.", top=name, effect=effect))
    if view.settings.cost_per_yes is not None:
        best = max(near, key=lambda budget: _value(near[budget], "net_value"))
        sentences.append(w.say("Of those in the table, {top} earned most.", top=_name(view, best)))
    return sentences


def _table(view: View, rows: dict[str, FiguresByMetric], top: str) -> Table:
    w, has_money = view.words, view.settings.cost_per_yes is not None
    head = [
        Cell(w.say("Budget")),
        Cell(w.say("{Yeses}"), w.say("number")),
        Cell(w.say("{Positives} found"), w.say("number")),
        Cell(w.say("{Positives} found"), w.say("in 100")),
        Cell(w.say("{Yeses} that are right"), w.say("in 100")),
        Cell(w.say("Times as good as random"), w.say("lift")),
        *[Cell(w.say("Earns"), after=view.settings.currency or "")] * has_money,
    ]
    lines = []
    for budget, row in rows.items():
        is_today = Budget.parse(budget) == Budget.parse(top)
        line = [Cell(_name(view, budget), after=w.say("today") if is_today else "")]
        line += [Cell(w.number(_value(row, metric))) for metric in ("yeses", "true_positives")]
        line += [
            figure_cell(view, row.get(m), inline=True) for m in ("recall", "precision", "lift")
        ]
        line += [Cell(money(view, _value(row, "net_value"), with_currency=False))] * has_money
        lines.append(line)
    return Table(head, lines, room_for_nouns(head, 14), note=table_note(view, lines))
