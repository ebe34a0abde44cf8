"""Does one cut-off treat groups alike? The options and their price. The owner decides."""

from typing import NamedTuple

from report_gen.report.blocks import Block, Decision, Heading, Part, Section, Text
from report_gen.report.sections import cutoff_options as options
from report_gen.report.sections.cutoff_charts import trade_off_chart
from report_gen.report.sections.cutoff_money import money_blocks, money_line, money_section
from report_gen.report.sections.cutoff_options import BEST, KEY, TODAY, Option, amount
from report_gen.report.status import skill
from report_gen.report.view import View
from report_gen.results import Estimate, Finding, Group
from report_gen.results.cutoffs import CutOffs

_COUNT_OF = {"recall-gap": "true_positives", "false-positive-gap": "false_positives"}
_MOST_GROUPS, _MOST_COLUMNS = 8, 3
_FAR_FROM_TODAY = 0.05


class Shift(NamedTuple):
    """The two groups that cut-offs of their own would set furthest apart, and in which count."""

    column: str
    metric: str
    up: Group
    down: Group


def cutoffs(view: View) -> Part:
    w, facts = view.words, view.audit.cutoffs
    columns = [column for column in view.columns if _can_differ(view, column)]
    if facts is None or not (columns or facts.earnings):
        return Part()
    if skill(view) in ("none", "reversed"):
        return Part(limits=[w.say("Cut-offs are not priced, as the ranking must be mended first.")])
    if not columns:
        return Part([money_section(view, facts)], lines=money_line(view, facts))
    gaps = [f for f in view.flagged if f.code in _COUNT_OF and set(f.group) & set(columns)]
    gaps.sort(key=lambda gap: (bool(view.waived_until([gap])), len(gap.group)))
    flagged = list(dict.fromkeys(c for gap in gaps for c in gap.group if c in columns))
    shift = _shift(view, flagged[0], gaps[0]) if gaps else None
    asks = bool(gaps) and not view.waived_until(gaps) and skill(view) != "unproven"
    column, every = (flagged or columns)[0], [g for c in columns for g in view.groups(c)]
    blocks = [
        *_price(view, flagged[:_MOST_COLUMNS] or [column], facts),
        *(_by_group(view, column, shift) if gaps else []),
        Heading(w.say("Each group's own cut-off")),
        Text(_two_kinds(view, facts)),
        options.cutoffs_table(view, every, [gap.group for gap in gaps]),
        *([] if asks else [Text(_law(view))]),
        *money_blocks(view, facts),
    ]
    question = w.say("Does one cut-off treat groups alike?")
    return Part(
        [Section(KEY, question, _heading(view, gaps, shift), blocks, bool(gaps))],
        decision=_decision(view, column, shift) if asks else None,
        lines=[] if asks else money_line(view, facts),
        method=[_method(view)],
    )


def _can_differ(view: View, column: str) -> bool:
    own = (options.figures(view, Option("observed"), group) for group in view.groups(column))
    return sum(isinstance(figures.get("threshold"), Estimate) for figures in own) > 1


def _shift(view: View, column: str, gap: Finding) -> Shift | None:
    """Measured against as many yeses, so that it shows who gets them and not how many."""
    metric = _COUNT_OF[gap.code]

    def change(group: Group) -> float:
        own = amount(view, Option("observed", column), metric, group)
        return own - amount(view, Option("as_many_yeses", column), metric, group)

    up, down = max(view.groups(column), key=change), min(view.groups(column), key=change)
    harmed = {column: gap.group[column]}
    up, down = harmed if change(harmed) > 0 else up, harmed if change(harmed) < 0 else down
    return Shift(column, metric, up, down) if up != down else None


def _before_and_after(view: View, column: str, metric: str, group: Group) -> tuple[float, float]:
    def count(option: Option) -> float:
        if metric == "yeses":
            return sum(amount(view, option, part, group) for part in _COUNT_OF.values())
        return amount(view, option, metric, group)

    return count(TODAY), count(Option("observed", column))


def _moves_yeses(view: View, shift: Shift) -> bool:
    up, down = (_before_and_after(view, shift.column, "yeses", g) for g in (shift.up, shift.down))
    return up[1] > up[0] and down[1] < down[0]


def _heading(view: View, gaps: list[Finding], shift: Shift | None) -> str:
    w = view.words
    if shift and _moves_yeses(view, shift):
        return w.say(
            "A cut-off per {column} would move yeses from {down} to {up}",
            column=view.column(shift.column),
            down=view.name(shift.down),
            up=view.name(shift.up),
        )
    if not gaps:
        return w.say("No gap was found that calls for a cut-off per group")
    names = w.listed(list(dict.fromkeys(view.name(gap.group) for gap in gaps)), 2)
    return w.say("Today's errors fall harder on {names}", names=names)


def _two_kinds(view: View, facts: CutOffs) -> str:
    w = view.words
    text = w.say(
        "A group's own cut-off is fitted to these {cases}, and on new ones it may well fall short."
    )
    if facts.positives_to_assure is None:
        return text + " " + w.say("No cut-off can assure that every one is found.")
    assured = w.say(
        "The assured cut-off leaves a margin, and reaches the aim 95 times in 100. It needs at "
        "least {n} independent {positives}.",
        n=w.number(facts.positives_to_assure),
    )
    return f"{text} {assured}"


def _price(view: View, columns: list[str], facts: CutOffs) -> list[Block]:
    w, first = view.words, columns[0]
    ways = [TODAY, Option("observed", first), Option("as_many_yeses", first)]
    ways += [Option("assured", first)] * bool(facts.positives_to_assure)
    ways += [*(Option("observed", c) for c in columns[1:]), *[BEST] * bool(facts.earnings)]
    note = w.say("Counted on these {cases}, those of which the model is unsure included.")
    if not (view.audit.abstention and view.audit.abstention.bar):
        note = w.say("Counted on these {cases}.")
    aim = w.say(
        "Each group could have its own cut-off, set to find {n} of every 100 {positives}.",
        n=options.target(view),
    )
    text = f"{aim} {_against_today(view, first)} {_against_shared(view, first)}"
    return [Text(text), options.totals_table(view, ways, note), *_about_the_aim(view, first)]


def _about_the_aim(view: View, column: str) -> list[Block]:
    w, sentences, today = view.words, [], view.estimate("recall")
    if today and abs(today.value - view.settings.target_recall) >= _FAR_FROM_TODAY:
        sentences.append(
            w.say(
                "Today the model finds {n} in 100, so part of this price comes from the aim "
                "itself; --target-recall sets another.",
                n=view.figure(today),
            )
        )
    own = (options.figures(view, Option("observed"), group) for group in view.groups(column))
    rates = (figures["false_positive_rate"] for figures in own)
    if names := [view.name(rate.group) for rate in rates if rate.value == 1]:
        sentences.append(
            w.say(
                "For {names}, reaching the aim gives a wrong yes to all the {negatives}.",
                names=w.listed(names, 3),
            )
        )
    return [Text(" ".join(sentences))] if sentences else []


def _against_today(view: View, column: str) -> str:
    w, own = view.words, Option("observed", column)
    return w.say(
        "A cut-off per {column} would find {found} {positives} for {wrong} wrong yeses, against "
        "today's {found_today} for {wrong_today}.",
        column=view.column(column),
        found=w.number(amount(view, own, "true_positives")),
        wrong=w.number(amount(view, own, "false_positives")),
        found_today=w.number(amount(view, TODAY, "true_positives")),
        wrong_today=w.number(amount(view, TODAY, "false_positives")),
    )


def _against_shared(view: View, column: str) -> str:
    w, lost = view.words, _lost_in_all(view, column)
    if lost is None:
        return w.say("Scores are tied, so no shared cut-off gives exactly as many yeses.")
    if lost > 0:
        return w.say("One shared cut-off with as many yeses finds {n} more.", n=w.number(lost))
    if lost < 0:
        return w.say("One shared cut-off with as many yeses finds {n} fewer.", n=w.number(-lost))
    return w.say("One shared cut-off with as many yeses finds just as many.")


def _lost_in_all(view: View, column: str) -> float | None:
    if not options.matches_exactly(view, column):
        return None
    shared = amount(view, Option("as_many_yeses", column), "true_positives")
    return shared - amount(view, Option("observed", column), "true_positives")


def _by_group(view: View, column: str, shift: Shift | None) -> list[Block]:
    w = view.words
    groups = view.shown(view.groups(column), _MOST_GROUPS, [shift.up, shift.down] if shift else [])
    advice = w.say(
        "One cut-off for everyone usually finds the most {positives} for its yeses. One per group "
        "keeps any group's {positives} from being mostly overlooked. Which matters more is for you "
        "to decide."
    )
    return [
        Heading(w.say("Who gains and who loses, by {column}", column=view.column(column))),
        trade_off_chart(view, groups),
        options.price_table(view, column, groups),
        Text(advice),
    ]


def _decision(view: View, column: str, shift: Shift | None) -> Decision:
    w = view.words
    heading = w.say(
        "Your decision: one cut-off for everyone, or one per {column}?", column=view.column(column)
    )
    ways = [TODAY, Option("observed", column), Option("as_many_yeses", column)]
    note = f"{w.say('Counted on these {cases}.')} {_law(view)}"
    if shift is None:
        text, table = _against_today(view, column), options.totals_table(view, ways, note)
    else:
        text = _who_gains(view, shift)
        table = options.totals_table(view, ways, note, shift.metric, [shift.up, shift.down])
    return Decision(heading, [Text(text, link=KEY), table])


def _who_gains(view: View, shift: Shift) -> str:
    w, values = view.words, {}
    for name, group in (("up", shift.up), ("down", shift.down)):
        before, after = map(w.number, _before_and_after(view, shift.column, shift.metric, group))
        values[name] = w.say(
            "from {before} to {after} for {name}", before=before, after=after, name=view.name(group)
        )
    if shift.metric == "false_positives":
        text = w.say("With one per group, wrong yeses go {down}, and {up}.", **values)
    else:
        text = w.say("With one per group, {positives} found go {up}, and {down}.", **values)
    if (lost := _lost_in_all(view, shift.column)) and lost > 0:
        text += " " + w.say(
            "For as many yeses, one for everyone finds {n} more in all.", n=w.number(lost)
        )
    return text


def _law(view: View) -> str:
    return view.words.say(
        "Different cut-offs by sex, race, age or another protected attribute can be unlawful."
    )


def _method(view: View) -> Text:
    w = view.words
    text = w.say(
        "A group's own cut-off (observed) is the strictest that reaches the target recall on these "
        "{cases}. The assured one is a one-sided 95% tolerance limit on the scores of its "
        "{positives}; clusters widen it."
    )
    return Text(text, w.say("Cut-offs."))
