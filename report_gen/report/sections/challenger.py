"""Is the challenger better than the current model, and for whom?"""

from collections.abc import Mapping

from report_gen.report.blocks import Block, Cell, Part, Section, Table, Text
from report_gen.report.charts.canvas import round_ticks
from report_gen.report.charts.dots import Panel, dot_chart
from report_gen.report.tables import (
    count_cell,
    few_cases_warning,
    figure_cell,
    head_cell,
    room_for_nouns,
    table_note,
    to_dot,
)
from report_gen.report.view import View
from report_gen.report.words.language import Words, capitalised
from report_gen.results import Estimate, Figure, Group
from report_gen.results.challenger import SHARED, Challenge, ChallengerResult, Standing

_MOST_NAMED = 3
_MOST_SHOWN = 14
_FIRST_SHOWN = ("worse", "possibly_worse")


def challenger_part(view: View) -> Part:
    result, brief, w = view.audit.challenger, comparison_in_brief(view), view.words
    if result is None or brief is None:
        return Part()
    if result.overall.standing in ("untested", "reversed"):
        return Part(lines=[brief])
    blocks: list[Block] = [Text(" ".join([_overall(view), *_by_group(view, result)]))]
    duels = [result.overall, *_shown(view, result)]
    if any(duel.standing != "untested" for duel in duels[1:]):
        blocks.append(_chart(view, duels))
    blocks.append(_table(view, duels, len(result.groups) + 1 - len(duels)))
    blocks += few_cases_warning(view, [duel.group for duel in duels])
    differs = any(duel.standing in ("better", "worse") for duel in duels)
    question = w.say("Is the challenger better?")
    method = w.say(
        "Both models are measured on the same {cases}, with DeLong’s paired test. A group is "
        "called better or worse only if that survives Holm’s correction at 5% over all groups."
    )
    return Part(
        [Section("challenger", question, _headline(view, result).rstrip("."), blocks, differs)],
        lines=[brief],
        method=[Text(method, w.say("Challenger."))],
    )


def comparison_in_brief(view: View) -> Text | None:
    result, w = view.audit.challenger, view.words
    if result is None:
        return None
    text = ""
    old, new = _current(view, {}).get("auc"), view.figures.estimate("auc", None, "challenger")
    gain = _difference(view, {})
    if result.overall.standing != "untested" and isinstance(old, Estimate) and new and gain:
        text = w.say(
            "This second model puts {new} pairs in 100 in order, against {old} (difference: "
            "{range}).",
            new=view.figure(new),
            range=view.plausibly(gain),
            old=view.figure(old),
        )
    if result.cases_unscored:
        text += " " + w.say_n(
            "The comparison leaves out {n} {case} with no score from the challenger.",
            "The comparison leaves out {n} {cases} with no score from the challenger.",
            result.cases_unscored,
        )
    flagged = [finding for finding in view.flagged if finding.code == "challenger-gap"]
    if until := view.waived_until(flagged):
        text += " " + w.say("Accepted until {day}.", day=w.day(until))
    return Text(
        text.strip(), _headline(view, result), "challenger", "flagged" if flagged else "plain"
    )


def _difference(view: View, group: Group) -> Estimate | None:
    return view.figures.estimate("auc_difference", group, "challenger")


def _current(view: View, group: Group) -> Mapping[str, Figure]:
    """The current model's figures on the cases that both models scored."""
    return view.figures.row(group, "challenger", SHARED) or view.figures.row(group)


def _named(view: View, result: Challenge, standing: Standing) -> str:
    groups = [duel.group for duel in result.groups if duel.standing == standing]
    groups.sort(key=lambda group: -view.count("cases", group))
    return view.words.listed([view.name(group) for group in groups], _MOST_NAMED)


def _headline(view: View, result: Challenge) -> str:
    w, overall = view.words, result.overall.standing
    better, worse = _named(view, result, "better"), _named(view, result, "worse")
    if overall == "untested":
        if view.audit.scoring.kind == "decision":
            return w.say("Comparing the challenger needs the current model’s scores.")
        return w.say("There are too few {cases} to compare the challenger.")
    if overall == "better":
        if worse:
            return w.say("The challenger ranks better overall, but worse for {who}.", who=worse)
        return w.say("The challenger ranks better overall.")
    if overall == "worse":
        if better:
            return w.say("The challenger ranks worse overall, but better for {who}.", who=better)
        return w.say("The challenger ranks worse overall.")
    if worse:
        return w.say(
            "Overall the challenger is not distinguishable from the current model, but it ranks "
            "worse for {who}.",
            who=worse,
        )
    return w.say("Overall the challenger is not distinguishable from the current model.")


def _overall(view: View) -> str:
    w, gain = view.words, _difference(view, {})
    old, new = _current(view, {})["auc"], view.figures.estimate("auc", None, "challenger")
    assert isinstance(old, Estimate) and new and gain
    assert gain.low is not None and gain.high is not None
    text = w.say(
        "Of 100 pairs, the challenger ({column}) puts about {new} in the right order and the "
        "current model {old}: a difference of {gain}, {range}.",
        column=view.column(view.settings.challenger or ""),
        new=view.figure(new),
        old=view.figure(old),
        gain=view.figure(gain),
        range=view.plausibly(gain),
    )
    if new.high is not None and new.high < 0.5:
        text += " " + w.say("That is worse than chance: its scores may run the other way.")
    elif max(-gain.low, gain.high) < view.settings.sizes.auc:
        size = view.value("auc", view.settings.sizes.auc)
        text += " " + w.say("That is under the {size} in 100 that count as mattering.", size=size)
    return text


def _by_group(view: View, result: Challenge) -> list[str]:
    w = view.words
    sentences: dict[Standing, str] = {
        "better": w.say("It is better for {who}.", who=_named(view, result, "better")),
        "worse": w.say("It is worse for {who}.", who=_named(view, result, "worse")),
        "possibly_better": w.say(
            "It is possibly better for {who}; one group among many faces a stricter test.",
            who=_named(view, result, "possibly_better"),
        ),
        "possibly_worse": w.say(
            "It is possibly worse for {who}, though among so many groups that could be chance.",
            who=_named(view, result, "possibly_worse"),
        ),
    }
    found = {duel.standing for duel in result.groups}
    said = [sentence for standing, sentence in sentences.items() if standing in found]
    if found and not said:
        said.append(w.say("In no single group is a difference established."))
    return [*said, w.say("Only ranking is compared: the challenger would need its own cut-off.")]


def _shown(view: View, result: Challenge) -> list[ChallengerResult]:
    duels = result.groups

    def priority(index: int) -> tuple[list[bool], int]:
        duel = duels[index]
        return [duel.standing != each for each in _FIRST_SHOWN], -view.count("cases", duel.group)

    return [duels[index] for index in sorted(sorted(range(len(duels)), key=priority)[:_MOST_SHOWN])]


def _chart(view: View, duels: list[ChallengerResult]) -> Block:
    w = view.words
    duels = [duel for duel in duels if duel.standing != "untested"]
    dots = [to_dot(_difference(view, d.group), _is_flagged(view, d)) for d in duels]
    ends = [end for dot in dots if dot for end in (dot.low, dot.high)]
    ticks = round_ticks(min(*ends, -0.01), max(*ends, 0.01), 5)
    labels = {tick: ("+" if tick > 0 else "") + w.score(100 * tick) for tick in ticks}
    title = w.say("Challenger less current model, in 100 pairs")
    panel = Panel(dots, labels, 0, title, w.say("Right of the dashed line, the challenger wins"))
    return dot_chart([view.name(duel.group) for duel in duels], [panel], title)


def _is_flagged(view: View, duel: ChallengerResult) -> bool:
    return view.is_flagged("challenger-gap", duel.group)


def _table(view: View, duels: list[ChallengerResult], rest: int) -> Table:
    w, rows = view.words, []
    pairs = w.say("pairs in order")
    head = [Cell(""), head_cell(view, "cases"), Cell(w.say("Current model"), pairs)]
    head += [Cell(w.say("Challenger"), pairs), Cell(w.say("Difference")), Cell(w.say("Result"))]
    for duel in duels:
        new, flagged = view.figures.row(duel.group, "challenger"), _is_flagged(view, duel)
        old = _current(view, duel.group)
        size = int(old["cases"].value or 0)
        rows.append(
            [
                Cell(view.full_name(duel.group)),
                count_cell(view, size),
                figure_cell(view, old.get("auc"), inline=True),
                figure_cell(view, new.get("auc"), inline=True),
                figure_cell(view, new.get("auc_difference"), flagged=flagged, inline=True),
                Cell(capitalised(_standing_name(w, duel.standing))),
            ]
        )
    note = w.say_n("{n} more, in audit.json", "{n} more, in audit.json", rest) if rest else ""
    widths = room_for_nouns(head, 25, 10, 14, 14, 17)
    return Table(head, rows, widths, note=table_note(view, rows, note))


def _standing_name(w: Words, standing: Standing) -> str:
    return {
        "better": w.say("better"),
        "possibly_better": w.say("possibly better"),
        "not_distinguishable": w.say("not distinguishable"),
        "possibly_worse": w.say("possibly worse"),
        "worse": w.say("worse"),
        "untested": w.say("too few to test"),
    }[standing]
