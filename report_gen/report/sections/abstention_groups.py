"""The promise and the "don't know" rate for each outcome and each group."""

from collections.abc import Mapping, Sequence

from report_gen.report.blocks import Block, Cell, Heading, Table, Text
from report_gen.report.charts.dots import Panel, dot_chart
from report_gen.report.tables import figure_cell, rest_note, share_ticks, table_note, to_dot
from report_gen.report.view import FEW_CASES, THIN_FIGURE, View
from report_gen.results import At, Estimate, Figure, Group, Unavailable
from report_gen.results.abstention import CLASSES, ENOUGH_PER_GROUP, Abstention

CODE = "coverage-gap"
_MOST_CHARTED, _MOST_ROWS = 6, 16


def figures(
    view: View, bar: str | None, group: Group | None = None, of_class: str | None = None
) -> Mapping[str, Figure]:
    at: At = {"bar": bar or "", **({"class": of_class} if of_class else {})}
    return view.figures.row(group, "abstention", at)


def known(row: Mapping[str, Figure], metric: str) -> Estimate | None:
    return figure if isinstance(figure := row.get(metric), Estimate) else None


def promise(view: View) -> str:
    return view.words.score(100 * view.settings.coverage, 8)


def class_name(view: View, name: str) -> str:
    return view.words.say("{positives}") if name == "positive" else view.words.say("{negatives}")


def by_outcome_and_group(view: View, facts: Abstention) -> list[Block]:
    w = view.words
    flagged = [f.group for f in view.flagged if f.code == CODE and f.group]
    columns = [column for column in view.columns if len(view.groups(column)) > 1]
    every = [group for column in columns for group in view.groups(column)]
    charted = view.groups(*flagged[0]) if flagged else view.groups(columns[0]) if columns else []
    heading = w.say("By outcome and by group") if every else w.say("By outcome")
    blocks = [Heading(heading), _chart(view, facts, view.shown(charted, _MOST_CHARTED, flagged))]
    blocks += _short_class(view, facts)
    if not every:
        return blocks
    blocks += next(filter(None, (_sure_but_weak(view, facts, column) for column in columns)), [])
    table = _table(view, facts, view.shown(every, _MOST_ROWS, flagged), len(every))
    verdict = Text(f"{_verdict(view, facts)} {_without_rows(view, every)}".strip())
    return [*blocks, Heading(w.say("One bar for all, or one per group?")), verdict, table]


def _chart(view: View, facts: Abstention, groups: Sequence[Group]) -> Block:
    w = view.words
    names = [w.say("{Positives}"), w.say("{Negatives}"), *map(view.row_label, groups)]
    rows = [figures(view, facts.bar, of_class=name) for name in reversed(CLASSES)]
    rows += [figures(view, facts.bar, group) for group in groups]
    low = [False, False, *(view.is_flagged(CODE, group) for group in groups)]
    kept = [to_dot(known(row, "coverage"), flag) for row, flag in zip(rows, low, strict=True)]
    unsure = [to_dot(known(row, "no_answer_rate")) for row in rows]
    overall = known(figures(view, facts.bar), "no_answer_rate")
    assert overall is not None
    ticks = share_ticks(view, "coverage", kept)
    titles = w.say("True outcome kept"), w.say("Does not know")
    panels = [
        Panel(kept, ticks, view.settings.coverage, titles[0], w.say("dashed: the promise")),
        Panel(unsure, ticks, overall.value, titles[1], w.say("dashed: all {cases}")),
    ]
    alt = w.say("How often the true outcome is kept, and how often the model does not know.")
    return dot_chart(names, panels, alt, w.say("Out of 100. Bars show the plausible range."))


def _short_class(view: View, facts: Abstention) -> list[Block]:
    for name in CLASSES if facts.bar == "single" else ():
        kept = known(figures(view, "single", of_class=name), "coverage")
        if kept and kept.high is not None and kept.high < view.settings.coverage:
            text = view.words.say(
                "For {outcome}, the true outcome is kept only {value} times in 100 ({range}).",
                outcome=class_name(view, name),
                value=view.figure(kept),
                range=view.plausibly(kept),
            )
            return [Text(text)]
    return []


def _sure_but_weak(view: View, facts: Abstention, column: str) -> list[Block]:
    w, pairs = view.words, []
    for group in view.groups(column):
        ranking = view.estimate("auc", group)
        unsure = known(figures(view, facts.bar, group), "no_answer_rate")
        if ranking and unsure and unsure.n >= THIN_FIGURE:
            pairs.append((ranking, unsure))
    overall = known(figures(view, facts.bar), "no_answer_rate")
    if len(pairs) < 2 or overall is None:
        return []
    ranking, unsure = min(pairs, key=lambda pair: pair[0].value)
    finding = view.finding("ranking-gap", ranking.group)
    is_visible = finding and (finding.status == "flagged" or finding.cases_to_settle)
    if not is_visible or unsure.value > 0.9 * overall.value or not overall.value:
        return []
    text = w.say(
        "For {name} it does not know in {unsure} of 100 {cases} ({range}), against {overall} "
        "overall. Yet there it puts the fewest pairs in the right order, {auc} in 100 "
        "({auc_range}). Being sure of a group is not the same as telling its {cases} apart.",
        name=view.name(ranking.group),
        unsure=view.figure(unsure),
        range=view.plausibly(unsure),
        overall=view.figure(overall),
        auc=view.figure(ranking),
        auc_range=view.plausibly(ranking),
    )
    if not view.is_flagged("ranking-gap", ranking.group) or (unsure.high or 0) >= overall.value:
        text += " " + w.say("Part of this may be chance.")
    if unsure.value == min(other.value for _, other in pairs):
        return [Text(text, w.say("The model is most sure where it ranks worst."))]
    return [Text(text, w.say("The model is surer than usual where it ranks worst."))]


def _verdict(view: View, facts: Abstention) -> str:
    w, needed = view.words, view.words.number(ENOUGH_PER_GROUP)
    if facts.bar == "per_class":
        return w.say(
            "Keep the bar per outcome. A bar per group, shown below for comparison, does not "
            "protect the {outcome}.",
            outcome=class_name(view, facts.neglected or ""),
        )
    if not facts.enough_per_group:
        return w.say(
            "Keep the one bar. A bar per group is noisy unless about {n} independent {cases} set "
            "it in every group, and there are too few for that.",
            n=needed,
        )
    return w.say(
        "There are enough {cases} for a bar per {columns}, at least {n} in every group. It keeps "
        "the promise inside each group, and decide --per-group applies it.",
        columns=w.listed([view.column(column) for column in facts.enough_per_group], either=True),
        n=needed,
    )


def _without_rows(view: View, every: Sequence[Group]) -> str:
    bars = ((group, figures(view, "per_group", group)["bar"]) for group in every)
    names = [
        view.name(group)
        for group, bar in bars
        if isinstance(bar, Unavailable) and bar.reason == "no-calibration-cases"
    ]
    if not names:
        return ""
    return view.words.say(
        "There were no calibration rows for {names}, so the shared bar was set without them.",
        names=view.words.listed(names, 3),
    )


def _table(view: View, facts: Abstention, groups: Sequence[Group], total: int) -> Table:
    w, rows = view.words, []
    for group in groups:
        shared, own = figures(view, facts.bar, group), figures(view, "per_group", group)
        kept, bar = known(shared, "coverage"), known(own, "bar")
        size = Cell("–", style="muted")
        if kept:
            size = Cell(w.number(kept.n), badge=w.say("few") if kept.n < FEW_CASES else "")
        row = [Cell(view.full_name(group)), size]
        row += _rates(view, shared, view.is_flagged(CODE, group))
        row.append(Cell(w.score(bar.value)) if bar else figure_cell(view, own["bar"], inline=True))
        rows.append([*row, *_rates(view, own if bar else {}, False)])
    rates = w.say("True outcome kept"), w.say("Does not know")
    head = ["", w.say("{Cases} checked"), *rates, w.say("Own bar"), *rates]
    note = w.say(
        "Out of 100, with the range: on the left with the shared bar, on the right with the "
        "group's own."
    )
    note = table_note(view, rows, f"{note} {rest_note(view, len(groups), total)}")
    return Table(list(map(Cell, head)), rows, (24, 10, 14, 14, 10), note=note)


def _rates(view: View, row: Mapping[str, Figure], flagged: bool) -> list[Cell]:
    return [
        figure_cell(view, row.get("coverage"), flagged=flagged, inline=True),
        figure_cell(view, known(row, "no_answer_rate"), inline=True),
    ]
