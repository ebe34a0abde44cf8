"""When does the model not know? The bar, its promise, and what to do with the unsure cases."""

from report_gen.report.blocks import Block, Cell, Item, Part, Section, Table, Text
from report_gen.report.sections.abstention_groups import (
    CODE,
    by_outcome_and_group,
    class_name,
    figures,
    known,
    promise,
)
from report_gen.report.status import skill
from report_gen.report.tables import figure_cell, table_note
from report_gen.report.view import THIN_FIGURE, View
from report_gen.results import Estimate, Finding
from report_gen.results.abstention import CLASSES, Abstention, Shortfall

KEY = "abstention"
_USELESS = ("none", "reversed")


def abstention(view: View) -> Part:
    w, facts = view.words, view.audit.abstention
    if facts is None:
        limit = w.say("Without probabilities, it cannot say when the model does not know.")
        return Part(limits=[limit])
    lead = w.say("When it does not know.")
    if facts.shortfall:
        return Part(lines=[Text(_refusal(view, facts, facts.shortfall), lead)])
    items = [_item(view, facts, finding) for finding in view.flagged if finding.code == CODE]
    blocks: list[Block] = [
        Text(f"{_bar(view, facts)} {_band(view, facts)}"),
        _answers(view, facts),
        _advice(view, facts),
        Text(_promise_reached(view, facts)),
        *(Text(item.evidence, item.title, style="flagged") for item in items[:3]),
        *by_outcome_and_group(view, facts),
    ]
    unsure = _overall(view, facts, "no_answer_rate")
    heading = w.say("The model does not know in {n} of 100 {cases}", n=view.figure(unsure))
    if not unsure.value:
        heading = w.say("The model had one answer for all the {cases} checked")
    section = Section(KEY, w.say("When does the model not know?"), heading, blocks, bool(items))
    line = Text(_line(view, facts), lead, KEY)
    return Part([section], items, lines=[line], method=[_method(view)])


def _overall(view: View, facts: Abstention, metric: str) -> Estimate:
    estimate = known(figures(view, facts.bar), metric)
    assert estimate is not None
    return estimate


def _refusal(view: View, facts: Abstention, shortfall: Shortfall) -> str:
    w = view.words
    text = w.say(
        "This cannot be told: a promise of {coverage} needs {needed} {what} to set the bar, and "
        "it had {present}.",
        coverage=w.percent(view.settings.coverage),
        needed=w.number(shortfall.needed),
        what=class_name(view, shortfall.of_class) if shortfall.of_class else w.say("{cases}"),
        present=w.number(shortfall.present),
    )
    if facts.halved:
        return text + " " + w.say("Half of the data sets it: give more, or a lower --coverage.")
    return text + " " + w.say("Give more calibration rows, or a lower --coverage.")


def _bar(view: View, facts: Abstention) -> str:
    w = view.words
    if facts.bar == "single":
        return w.say(
            "Yes and no are each kept as possible if the model gives them a probability of at "
            "least {bar}: the bar.",
            bar=w.score(_overall(view, facts, "bar").value),
        )
    no, yes = _bars(view, facts)
    why = w.say(
        "One bar for both outcomes would too often rule out the true one for {outcome}.",
        outcome=class_name(view, facts.neglected or ""),
    )
    if kept := known(figures(view, "single", of_class=facts.neglected), "coverage"):
        why += " " + w.say(
            "It kept it {value} times in 100 ({range}).",
            value=view.figure(kept),
            range=view.plausibly(kept),
        )
    how = w.say(
        "So each has its own bar: yes is kept as possible from a probability of {yes}, and no "
        "from {no}.",
        yes=w.score(yes),
        no=w.score(no, 4),
    )
    return f"{why} {how}"


def _bars(view: View, facts: Abstention) -> list[float]:
    """The bar for no, and that for yes."""
    rows = (
        figures(view, facts.bar, None, c if facts.bar == "per_class" else None) for c in CLASSES
    )
    return [bar.value for row in rows if (bar := known(row, "bar"))]


def _band(view: View, facts: Abstention) -> str:
    w, (no, yes) = view.words, _bars(view, facts)
    low, high = (w.score(end) for end in sorted((yes, 1 - no)))
    if yes <= 1 - no:
        return w.say(
            "For scores from {low} to {high} both are kept: the model does not know.",
            low=low,
            high=high,
        )
    return w.say(
        "For scores between {low} and {high} neither is kept: the model does not know.",
        low=low,
        high=high,
    )


def _answers(view: View, facts: Abstention) -> Table:
    w, row = view.words, figures(view, facts.bar)
    both, neither, unsure = (
        _overall(view, facts, metric) for metric in ("unsure_rate", "empty_rate", "no_answer_rate")
    )
    assert unsure.low is not None and unsure.high is not None
    sure = Estimate("", {}, {}, "", 1 - unsure.value, 1 - unsure.high, 1 - unsure.low, unsure.n)
    # One bar leaves either both answers or neither, so one accuracy serves the two rows.
    rows = [
        [
            Cell(name),
            Cell(w.number(share.value * share.n)),
            figure_cell(view, share, inline=True),
            figure_cell(view, row[accuracy] if share.value else None, inline=True),
        ]
        for name, share, accuracy in (
            (w.say("One answer: it is sure"), sure, "accuracy_sure"),
            (w.say("Both: it does not know"), both, "accuracy_no_answer"),
            (w.say("Neither: it does not know"), neither, "accuracy_no_answer"),
        )
    ]
    sizes = {"set": w.number(facts.calibration_cases), "checked": w.number(facts.checked_cases)}
    note = (
        w.say("A random {set} of the {cases} set the bar; the other {checked} check it.", **sizes)
        if facts.halved
        else w.say("{set} separate {cases} set the bar; the {checked} audited check it.", **sizes)
    )
    note += " " + w.say("Where the model does not know, today's decision is the one judged.")
    if facts.bar == "per_class":
        note += " " + w.say("Right answers say little where one outcome is far the commoner.")
    head = "", w.say("{Cases}"), w.say("Out of 100"), w.say("Right answers, in 100")
    return Table(list(map(Cell, head)), rows, (34,), note=table_note(view, rows, note))


def _advice(view: View, facts: Abstention) -> Text:
    w = view.words
    if skill(view) in _USELESS:
        return Text(_not_even_when_sure(view))
    lead = w.say("Where it does not know, send {cases} out with no recommendation.")
    sentences = [w.say("The command report-gen decide leaves theirs empty.")]
    if facts.bar == "single" and _overall(view, facts, "empty_rate").value:
        sentences.append(
            w.say("A promise a little higher (--coverage) would leave fewer without one.")
        )
    if (overruled := _overall(view, facts, "overruled_rate")).value:
        sentences.append(
            w.say(
                "In {n} of 100 {cases} ({range}) its one answer is not today's decision. The bar "
                "only says when to recommend; what is recommended follows your cut-off.",
                n=view.figure(overruled),
                range=view.plausibly(overruled),
            )
        )
    return Text(" ".join(sentences), lead)


def _not_even_when_sure(view: View) -> str:
    return view.words.say(
        "Leaving out the unsure {cases} does not mend a model that ranks no better than chance."
    )


def _promise_reached(view: View, facts: Abstention) -> str:
    w, reached = view.words, _overall(view, facts, "coverage")
    text = w.say(
        "The bar promises to keep the true outcome for {promised} of 100 {cases}, and kept it for "
        "{value} ({range}).",
        promised=promise(view),
        value=view.figure(reached),
        range=view.plausibly(reached),
    )
    if facts.bar == "single":
        scope = w.say("The promise holds on average, not for each outcome or each group.")
    else:
        scope = w.say("The promise holds on average for each outcome, not for each group.")
    return f"{text} {scope}"


def _line(view: View, facts: Abstention) -> str:
    w, row = view.words, figures(view, facts.bar)
    unsure = _overall(view, facts, "no_answer_rate")
    if skill(view) in _USELESS:
        return _not_even_when_sure(view)
    if not unsure.value:
        return w.say("That was so for none of the {n} {cases} checked.", n=w.number(unsure.n))
    text = w.say(
        "About {n} {cases} in 100 ({range}): send those out with no recommendation.",
        n=view.figure(unsure),
        range=view.plausibly(unsure),
    )
    there, sure = known(row, "accuracy_no_answer"), known(row, "accuracy_sure")
    # With a rare outcome, accuracy mostly tells how rare it is.
    if facts.bar == "single" and there and sure and min(there.n, sure.n) >= THIN_FIGURE:
        text += " " + w.say(
            "There it is right {unsure} times in 100, against {sure} when sure.",
            unsure=view.figure(there),
            sure=view.figure(sure),
        )
    return text


def _item(view: View, facts: Abstention, finding: Finding) -> Item:
    w, group = view.words, finding.group
    kept = known(figures(view, facts.bar, group), "coverage")
    assert kept is not None
    evidence = w.say(
        "It rules out the true outcome too often, keeping it {value} times in 100 ({range}) where "
        "{promised} were promised.",
        value=view.figure(kept),
        range=view.plausibly(kept),
        promised=promise(view),
    )
    overall = view.finding(CODE, {})
    if group and overall and overall.status == "clear":
        evidence += " " + w.say("The overall figure hides this.")
    title = w.say("{name}: it is surer than it should be.", name=view.full_name(group))
    action = w.say("Double-check even its sure answers for this group.")
    if not group:
        action = w.say("Set the bar again, on {cases} like these.")
    brief, harmed = w.say("too sure"), finding.cases_harmed or 0
    return Item(group, view.name(group), brief, title, evidence, action, harmed, KEY, [finding])


def _method(view: View) -> Text:
    w = view.words
    text = w.say(
        "Split conformal prediction, scored by one less the probability of the true outcome. "
        "“True outcome kept” is coverage, tested against its beta-binomial law."
    )
    return Text(text, w.say("“Does not know”."))
