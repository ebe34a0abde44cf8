"""A drop or a drift in words: what it is, whether the mix explains it, and what to do."""

from collections.abc import Sequence

from report_gen.declarations.history import DRIFT, DROP
from report_gen.report.blocks import Item, Text
from report_gen.report.sections.history.figures import in_month
from report_gen.report.view import FEW_CASES, THIN_FIGURE, View
from report_gen.report.words.vocabulary import metric_name
from report_gen.results import Finding
from report_gen.results.figures import group_key
from report_gen.results.history import History, MixShift

_MOST_TOLD = 5
_STANDS_OUT = 1.5
"""A group whose change is not this many times that of all cases only shares in it."""


def subjects(view: View) -> list[list[Finding]]:
    """The alarms of all cases, then of each group that stands out. Drops come before a drift."""
    alarms = [finding for finding in view.flagged if finding.code in (DROP, DRIFT)]
    overall = {finding.metric: _size(finding) for finding in alarms if not finding.group}
    by_group: dict[object, list[Finding]] = {}
    for finding in sorted(alarms, key=lambda f: (bool(f.group), f.code == DRIFT)):
        if not finding.group or _size(finding) >= _STANDS_OUT * overall.get(finding.metric, 0):
            by_group.setdefault(group_key(finding.group), []).append(finding)
    return list(by_group.values())


def alarm_item(view: View, history: History, alarms: Sequence[Finding], link: str) -> Item:
    w, first = view.words, alarms[0]
    mix = next((s for s in history.mix if first.metric in s.explains and not first.group), None)
    if mix:
        action = w.say("Check that the new mix is intended before changing the model.")
    elif first.code == DRIFT:
        action = w.say("Ask whether the {cases} or the model's inputs have changed.")
    else:
        action = w.say("Ask what changed in the data or the model, and whether to retrain.")
    return Item(
        group=first.group,
        name=view.name(first.group),
        brief=w.say("scores shifted") if first.code == DRIFT else w.say("worse than before"),
        title=f"{view.full_name(first.group)}: {_fault(view, first)}",
        evidence=_evidence(view, history, first),
        action=action,
        # A drift harms no case by itself.
        cases_harmed=(first.cases_harmed or 0) * (first.code == DROP),
        link=link,
        findings=tuple(alarms),
        cause=w.say(
            "Most of this comes from a new mix of {column}.", column=view.column(mix.column)
        )
        if mix
        else "",
    )


def alarm_paragraphs(view: View, history: History, told: Sequence[Sequence[Finding]]) -> list[Text]:
    w, told = view.words, told[:_MOST_TOLD]
    paragraphs = [
        Text(
            " ".join([*(_evidence(view, history, f) for f in alarms), *_traded(view, alarms)]),
            f"{view.full_name(alarms[0].group)}: {_fault(view, alarms[0])}",
            style="flagged",
        )
        for alarms in told
    ]
    groups = [alarms[0].group for alarms in told]
    rest = [f.group for f in view.flagged if f.code in (DROP, DRIFT) and f.group not in groups]
    if names := list(dict.fromkeys(map(view.name, rest))):
        text = w.say("A drop or a shift is also flagged for {names}.", names=w.listed(names, 8))
        paragraphs.append(Text(text, style="aside"))
    return paragraphs


def unsettled(view: View) -> list[Text]:
    """What the checks over all cases could not rule out."""
    w, sentences = view.words, []
    for finding in view.findings({}):
        if finding.code != DROP or finding.gap is None or finding.could_hide is None:
            continue
        values = {
            "figure": metric_name(w, finding.metric).plain,
            "size": w.share(finding.could_hide, view.scale(finding.metric)),
            "scale": view.out_of(finding.metric),
        }
        sentences.append(w.say("“{figure}” could be up to {size} in {scale} worse.", **values))
        if finding.cases_to_settle:
            n = w.number(finding.cases_to_settle)
            sentences.append(w.say("A drop is possible; about {n} {cases} would settle it.", n=n))
    return [Text(" ".join(sentences), w.say("Not ruled out."))] if sentences else []


def mix_paragraph(view: View, shift: MixShift) -> Text:
    w = view.words
    text = w.say(
        "{name} is now {share} in 100 {cases}, against {before} before.",
        name=view.name({shift.column: shift.label}),
        share=w.share(shift.share),
        before=w.share(shift.earlier_share),
    )
    if shift.explains:
        names = [
            w.say("the scores") if m == "stability_index" else f"“{metric_name(w, m).plain}”"
            for m in shift.explains
        ]
        text += " " + w.say(
            "That accounts for most of the change in {figures}: at the earlier mix, less than half "
            "of it remains.",
            figures=w.listed(names),
        )
    else:
        text += " " + w.say("A new mix can move the overall figures, even if no group changes.")
    return Text(text, w.say("The mix of {column} has shifted.", column=view.column(shift.column)))


def _traded(view: View, alarms: Sequence[Finding]) -> list[str]:
    """More yeses, or fewer, worsen one rate and improve the other."""
    w, worse, sentences = view.words, {finding.metric for finding in alarms}, []
    gaps = {f.metric: f.gap for f in view.findings(alarms[0].group) if f.code == DROP and f.gap}
    found, wrong = gaps.get("recall"), gaps.get("false_positive_rate")
    if "recall" in worse and wrong and wrong.high < 0:
        sentences.append(w.say("In return, it gives fewer wrong yeses."))
    if "false_positive_rate" in worse and found and found.low > 0:
        sentences.append(w.say("In return, it finds more {positives}."))
    return sentences


def _size(finding: Finding) -> float:
    return abs(finding.gap.size) if finding.gap else 0


def _fault(view: View, finding: Finding) -> str:
    w = view.words
    return {
        "recall": w.say("it finds fewer {positives} than before."),
        "false_positive_rate": w.say("it gives more wrong yeses than before."),
        "auc": w.say("it ranks worse than before."),
        "calibration_gap": w.say("its scores are further off than before."),
        "stability_index": w.say("its scores have shifted."),
    }[finding.metric]


def _evidence(view: View, history: History, finding: Finding) -> str:
    w, gap = view.words, finding.gap
    assert gap is not None
    if finding.code == DRIFT:
        text = _drift(view, history, finding)
    else:
        text = (_wider_miss if finding.metric == "calibration_gap" else _drop)(view, finding)
    if view.count("cases", finding.group) < FEW_CASES or gap.n < THIN_FIGURE:
        text += " " + w.say("This rests on only {n} {cases}.", n=w.number(gap.n))
    return text


def _wider_miss(view: View, finding: Finding) -> str:
    gap, happened = finding.gap, view.estimate("base_rate", finding.group)
    assert gap is not None and happened is not None
    return view.words.say(
        "The scores promise {promised} {positives} in {scale}; there were {value} ({range}). "
        "That miss is about {growth} wider than before.",
        promised=view.value("base_rate", gap.value),
        growth=view.value("base_rate", abs(gap.size)),
        value=view.figure(happened),
        range=view.plausibly(happened),
        scale=view.out_of("base_rate"),
    )


def _drop(view: View, finding: Finding) -> str:
    w, metric, now = view.words, finding.metric, view.estimate(finding.metric, finding.group)
    assert finding.gap is not None and now is not None
    values = {
        "before": view.value(metric, finding.gap.reference),
        "value": view.figure(now),
        "range": view.plausibly(now),
        "scale": view.out_of(metric),
    }
    return {
        "recall": w.say(
            "Of {scale} {positives} it now finds about {value} ({range}), down from {before}.",
            **values,
        ),
        "false_positive_rate": w.say(
            "Of {scale} {negatives}, about {value} now get a yes ({range}), up from {before}.",
            **values,
        ),
        "auc": w.say(
            "It now puts about {value} pairs in {scale} in order ({range}), down from {before}.",
            **values,
        ),
    }[metric]


def _drift(view: View, history: History, finding: Finding) -> str:
    w, now = view.words, view.estimate("selection_rate", finding.group)
    months = (in_month(view, m.period, "selection_rate", finding.group) for m in history.earlier)
    earlier = list(filter(None, months))
    assert now is not None and finding.gap is not None
    before = sum(month.value * month.n for month in earlier) / sum(month.n for month in earlier)
    return w.say(
        "The scores are spread differently, and {value} in {scale} get a yes ({range}), against "
        "{before} before.",
        value=view.figure(now),
        scale=view.out_of("selection_rate"),
        range=view.plausibly(now),
        before=view.value("selection_rate", before),
    )
