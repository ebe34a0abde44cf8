"""What would change in use: the second model's decisions, their results, and who is affected."""

from collections.abc import Sequence

from report_gen.report.blocks import Block, Cell, Heading, Table, Text
from report_gen.report.sections.challenger.figures import (
    current,
    difference,
    direction,
    second,
)
from report_gen.report.sections.cutoffs.options import money
from report_gen.report.tables import (
    cases_cell,
    figure_cell,
    head_cell,
    room_for_nouns,
    table_note,
)
from report_gen.report.view import View
from report_gen.results import Estimate, Figure, Group
from report_gen.results.questions.challenger import SWITCHES

_OVERALL = ("selection_rate", "recall", "false_positive_rate", "precision", "net_value")
_CALIBRATION = ("brier", "calibration_gap")
_BY_GROUP = ("recall", "false_positive_rate", "brier", "net_value")


def groups(view: View) -> list[Group]:
    figures = view.audit.estimates
    return [f.group for f in figures if f.group and f.metric == "switch_rate"]


def differs(view: View) -> bool:
    if not view.audit.data.has_outcomes or view.audit.data.outcomes_only_for:
        return bool(second(view, "switch_rate"))
    return any(direction(view, metric) for metric in _BY_GROUP)


def headline(view: View, subject: str) -> str:
    """Where the ranking shows nothing. Empty if decisions and scores show nothing either."""
    w = view.words
    found, wrong, brier = (direction(view, metric) for metric in _BY_GROUP[:3])
    if isinstance(rate := second(view, "switch_rate"), Estimate) and not second(view, "recall"):
        return w.say(
            "{It} decides {n} in 100 {cases} differently.", It=subject, n=view.figure(rate)
        )
    return {
        (1, 1): w.say("{It} finds more {positives}, with more {false_alarms}.", It=subject),
        (1, 0): w.say("{It} finds more {positives}.", It=subject),
        (1, -1): w.say("{It} finds more {positives}, with fewer {false_alarms}.", It=subject),
        (0, 1): w.say("{It} gives more {false_alarms}.", It=subject),
        (0, -1): w.say("{It} gives fewer {false_alarms}.", It=subject),
        (-1, 1): w.say("{It} finds fewer {positives}, with more {false_alarms}.", It=subject),
        (-1, 0): w.say("{It} finds fewer {positives}.", It=subject),
        (-1, -1): w.say("{It} finds fewer {positives}, with fewer {false_alarms}.", It=subject),
    }.get((found, wrong)) or {
        1: w.say("{It} gives chances further from what happened.", It=subject),
        -1: w.say("{It} gives chances closer to what happened.", It=subject),
    }.get(brier, "")


def blocks(view: View) -> list[Block]:
    w, sentences = view.words, summary(view)
    metrics = [m for m in (*_OVERALL, *_CALIBRATION) if isinstance(second(view, m), Estimate)]
    if not metrics:
        return []
    found: list[Block] = [Heading(w.say("In use"))]
    found += [Text(" ".join(sentences))] if sentences else []
    found.append(_overall_table(view, metrics))
    if sentences:
        found += [Heading(w.say("Who would be decided differently")), _switches(view)]
    return found


def by_group(view: View, shown: Sequence[Group]) -> list[Block]:
    return [_group_table(view, shown)] if shown and summary(view) else []


def summary(view: View) -> list[str]:
    """Empty where decisions were not compared."""
    w, result = view.words, view.audit.challenger
    old, new = current(view, "selection_rate"), second(view, "selection_rate")
    if not (result and isinstance(old, Estimate) and isinstance(new, Estimate)):
        return []
    assert result.threshold is not None
    cut = w.score(result.threshold, 17)
    sentences = [
        w.say(
            "With a yes at {scores}, {new} in {scale} {cases} would be {acted}, against {old} "
            "today.",
            scores=w.say("{cut} or less", cut=cut)
            if result.lower_is_positive
            else w.say("{cut} or more", cut=cut),
            new=view.figure(new),
            old=view.figure(old),
            scale=view.out_of("selection_rate"),
        )
    ]
    old, new, change = current(view, "recall"), second(view, "recall"), difference(view, "recall")
    if isinstance(old, Estimate) and isinstance(new, Estimate) and change:
        sentences.append(
            w.say(
                "It would find {new} in 100 {positives}, against {old} (change: {range}).",
                new=view.figure(new),
                old=view.figure(old),
                range=view.plausibly(change),
            )
        )
    if change := difference(view, "net_value"):
        value, low, high = _sums(view, change)
        value = view.money(value)
        span = w.likely(low, high)
        sentences.append(w.say("In money the change is {sum} ({range}).", sum=value, range=span))
    return sentences


def _overall_table(view: View, metrics: Sequence[str]) -> Table:
    w, rows = view.words, []
    for metric in metrics:
        name = head_cell(view, metric)
        change = second(view, f"{metric}_difference")
        rows.append(
            [
                Cell(name.text, after=name.under),
                *(_cell(view, figure(view, metric), inline=True) for figure in (current, second)),
                _cell(view, change, inline=True) if isinstance(change, Estimate) else Cell(""),
            ]
        )
    head = ["", w.say("Current model"), w.say("Second model"), w.say("Change")]
    note = w.say("Shares are out of 100, unless marked. Each figure has its likely range.")
    if "brier" in metrics:
        note += " " + w.say("A lower Brier score means chances closer to what happened.")
    return Table(list(map(Cell, head)), rows, (31,), note=table_note(view, rows, note))


def _switches(view: View) -> Text:
    w, sentences = view.words, []
    gained, lost = (_switched(view, {}, switch) or 0 for switch in SWITCHES)
    if not (gained or lost):
        return Text(w.say("Both models give every {case} the same answer."))
    sentences.append(
        w.say(
            "The second model would give a yes to {gained} that have none today, and take it from "
            "{lost}.",
            gained=w.say_n("{n} {case}", "{n} {cases}", gained),
            lost=w.number(lost),
        )
    )
    first, other = (view.figures.estimate(f"{s}_base_rate", {}, "challenger") for s in SWITCHES)
    if first and other:
        sentences.append(
            w.say(
                "Of the first, {first} in 100 are {positives} ({first_range}); of the others, "
                "{other} ({other_range}).",
                first=view.figure(first),
                first_range=view.plausibly(first),
                other=view.figure(other),
                other_range=view.plausibly(other),
            )
        )
    return Text(" ".join(sentences))


def _switched(view: View, group: Group, switch: str) -> int | None:
    found = view.figures.estimate(switch, group, "challenger")
    return round(found.value) if found else None


def _group_table(view: View, shown: Sequence[Group]) -> Table:
    w = view.words
    metrics = [metric for metric in _BY_GROUP if difference(view, metric)] or ["selection_rate"]
    head = [Cell(""), head_cell(view, "cases"), Cell(w.say("No to yes")), Cell(w.say("Yes to no"))]
    changes = (head_cell(view, f"{metric}_difference") for metric in metrics)
    head += [
        c if view.scale(m) > 100 else Cell(c.text) for m, c in zip(metrics, changes, strict=True)
    ]
    rows = []
    for group in shown:
        moved = (_switched(view, group, switch) for switch in SWITCHES)
        rows.append(
            [
                Cell(view.full_name(group)),
                cases_cell(view, current(view, "cases", group)),
                *(Cell("–" if count is None else w.number(count)) for count in moved),
                *(_cell(view, second(view, f"{metric}_difference", group)) for metric in metrics),
            ]
        )
    note = w.say("Shares are out of 100, unless marked. Each figure has its likely range.")
    return Table(head, rows, room_for_nouns(head, 22, 9, 7, 7), note=table_note(view, rows, note))


def _cell(view: View, figure: Figure | None, *, inline: bool = False) -> Cell:
    if not isinstance(figure, Estimate) or not figure.metric.startswith(("net_value", "brier_")):
        return figure_cell(view, figure, inline=inline)
    if figure.metric == "brier_difference":
        value, low, high = (view.words.number(x, 4, signed=True) for x in _ends(figure))
    else:
        value, low, high = _sums(view, figure)
    span = view.words.say("{low} to {high}", low=low, high=high)
    return Cell(value, "" if inline else span, span if inline else "", style="strong")


def _sums(view: View, figure: Estimate) -> list[str]:
    is_change = figure.metric.endswith("_difference")
    rounded = (round(x) if max(map(abs, _ends(figure))) >= 100 else x for x in _ends(figure))
    return ["+" * (is_change and x > 0) + money(view, x, with_currency=False) for x in rounded]


def _ends(figure: Estimate) -> tuple[float, float, float]:
    return figure.value, figure.low or 0, figure.high or 0
