"""What would fix it? Each remedy's price on cases held back, and how to apply a correction."""

from collections.abc import Sequence

from report_gen.declarations import METRICS
from report_gen.report.blocks import Block, Cell, Heading, Part, Section, Table, Text
from report_gen.report.sections.cutoffs.options import count_names
from report_gen.report.sections.multiclass.correction import recipe
from report_gen.report.sections.remedies import phrases
from report_gen.report.sections.remedies.actions import actions
from report_gen.report.sections.remedies.marks import marks_section
from report_gen.report.sections.remedies.phrases import KEY, remedy_name
from report_gen.report.skill import is_too_good
from report_gen.report.view import View
from report_gen.report.words.vocabulary import metric_name
from report_gen.results import Group
from report_gen.results.questions.remedies import Remedy, best_remedy

_LONGEST_FORMULA = 900
_MOST_PROTECTED = 8
_COUNTS = ("yeses", "true_positives", "false_positives")


def remedies_part(view: View) -> Part:
    w, audit = view.words, view.audit
    if is_too_good(view):
        return Part()
    tried = [remedy for remedy in audit.remedies if remedy.key not in ("per-group", "review")]
    part = Part(marks_section(view), actions=actions(view))
    if audit.scoring.task == "binary" and audit.data.has_outcomes:
        # A budget shows that somebody acts on the yeses.
        limits = part.key_limits if audit.scoring.top else part.limits
        limits.append(w.say("Whether the {yeses} themselves changed the outcome."))
    if any(remedy.reason == "action" for remedy in tried):
        text = w.say("Outcomes depart from the scores only among the {cases} {acted}.")
        part.warnings.append(Text(text, w.say("This may be the action working."), KEY, "warning"))
    if tried:
        part.sections.insert(0, _section(view, tried))
    if any(remedy.gain for remedy in audit.remedies):
        part.method.append(_method(view))
    part.appendix += _effects_of_choices(view)
    return part


def _effects_of_choices(view: View) -> list[Section]:
    w = view.words
    choices = [remedy for remedy in view.audit.remedies if remedy.key == "per-group"]
    if not (table := _protected_table(view, choices)):
        return []
    question = w.say("What would cut-offs per group do to the protected groups?")
    heading = w.say("No protected group's gap is shown to widen")
    if widened := [group for remedy in choices for group in remedy.widens]:
        heading = w.say("They would widen the gap for {names}", names=view.names(widened))
    return [Section("protected-effects", question, heading, [*table])]


def _section(view: View, tried: Sequence[Remedy]) -> Section:
    w, best = view.words, best_remedy(tried)
    priced = [remedy for remedy in tried if remedy.gain]
    # The table says enough of those that were merely beaten, or not shown to help.
    told = [r for r in tried if not r.gain or r.reason not in ("not-shown", "beaten")]
    told.sort(key=lambda remedy: remedy != best)
    blocks: list[Block] = [_told(view, remedy) for remedy in told]
    blocks += [_table(view, priced)] if priced else []
    for remedy in tried:
        blocks += _correction(view, remedy) if remedy.key == "recalibrate" else []
    helpful = [remedy for remedy in priced if remedy.reason != "not-shown"]
    if protected := _protected_table(view, helpful):
        blocks += [Heading(w.say("The effect on protected groups")), *protected]
    if best and best.gain:
        name, gain = remedy_name(view, best), phrases.would(view, best.gain)
        heading = w.say("{remedy} would {gain}", remedy=name, gain=gain)
    elif any(remedy.reason == "widens-gap" for remedy in tried):
        heading = w.say("What would help would also widen a protected group's gap")
    elif priced:
        heading = w.say("No change that was tried is shown to help")
    else:
        heading = w.say("No remedy can be tried on these {cases}")
    matters = any(r.key == "recalibrate" or r.reason in (None, "widens-gap") for r in tried)
    question = w.say("What would fix it?")
    return Section(KEY, question, heading, blocks, matters, quiet=not matters)


def _told(view: View, remedy: Remedy) -> Text:
    w, lead = view.words, f"{remedy_name(view, remedy)}."
    if remedy.key == "recalibrate" and remedy.reason == "action":
        text = w.say(
            "Below the cut-off the outcomes bear out the scores, and at the cut-off they step away "
            "from them. An action that works leaves just that mark, so no correction is "
            "recommended. To find out, leave a random few of the {cases} {acted} alone, and "
            "compare."
        )
        return Text(text, lead)
    if not remedy.recommended:
        return Text(phrases.why_not(view, remedy), lead)
    text = phrases.worth(view, remedy)
    if remedy.key == "cut-off" and remedy.threshold is not None:
        cutoff = phrases.threshold(view, remedy)
        text += " " + w.say("On all the {cases}, the best is {cutoff}.", cutoff=cutoff)
    if remedy.key != "own-model":
        text += " " + w.say("To apply it: report-gen decide --remedy {key}.", key=remedy.key)
    return Text(text)  # the heading names it


def _table(view: View, priced: Sequence[Remedy]) -> Table:
    w = view.words
    heads = dict(zip(_COUNTS, count_names(view), strict=True))
    if view.audit.scoring.task != "binary":
        heads = {e.metric: metric_name(w, e.metric).plain for e in priced[0].effects}
    shown = [(name, effect) for m, name in heads.items() if (effect := priced[0].effect(m))]
    rows = [
        [Cell(w.say("Today")), *(Cell(view.value(e.metric, e.before)) for _, e in shown), Cell("")]
    ]
    for remedy in priced:
        after = (remedy.effect(effect.metric) for _, effect in shown)
        rows.append(
            [
                Cell(remedy_name(view, remedy), phrases.advice(view, remedy)),
                *(
                    Cell(view.value(effect.metric, effect.after) if effect else "–")
                    for effect in after
                ),
                _gain_cell(view, remedy),
            ]
        )
    head = [
        Cell(""),
        *(Cell(head) for head, _ in shown),
        Cell(w.say("Gain"), w.say("likely range")),
    ]
    note = w.say("Each was tested on {cases} that it was not fitted on.")
    if len(priced) > 1:
        note += " " + w.say("The ranges are widened, as several were tried.")
    return Table(head, rows[0 if shown else 1 :], (34,), note=note)


def _gain_cell(view: View, remedy: Remedy) -> Cell:
    w, gain = view.words, remedy.gain
    assert gain is not None
    value, low, high = (phrases.amount(view, gain, x) for x in (gain.value, gain.low, gain.high))
    unit = (view.settings.currency or "") if gain.metric == "net_value" else w.say("found")
    if gain.metric not in ("net_value", "true_positives"):
        name = metric_name(w, gain.metric)
        cases = w.terms["case" if round(abs(gain.value)) == 1 else "cases"].text
        unit = cases if gain.metric in phrases.IN_COUNTS else name.technical or name.plain
    span = w.say("{low} to {high}", low=low, high=high)
    return Cell(value, span, unit, style="strong" if remedy.recommended else "plain")


def _correction(view: View, remedy: Remedy) -> list[Block]:
    w = view.words
    notes = [
        w.say(
            "{name} is left out, as it nearly tells a {case}'s {column}.",
            name=view.name(each.group),
            column=view.spoken(*each.protected),
        )
        for each in remedy.stand_ins
    ]
    gain = _in_brier(view, remedy)
    is_useful = remedy.reason != "action" and (remedy.reason != "not-shown" or gain)
    if is_useful and w.task == "multiclass" and remedy.correction:
        return [*recipe(view, remedy.correction), *map(Text, notes)]
    if not (is_useful and remedy.formula):
        return [Text(" ".join(notes))] if notes else []
    notes += gain
    blocks: list[Block] = [
        Heading(w.say("The correction, for the model's team")),
        Text(" ".join([*_how_to_decide(view, remedy), *notes])),
    ]
    if len(remedy.formula.sql) > _LONGEST_FORMULA:
        return [*blocks, Text(w.say("Its formulas are too long to print, and are in audit.json."))]
    return [
        *blocks,
        Text(remedy.formula.sql, "SQL", style="code"),
        Text(remedy.formula.spreadsheet, w.say("Spreadsheet"), style="code"),
    ]


def _in_brier(view: View, remedy: Remedy) -> list[str]:
    """A correction that finds no more positives may still make the probabilities truer."""
    w, brier = view.words, remedy.effect("brier")
    if brier is None or brier.after >= brier.before:
        return []
    before, after = w.score(brier.before), w.score(brier.after)
    text = w.say("It takes the Brier score from {before} to {after}.", before=before, after=after)
    return [text] * (before != after)


def _how_to_decide(view: View, remedy: Remedy) -> list[str]:
    w, scoring = view.words, view.audit.scoring
    if scoring.task != "binary":
        return [w.say("The formula gives the corrected value.")]
    said = [w.say("The formula gives the corrected score, which is a probability.")]
    cutoff = phrases.threshold(view, remedy)
    by_group = remedy.correction and any(term.group for term in remedy.correction.terms)
    if scoring.top:
        return [*said, w.say("Pick the top {top} by it.", top=scoring.top)]
    if not cutoff:
        return [*said, w.say("No cut-off on it is worth its cost.")]
    is_retuned = remedy.gain and remedy.gain.metric != "true_positives"
    if view.settings.cost_per_yes is not None and by_group and is_retuned:
        return [*said, w.say("A cut-off of {cutoff} on it earns most.", cutoff=cutoff)]
    said.append(
        w.say("A cut-off of {cutoff} on it gives about as many {yeses} as today.", cutoff=cutoff)
    )
    if changed := round(remedy.decisions_changed or 0):
        said.append(
            w.say_n(
                "Left at {today}, the cut-off would change {n} decision.",
                "Left at {today}, the cut-off would change {n} decisions.",
                changed,
                today=w.score(scoring.threshold or 0, 10),
            )
        )
    return said


def _protected_table(view: View, remedies: Sequence[Remedy]) -> list[Table]:
    """A row for each protected group, with its rates today and under each remedy."""
    w, protected = view.words, view.audit.protected
    effects = [e for r in remedies for e in r.effects if set(e.group) & set(protected)]
    metrics = list(dict.fromkeys(e.metric for e in effects if METRICS[e.metric].unit != "count"))
    known = [group for group in view.single_groups if any(e.group == group for e in effects)]
    if not metrics:
        return []
    widened = [group for remedy in remedies for group in remedy.widens]
    groups = view.shown(known, _MOST_PROTECTED, widened)
    head = [Cell(""), Cell(w.say("Today")), *(Cell(remedy_name(view, r)) for r in remedies)]
    rows = [
        [
            Cell(view.row_label(group, named=True)),
            _rates(view, remedies[0], group, metrics, "before"),
            *(_rates(view, remedy, group, metrics, "after") for remedy in remedies),
        ]
        for group in groups
    ]
    note = " / ".join(_rate_name(view, metric) for metric in metrics) + "."
    if any(group in groups for group in widened):
        note += " " + w.say("A marked cell is a gap that widens.")
    if len(groups) < len(known):
        note += " " + w.say("Not every group is shown here.")
    return [Table(head, rows, (28,), note=note)]


def _rate_name(view: View, metric: str) -> str:
    w = view.words
    if metric == "false_positive_rate":
        return w.say("{false_alarms} in 100 {negatives}")
    return w.say("Found in 100 {positives}") if metric == "recall" else metric_name(w, metric).plain


def _rates(view: View, remedy: Remedy, group: Group, metrics: Sequence[str], when: str) -> Cell:
    def shown(metric: str) -> str:
        if (effect := remedy.effect(metric, group)) is None:
            return "–"
        value = getattr(effect, when)
        return (
            view.words.share(value)
            if METRICS[metric].unit == "share"
            else view.value(metric, value)
        )

    text = " / ".join(map(shown, metrics))
    return Cell(text, style="flagged" if when == "after" and group in remedy.widens else "plain")


def _method(view: View) -> Text:
    w = view.words
    text = w.say(
        "Five-fold cross-fitting, clusters whole, against today's rule on the same {cases}. The "
        "range of a gain is a paired 95% interval, widened by Bonferroni's rule for the number "
        "tried. The largest gain whose range is above zero is recommended, unless it widens a "
        "protected group's gap. report-gen errors lists the rows behind each fault."
    )
    return Text(text, w.say("Remedies."))
