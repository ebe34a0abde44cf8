"""The second model against the current one, by the main metric."""

from collections.abc import Sequence

from report_gen.declarations import METRICS
from report_gen.report.blocks import Action, Block, Cell, Part, Section, Story, Table, Text
from report_gen.report.charts.canvas import round_ticks
from report_gen.report.charts.dots import Panel, dot_chart
from report_gen.report.sections.causes.sentences import on_the_auc_scale
from report_gen.report.sections.challenger import in_use
from report_gen.report.sections.challenger.figures import (
    compared_cases,
    current,
    difference,
    second,
)
from report_gen.report.sections.challenger.headline import headline, named
from report_gen.report.sections.refits.yardstick import (
    achieves,
    change_cell,
    level_cell,
    signed,
    yardstick,
)
from report_gen.report.tables import (
    cases_cell,
    few_cases_warning,
    head_cell,
    rest_note,
    room_for_nouns,
    table_note,
    to_dot,
)
from report_gen.report.view import View
from report_gen.report.words.language import Words, capitalised
from report_gen.results import Estimate, Finding
from report_gen.results.questions.challenger import Challenge, ChallengerResult, Standing

KEY, CODE = "challenger", "challenger-gap"
_MOST_SHOWN = 12
_FIRST_SHOWN = ("worse", "possibly_worse")


def challenger_part(view: View) -> Part:
    result, w = view.audit.challenger, view.words
    if result is None:
        return Part()
    heading = headline(view, result)
    if result.overall.standing == "reversed":
        return _reversed_part(view, heading)
    brief = f"{headline(view, result, 1, w.say('It'))} {_left_out(view, result)}"
    line = Text(brief.strip(), w.say("Second model."), KEY)
    shown = _shown(view, result)
    blocks = [*_comparison(view, result, shown), *in_use.blocks(view)]
    if not blocks:
        return Part(lines=[Text(line.text, line.lead)])
    differs = in_use.differs(view) or any(
        each.standing in ("better", "worse") for each in (result.overall, *result.groups)
    )
    question = w.say("Is the second model better?")
    section = Section(KEY, question, heading.rstrip("."), blocks, differs, quiet=not differs)
    flagged = [finding for finding in view.flagged if finding.code == CODE]
    return Part(
        [section],
        stories=[_story(view, result, flagged)] if flagged else [],
        lines=[] if flagged or result.too_good else [line],
        warnings=[_too_good(view)] * result.too_good,
        appendix=_tables(view, result, shown),
        method=[_method(view, result)],
    )


def _tables(view: View, result: Challenge, shown: list[ChallengerResult]) -> list[Section]:
    w, groups, blocks = view.words, [each.group for each in shown], list[Block]()
    if result.overall.standing != "untested":
        rest = rest_note(view, len(shown), len(result.groups))
        blocks.append(_table(view, [result.overall, *shown], rest))
    # These changes are not corrected for the number of groups, so most would be noise.
    alike = [each.group for each in shown if each.standing == "not_distinguishable"]
    protected = set(view.audit.protected)
    blocks += in_use.by_group(view, [g for g in groups if g not in alike or protected & set(g)])
    if not blocks:
        return []
    heading = w.say("The second model against the current one")
    blocks += few_cases_warning(view, groups)
    return [Section("challenger-groups", w.say("Appendix"), heading, blocks)]


def comparison_in_brief(view: View) -> Text | None:
    """For the approval ticket."""
    if (result := view.audit.challenger) is None:
        return None
    is_reversed = result.overall.standing == "reversed"
    sentences = [_how_to_turn(view)] if is_reversed else [_overall(view), *in_use.summary(view)]
    sentences.append(_left_out(view, result))
    if until := view.waived_until(finding for finding in view.flagged if finding.code == CODE):
        sentences.append(view.words.say("Accepted until {day}.", day=view.words.day(until)))
    return Text(" ".join(filter(None, sentences)), headline(view, result))


def _reversed_part(view: View, heading: str) -> Part:
    w = view.words
    why = w.say(
        "Where “{column}” was read as a higher chance, there are fewer {positives}. So it was not "
        "compared.",
        column=view.column(view.settings.challenger or ""),
    )
    blocks: list[Block] = [Text(f"{why} {_how_to_turn(view)}")]
    section = Section(KEY, w.say("Is the second model better?"), heading.rstrip("."), blocks, True)
    return Part([section], warnings=[Text(_how_to_turn(view), heading, KEY, "warning")])


def _too_good(view: View) -> Text:
    w = view.words
    text = w.say("It never errs: check that it was not given the outcome.")
    return Text(text, w.say("The second model is too good to be true."), KEY, "warning")


def _how_to_turn(view: View) -> str:
    way = "same" if view.settings.challenger_direction == "opposite" else "opposite"
    return view.words.say(
        "To compare it, audit again with {option}.", option=f"--challenger-direction {way}"
    )


def _left_out(view: View, result: Challenge) -> str:
    if not result.cases_unscored:
        return ""
    return view.words.say_n(
        "That leaves out {n} {case} with no answer from it.",
        "That leaves out {n} {cases} with no answer from it.",
        result.cases_unscored,
    )


def _story(view: View, result: Challenge, flagged: Sequence[Finding]) -> Story:
    w, measure = view.words, yardstick(view)
    worst = next((finding for finding in flagged if not finding.group), flagged[0])
    old, new = (f(view, measure.metric, worst.group) for f in (current, second))
    change = difference(view, measure.metric, worst.group)
    assert isinstance(old, Estimate) and isinstance(new, Estimate) and change
    subject = w.say("The second model")
    lead = w.say("{It} {does} overall.", It=subject, does=measure.worse)
    action = Action("you", w.say("do not switch to the second model."), link=KEY)
    if view.audit.model and view.audit.model.baseline:
        action = Action(
            "model-team", w.say("find out why a simple trial model does better."), link=KEY
        )
    if worst.group:
        who = view.who(worst.group)
        lead = w.say("{It} {does} for {who}.", It=subject, does=measure.worse, who=who)
        what = w.say(
            "before any switch, fix the second model for {name}.", name=view.name(worst.group)
        )
        action = Action("model-team", what, link=KEY)
    if result.overall.standing == "better":
        lead = headline(view, result, 1)
    text = w.say(
        "It {achieves}, against {old} (change: {range}).",
        achieves=achieves(view, measure.metric, view.figure(new)),
        old=view.figure(old),
        range=_likely(view, change),
    )
    if measure.metric == "auc":
        against = w.say("against {old} for the current one", old=view.figure(old))
        text = on_the_auc_scale(view, new, against)
    text = f"{text} {_left_out(view, result)}".strip()
    return Story("limit", flagged, headline(view, result, 1), lead, text, KEY, action=action)


def _likely(view: View, change: Estimate) -> str:
    _, low, high = signed(view, change)
    return view.words.likely(low, high)


def _comparison(view: View, result: Challenge, shown: list[ChallengerResult]) -> list[Block]:
    if result.overall.standing == "untested":
        return []
    sentences = [_overall(view), _left_out(view, result)]
    if view.audit.data.outcomes_only_for:
        sentences.append(
            view.words.say(
                "The current model chose the {cases} that have outcomes, which favours the second."
            )
        )
    else:
        sentences += _by_group(view, result)
    blocks: list[Block] = [Text(" ".join(filter(None, sentences)))]
    if any(each.standing in ("better", "worse") for each in shown):
        blocks.append(_chart(view, [result.overall, *shown]))
    return blocks


def _overall(view: View) -> str:
    w, metric = view.words, yardstick(view).metric
    old, new, change = current(view, metric), second(view, metric), difference(view, metric)
    if not (isinstance(old, Estimate) and isinstance(new, Estimate) and change):
        return ""
    text = w.say(
        "The second model ({column}) {achieves}, against {old} for the current one: a change of "
        "{change}, {range}.",
        column=view.column(view.settings.challenger or ""),
        achieves=achieves(view, metric, view.figure(new)),
        old=view.figure(old),
        change=signed(view, change)[0],
        range=_likely(view, change),
    )
    matters = METRICS[change.metric].size_that_matters
    assert matters and change.low is not None and change.high is not None
    if max(-change.low, change.high) < matters(view.settings.sizes, new.value, old.value):
        text += " " + w.say("That is too little to matter.")
    return text


def _by_group(view: View, result: Challenge) -> list[str]:
    w = view.words
    sentences: dict[Standing, str] = {
        "better": w.say("It is better for {who}.", who=named(view, result, "better")),
        "worse": w.say("It is worse for {who}.", who=named(view, result, "worse")),
        "possibly_better": w.say(
            "It is possibly better for {who}; one group among many faces a stricter test.",
            who=named(view, result, "possibly_better"),
        ),
        "possibly_worse": w.say(
            "It is possibly worse for {who}, though among so many groups that could be chance.",
            who=named(view, result, "possibly_worse"),
        ),
    }
    found = {each.standing for each in result.groups}
    said = [sentence for standing, sentence in sentences.items() if standing in found]
    return said or [w.say("In no single group is a difference established.")] * bool(found)


def _shown(view: View, result: Challenge) -> list[ChallengerResult]:
    results = result.groups or [
        ChallengerResult(group, "untested") for group in in_use.groups(view)
    ]

    def priority(index: int) -> tuple[list[bool], int]:
        each = results[index]
        return [each.standing != s for s in _FIRST_SHOWN], -compared_cases(view, each.group)

    return [results[i] for i in sorted(sorted(range(len(results)), key=priority)[:_MOST_SHOWN])]


def _chart(view: View, results: list[ChallengerResult]) -> Block:
    w, metric = view.words, yardstick(view).metric
    groups = [each.group for each in results if each.standing != "untested"]
    dots = [to_dot(difference(view, metric, g), view.is_flagged(CODE, g)) for g in groups]
    ends = [0, *(end for dot in dots if dot for end in (dot.low, dot.high))]
    least = (max(ends) - min(ends)) / 10 or 0.01
    ticks = round_ticks(min(*ends, -least), max(*ends, least), 5)
    scale = 1 if metric == "mae" else 100
    labels = {tick: "+" * (tick > 0) + w.score(scale * tick) for tick in ticks}
    title = w.translate(METRICS[f"{metric}_difference"].name)
    hint = (
        w.say("Left of the dashed line, the second model wins")
        if metric == "mae"
        else w.say("Right of the dashed line, the second model wins")
    )
    names = [view.row_label(group, named=bool(group)) for group in groups]
    return dot_chart(names, [Panel(dots, labels, 0, title, hint)], f"{title}. {hint}.")


def _table(view: View, results: list[ChallengerResult], rest: str) -> Table:
    w, measure, rows = view.words, yardstick(view), []
    head = [Cell(""), head_cell(view, "cases"), Cell(w.say("Current model"))]
    head += [Cell(w.say("Second model")), Cell(w.say("Change")), Cell(w.say("Result"))]
    for each in results:
        group, flagged = each.group, view.is_flagged(CODE, each.group)
        rows.append(
            [
                Cell(view.full_name(group)),
                cases_cell(view, current(view, "cases", group)),
                level_cell(view, current(view, measure.metric, group)),
                level_cell(view, second(view, measure.metric, group)),
                change_cell(view, second(view, measure.difference, group), flagged=flagged),
                Cell(capitalised(_standing_name(w, each.standing))),
            ]
        )
    note = table_note(view, rows, f"{measure.note} {rest}")
    return Table(head, rows, room_for_nouns(head, 24, 9, 15, 15, 21), note=note)


def _standing_name(w: Words, standing: Standing) -> str:
    return {
        "better": w.say("better"),
        "possibly_better": w.say("possibly better"),
        "not_distinguishable": w.say("no clear change"),
        "possibly_worse": w.say("possibly worse"),
        "worse": w.say("worse"),
        "untested": w.say("too few to test"),
    }[standing]


def _method(view: View, result: Challenge) -> Text:
    w = view.words
    text = w.say(
        "The second model (the challenger) is measured on the same {cases}, with {test}. A group "
        "is called better or worse only if that survives Holm’s correction at 5% over all groups.",
        test=yardstick(view).test,
    )
    if result.threshold is not None:
        text += " " + w.say(
            "Changes in rates have Bonett and Price’s paired interval, and changes in the Brier "
            "score and in money have Student’s. These are not corrected for the number of groups."
        )
    return Text(text, w.say("Second model."))
