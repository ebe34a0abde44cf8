"""Would it hold after retraining? The figures and the findings over repeated splits."""

from collections.abc import Sequence
from typing import NamedTuple

from report_gen.report.blocks import Block, Cell, Section, Table, Text
from report_gen.report.charts.canvas import round_ticks
from report_gen.report.charts.dots import Dot, Panel, dot_chart
from report_gen.report.tables import rest_note
from report_gen.report.view import MOST_ROWS, View
from report_gen.report.words.language import capitalised
from report_gen.report.words.vocabulary import check_name, metric_name
from report_gen.results import Finding, Group
from report_gen.results.refits import ModelFacts, Repeat, Unusual

HELD = 0.8
"""The share of splits in which a gap must come back to be said to hold."""
_MOST_UNUSUAL = 3


class Spread(NamedTuple):
    mean: float
    lowest: float
    highest: float


def stability_section(view: View, facts: ModelFacts) -> Section | None:
    if not facts.splits:
        return None
    w = view.words
    intro = w.say_n(
        "Which {cases} a model learns from, and which it is tested on, is partly luck. So they "
        "were dealt again, and the model was retrained and measured, {n} time.",
        "Which {cases} a model learns from, and which it is tested on, is partly luck. So they "
        "were dealt again, and the model was retrained and measured, {n} times.",
        facts.splits,
    )
    if failed := view.settings.splits - facts.splits:
        intro += " " + w.say_n("{n} more attempt failed.", "{n} more attempts failed.", failed)
    blocks: list[Block] = [Text(intro), *_chart(view, facts), *_unusual(view, facts.unusual)]
    blocks += _repeats(view)
    question = w.say("Would it hold after retraining?")
    shaky = any(not _held(repeat) for _, repeat in _flagged(view))
    return Section("refits", question, _headline(view), blocks, shaky)


def stability_line(view: View, facts: ModelFacts) -> Text:
    w, text = view.words, _headline(view) + "."
    if overall := next((u for u in facts.unusual if not u.group), None):
        metric = metric_name(w, overall.metric).plain
        text += " " + (
            w.say("“{metric}” is unusually high in this report.", metric=metric)
            if overall.better
            else w.say("“{metric}” is unusually low in this report.", metric=metric)
        )
    return Text(text, w.say("Retraining."), "refits")


def held_sentence(view: View, finding: Finding) -> str:
    """Empty where the finding was not tried on other splits."""
    repeat = _repeat(view, finding)
    if repeat is None or not repeat.splits:
        return ""
    return view.words.say_n(
        "Seen again in {held} of {n} retraining.",
        "Seen again in {held} of {n} retrainings.",
        repeat.splits,
        held=view.words.number(repeat.held),
    )


def _repeat(view: View, finding: Finding) -> Repeat | None:
    repeats = view.audit.model.repeats if view.audit.model else ()
    which = finding.code, finding.group, finding.at
    return next((r for r in repeats if (r.code, r.group, r.at) == which), None)


def _flagged(view: View) -> list[tuple[Finding, Repeat]]:
    return [(f, repeat) for f in view.flagged if (repeat := _repeat(view, f)) and repeat.splits]


def _held(repeat: Repeat) -> bool:
    return repeat.held >= HELD * repeat.splits


def _headline(view: View) -> str:
    w, tried = view.words, _flagged(view)
    if shaky := [_subject(view, finding) for finding, repeat in tried if not _held(repeat)]:
        names = w.listed(list(dict.fromkeys(shaky)), 2)
        return w.say("A gap flagged for {names} does not always come back", names=names)
    if tried and len(tried) == len(view.flagged):
        return w.say("The flagged gaps remain when the model is retrained")
    if tried:
        return w.say_n(
            "The {n} flagged gap that could be retested comes back after retraining",
            "The {n} flagged gaps that could be retested come back after retraining",
            len(tried),
        )
    if spread := _spread(view, "auc", {}):
        if w.share(spread.lowest) == w.share(spread.highest):
            return w.say("Retrained, it puts {n} pairs in 100 in order", n=w.share(spread.mean))
        return w.say(
            "Retrained, it puts from {low} to {high} pairs in 100 in order",
            low=w.share(spread.lowest),
            high=w.share(spread.highest),
        )
    if spread := _spread(view, "recall", {}):
        return w.say(
            "Retrained, it finds from {low} to {high} in 100 {positives}",
            low=w.share(spread.lowest),
            high=w.share(spread.highest),
        )
    return w.say("There are too few {cases} to measure the retrained models")


def _subject(view: View, finding: Finding) -> str:
    if finding.at:
        return view.words.say("score band {n}", n=finding.at["bin"])
    return view.name(finding.group) if finding.group else view.words.say("all {cases}")


def _spread(view: View, metric: str, group: Group) -> Spread | None:
    mean, low, high = (
        view.figures.estimate(f"{metric}_{name}", group, "stability")
        for name in ("mean", "min", "max")
    )
    return Spread(mean.value, low.value, high.value) if mean and low and high else None


def _chart(view: View, facts: ModelFacts) -> list[Block]:
    w = view.words
    metrics = [metric for metric in ("recall", "auc") if _spread(view, metric, {})]
    if not metrics:
        return []
    every = [g for g in view.single_groups if any(_spread(view, metric, g) for metric in metrics)]
    shown = view.shown(every, 15, [unusual.group for unusual in facts.unusual[:_MOST_UNUSUAL]])
    rows = [{}, *shown]
    caption = w.say(
        "Dots are the mean of the retrainings, and rings are the figures of this report. Bars run "
        "from the lowest to the highest, and are not a plausible range."
    )
    caption = f"{caption} {rest_note(view, len(shown), len(every))}".strip()
    names = [view.label({}), *(view.row_label(group, named=True) for group in shown)]
    alt = " ".join(_describe(view, metric) for metric in metrics)
    return [dot_chart(names, [_panel(view, rows, metric) for metric in metrics], alt, caption)]


def _panel(view: View, rows: Sequence[Group], metric: str) -> Panel:
    w = view.words
    spreads = [_spread(view, metric, group) for group in rows]
    audited = [view.estimate(metric, group) for group in rows]
    values = [end for s in spreads if s for end in (s.lowest, s.highest)]
    values += [estimate.value for estimate in audited if estimate]
    ticks = round_ticks(max(min(*values, max(values) - 0.1), 0), max(*values, 0.1), 3)
    return Panel(
        [Dot(*spread) if spread else None for spread in spreads],
        {min(tick, 1): w.share(min(tick, 1)) for tick in ticks},
        title=metric_name(w, metric).plain,
        hint=w.say("in 100: mean, lowest–highest"),
        values=[
            (w.share(s.mean), f"({w.share(s.lowest)}–{w.share(s.highest)})")
            if s
            else ("–", w.say("too few"))
            for s in spreads
        ],
        rings=[estimate.value if estimate else None for estimate in audited],
    )


def _describe(view: View, metric: str) -> str:
    w, spread = view.words, _spread(view, metric, {})
    assert spread is not None
    return w.say(
        "{metric} after retraining: from {low} to {high} in 100 overall, {mean} on average.",
        metric=metric_name(w, metric).plain,
        low=w.share(spread.lowest),
        high=w.share(spread.highest),
        mean=w.share(spread.mean),
    )


def _unusual(view: View, unusual: Sequence[Unusual]) -> list[Block]:
    w, blocks = view.words, list[Block]()
    for item in unusual[:_MOST_UNUSUAL]:
        audited, spread = (
            view.estimate(item.metric, item.group),
            _spread(view, item.metric, item.group),
        )
        assert audited is not None and spread is not None
        name = view.full_name(item.group) if item.group else view.label({})
        lead = (
            w.say("{name}: unusually good in this report.", name=name)
            if item.better
            else w.say("{name}: unusually bad in this report.", name=name)
        )
        text = w.say(
            "{metric}: {value} in 100 here, against {low} to {high} after retraining.",
            metric=metric_name(w, item.metric).plain,
            value=view.figure(audited),
            low=w.share(spread.lowest),
            high=w.share(spread.highest),
        )
        blocks.append(Text(text, lead))
    if rest := [view.name(item.group) for item in unusual[_MOST_UNUSUAL:] if item.group]:
        names = w.listed(list(dict.fromkeys(rest)), 6)
        blocks.append(Text(w.say("Also unusual: {names}.", names=names), style="aside"))
    if unusual and view.settings.train:
        text = w.say("That may be luck, or the audited {cases} may differ from those of training.")
        blocks.append(Text(text))
    return blocks


def _repeats(view: View) -> list[Block]:
    """Flagged findings, then the possible gaps of single groups."""
    w = view.words
    possible = [f for f in view.audit.findings if f.cases_to_settle and len(f.group) == 1]
    findings = [
        *view.flagged,
        *(f for f in sorted(possible, key=lambda f: f.p) if _repeat(view, f)),
    ]
    if not any(_repeat(view, finding) for finding in findings):
        return []
    rows = [_repeat_row(view, finding) for finding in findings[:MOST_ROWS]]
    head = [
        Cell(""),
        Cell(w.say("Gap")),
        Cell(w.say("In this report")),
        Cell(w.say("Seen again in")),
    ]
    note = w.say(
        "A gap is seen again when it is on the same side and large enough to matter. Retraining "
        "reuses the same {cases}, so it cannot turn a possible gap into an established one."
    )
    if len(findings) > MOST_ROWS:
        note += " " + w.say("The rest are in audit.json.")
    return [Table(head, rows, (32, 30, 17), words=True, note=note)]


def _repeat_row(view: View, finding: Finding) -> list[Cell]:
    w, repeat = view.words, _repeat(view, finding)
    seen = Cell("–", after=w.say("not retested"), style="muted")
    if repeat and repeat.splits:
        count = w.say("{held} of {n}", held=w.number(repeat.held), n=w.number(repeat.splits))
        seen = Cell(count, style="strong")
    flagged = finding.status == "flagged"
    name = view.full_name(finding.group) if finding.group else view.label({})
    return [
        Cell(capitalised(_subject(view, finding)) if "bin" in finding.at else name),
        Cell(check_name(w, finding.code)),
        Cell(w.say("flagged"), style="flagged") if flagged else Cell(w.say("possible")),
        seen,
    ]
