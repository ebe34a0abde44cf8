"""Would it hold after retraining? The figures and the findings over repeated splits."""

from collections.abc import Sequence
from typing import NamedTuple

from report_gen.declarations import CHECKS
from report_gen.report.blocks import Block, Cell, Section, Table, Text
from report_gen.report.charts.canvas import round_ticks
from report_gen.report.charts.dots import Dot, Panel, dot_chart
from report_gen.report.sections.refits.yardstick import achieves, yardstick
from report_gen.report.tables import rest_note
from report_gen.report.view import MOST_ROWS, THIN_FIGURE, View
from report_gen.report.words.language import capitalised
from report_gen.report.words.vocabulary import check_name, metric_name
from report_gen.results import Finding, Group
from report_gen.results.questions.refits import ModelFacts, Repeat, Unusual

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
    shaky = any(not _held(repeat) for _, repeat in _flagged(view))
    if view.settings.train and (shaky or facts.unusual):
        text = w.say(
            "The audited {cases} may differ from those of training. A flagged gap still holds for "
            "the model as it is."
        )
        blocks.append(Text(text))
    blocks += _repeats(view)
    question = w.say("Would it hold after retraining?")
    is_news = shaky or any(not unusual.group for unusual in facts.unusual)
    return Section("refits", question, _headline(view), blocks, shaky, quiet=not is_news)


def stability_lines(view: View, facts: ModelFacts) -> list[Text]:
    """For page one, only what should make its reader doubt the figures.

    The user's own model stays as it is, so a gap that a retrained one lacks is no less real.
    """
    w, sentences = view.words, []
    is_own_split = not view.settings.train
    if is_own_split and any(not _held(repeat) for _, repeat in _flagged(view)):
        sentences.append(_headline(view) + ".")
    overall = next((unusual for unusual in facts.unusual if not unusual.group), None)
    if overall and overall.better:
        sentences.append(w.say("This report’s figures are unusually good."))
    elif overall and is_own_split:
        sentences.append(w.say("This report’s figures are unusually bad."))
    return [Text(" ".join(sentences), w.say("Retraining."), "refits")] if sentences else []


def held_sentence(view: View, finding: Finding) -> str:
    """Says whether a finding held on other splits. Empty where it was not tried."""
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


def _leading(view: View) -> list[Finding]:
    """Each cause's own finding, without its symptoms. Retraining says nothing of the others."""
    causes = (cause for cause in view.audit.causes if cause.nature != "change")
    found = (view.findings_of(cause)[0] for cause in causes)
    return [finding for finding in found if CHECKS[finding.code].question != "challenger"]


def _flagged(view: View) -> list[tuple[Finding, Repeat]]:
    return [(f, repeat) for f in _leading(view) if (repeat := _repeat(view, f)) and repeat.splits]


def _held(repeat: Repeat) -> bool:
    return repeat.held >= HELD * repeat.splits


def _headline(view: View) -> str:
    w, tried = view.words, _flagged(view)
    if shaky := [_subject(view, finding) for finding, repeat in tried if not _held(repeat)]:
        names = w.listed(list(dict.fromkeys(shaky)), 2)
        if view.settings.train:
            return w.say(
                "For {names}, the gap fades once these {cases} are mixed with the training rows",
                names=names,
            )
        return w.say("A gap flagged for {names} does not always come back", names=names)
    if tried and len(tried) == len(_leading(view)):
        return w.say("The flagged gaps remain when the model is retrained")
    if tried:
        return w.say_n(
            "The {n} flagged gap that could be retested comes back after retraining",
            "The {n} flagged gaps that could be retested come back after retraining",
            len(tried),
        )
    for metric in (yardstick(view).metric, "recall"):
        if spread := _spread(view, metric, {}):
            low, high = (view.value(metric, end) for end in (spread.lowest, spread.highest))
            figure = low if low == high else w.say("{low} to {high}", low=low, high=high)
            return w.say("Retrained, it {achieves}", achieves=achieves(view, metric, figure))
    return w.say("There are too few {cases} to measure the retrained models")


def _subject(view: View, finding: Finding) -> str:
    if "bin" in finding.at:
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
    metrics = [metric for metric in ("recall", yardstick(view).metric) if _spread(view, metric, {})]
    if not metrics:
        return []
    every = [g for g in view.single_groups if any(_spread(view, metric, g) for metric in metrics)]
    shown = view.shown(every, 15, [unusual.group for unusual in facts.unusual[:_MOST_UNUSUAL]])
    rows = [{}, *shown]
    caption = w.say(
        "Dots are the mean of the retrainings, and rings are the figures of this report. Bars run "
        "from the lowest to the highest, and are not a likely range."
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
    if metric == "mae":
        ticks = {tick: w.score(tick) for tick in round_ticks(0, max(values) or 1, 3)}
        hint = w.say("lower is better")
    else:
        marks = round_ticks(max(min(*values, max(values) - 0.1), 0), max(*values, 0.1), 3)
        ticks = {min(tick, 1): w.share(min(tick, 1)) for tick in marks}
        hint = w.say("in 100: mean, lowest–highest")
    written = [[view.value(metric, figure) for figure in spread or ()] for spread in spreads]
    return Panel(
        [Dot(*spread) if spread else None for spread in spreads],
        ticks,
        title=metric_name(w, metric).plain,
        hint=hint,
        values=[
            (s[0], "" if metric == "mae" else f"({s[1]}–{s[2]})") if s else ("–", w.say("too few"))
            for s in written
        ],
        rings=[estimate.value if estimate else None for estimate in audited],
    )


def _describe(view: View, metric: str) -> str:
    w, spread = view.words, _spread(view, metric, {})
    assert spread is not None
    return w.say(
        "{metric} after retraining: from {low} to {high} overall, {mean} on average.",
        metric=metric_name(w, metric).plain,
        low=view.value(metric, spread.lowest),
        high=view.value(metric, spread.highest),
        mean=view.value(metric, spread.mean),
    )


def _unusual(view: View, unusual: Sequence[Unusual]) -> list[Block]:
    """A figure from a handful of cases is often unusual, and is left out."""
    sizes = (view.estimate(item.metric, item.group) for item in unusual)
    unusual = [item for item, e in zip(unusual, sizes, strict=True) if e and e.n >= THIN_FIGURE]
    w, blocks, told = view.words, list[Block](), unusual[:_MOST_UNUSUAL]
    for item in told:
        audited, spread = (
            view.estimate(item.metric, item.group),
            _spread(view, item.metric, item.group),
        )
        assert audited is not None and spread is not None
        name = capitalised(view.full_name(item.group))
        lead = (
            w.say("{name}: unusually good in this report.", name=name)
            if item.better
            else w.say("{name}: unusually bad in this report.", name=name)
        )
        text = w.say(
            "{metric}: {value} here, against {low} to {high} after retraining.",
            metric=metric_name(w, item.metric).plain,
            value=view.figure(audited),
            low=view.value(item.metric, spread.lowest),
            high=view.value(item.metric, spread.highest),
        )
        blocks.append(Text(text, lead))
    named = [{}, *(item.group for item in told)]
    if rest := [view.name(item.group) for item in unusual if item.group not in named]:
        names = w.listed(list(dict.fromkeys(rest)), 6)
        blocks.append(Text(w.say("Also unusual: {names}.", names=names), style="aside"))
    return blocks


def _repeats(view: View) -> list[Block]:
    """Flagged findings, then the possible gaps of single groups."""
    w = view.words
    possible = [f for f in view.audit.findings if f.cases_to_settle and len(f.group) == 1]
    findings = [
        *_leading(view),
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
    name = view.full_name(finding.group)
    return [
        Cell(capitalised(_subject(view, finding)) if "bin" in finding.at else name),
        Cell(check_name(w, finding.code)),
        Cell(w.say("flagged"), style="flagged") if flagged else Cell(w.say("possible")),
        seen,
    ]
