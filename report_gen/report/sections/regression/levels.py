"""Are the estimates right at every level, and how do the largest actual amounts fare?"""

from collections.abc import Sequence

from report_gen.declarations.regression import BIAS_GAP, BY_ESTIMATE, BY_OUTCOME
from report_gen.report.blocks import Block, Cell, Part, Section, Table, Text
from report_gen.report.sections.regression.amounts import (
    bias_metric,
    bins_of,
    error_metric,
    is_relative,
    likely,
    size,
)
from report_gen.report.sections.regression.charts import levels_chart
from report_gen.report.tables import figure_cell, head_cell, room_for_nouns, table_note
from report_gen.report.view import FEW_CASES, View
from report_gen.results import Estimate

_NOTABLE_SHORTFALL, _SHARP = 0.1, 0.2
"""A shortfall is news only in a model whose errors are small."""
_NOTABLE_DIFFERENTIAL = 1.03
"""The top of the range that assessors accept (IAAO)."""


def levels_part(view: View) -> Part:
    w, chart = view.words, levels_chart(view, 170)
    if chart is None:
        return Part()
    findings = [f for f in view.findings({}) if f.code == BIAS_GAP and "bin" in f.at]
    flagged = sum(finding.status == "flagged" for finding in findings)
    is_drawn = any(c.code == BIAS_GAP and not c.group for c in view.audit.causes)
    if flagged and not is_drawn:
        heading = w.say("Some levels look off, which a group's fault explains")
    elif flagged:
        heading = w.say_n(
            "The estimates are off at {n} of {total} levels",
            "The estimates are off at {n} of {total} levels",
            flagged,
            total=len(findings),
        )
    elif all(finding.status == "clear" for finding in findings):
        heading = w.say("The estimates hold up from the lowest to the highest")
    elif any(finding.gap for finding in findings):
        heading = w.say("No level of the estimates is shown to be off")
    else:
        heading = w.say("There are too few {cases} to check each level")
    metrics = "mean_prediction", "mean_outcome", bias_metric(view), error_metric(view)
    table = _table(view, BY_ESTIMATE, metrics, w.say("Estimates, low to high"))
    blocks: list[Block] = [table] if is_drawn else [chart, table]
    question = w.say("Is it right at every level?")
    section = Section("levels", question, heading, blocks, quiet=True)
    if lines := _largest_line(view):
        return Part([section, *_by_outcome(view, question, is_news=True)], lines=lines)
    return Part([section], appendix=_by_outcome(view, question, is_news=False))


def _largest_line(view: View) -> list[Text]:
    """For page one, where the largest actual amounts fare much worse than the rest."""
    w, top, (overall, wape) = view.words, _top(view), map(view.estimate, ("relative_bias", "wape"))
    if not (top and overall and top.metric == overall.metric and wape and wape.value < _SHARP):
        return []
    if top.value > overall.value - _NOTABLE_SHORTFALL:
        return []
    by = size(view, top.metric, top.value)
    text = w.say("They are estimated {by} low. Any model shows some of this.", by=by)
    return [Text(text, w.say("The largest actual amounts."), "largest")]


def _top(view: View) -> Estimate | None:
    """The bias of the largest actual amounts, where it is clearly under that of all."""
    bins = bins_of(view, "bias", BY_OUTCOME)
    if len(bins) < 2 or view.count() < FEW_CASES:
        return None
    top = view.figures.estimate(bias_metric(view), {}, BY_OUTCOME, bins[-1].at) or bins[-1]
    overall = view.estimate(top.metric)
    return top if overall and (top.high or 0) < min(overall.value, 0) else None


def _by_outcome(view: View, question: str, *, is_news: bool) -> list[Section]:
    w, metric, top = view.words, bias_metric(view), _top(view)
    if top is None:
        return []
    text = w.say(
        "Even right estimates show some of this, as an amount that turns out large is partly a "
        "surprise. So it is not counted as a fault, though whoever has such an amount may feel it."
    )
    blocks: list[Block] = [Text(" ".join([_largest(view, top), *_differential(view), text]))]
    if is_news:  # otherwise the table shows only what every model does
        metrics = "mean_outcome", "mean_prediction", metric
        blocks.append(_table(view, BY_OUTCOME, metrics, w.say("Actual, low to high")))
    heading = w.say("The largest actual amounts are estimated relatively low")
    return [Section("largest", question, heading, blocks, quiet=True)]


def _largest(view: View, top: Estimate) -> str:
    return view.words.say(
        "For the {n} {cases} with the largest actual amounts, estimates run {by} low ({range}).",
        n=view.words.number(top.n),
        by=size(view, top.metric, top.value),
        range=likely(
            view, "mae" if top.metric == "bias" else "wape", -(top.high or 0), -(top.low or 0)
        ),
    )


def _differential(view: View) -> list[str]:
    figure = view.estimate("price_related_differential")
    if not (figure and is_relative(view) and figure.value > _NOTABLE_DIFFERENTIAL):
        return []
    text = view.words.say(
        "The price-related differential is {value} ({range}), where 1 is even.",
        value=view.figure(figure),
        range=view.plausibly(figure),
    )
    return [text]


def _table(view: View, analysis: str, metrics: Sequence[str], title: str) -> Table:
    flagged = [f.at for f in view.flagged if f.code == BIAS_GAP and analysis == BY_ESTIMATE]
    rows = []
    for cases in bins_of(view, "cases", analysis):
        figures, is_off = view.figures.row({}, analysis, cases.at), cases.at in flagged
        means = [figures[metric] for metric in metrics[:2]]
        rows.append(
            [
                Cell(str(cases.at["bin"])),
                Cell(view.words.number(cases.n)),
                *(Cell(view.figure(m) if isinstance(m, Estimate) else "–") for m in means),
                *(
                    figure_cell(view, figures[m], flagged=is_off and m == metrics[2], inline=True)
                    for m in metrics[2:]
                ),
            ]
        )
    head = [Cell(title), *(head_cell(view, metric) for metric in ("cases", *metrics))]
    note = view.words.say("Small print is the likely range (about 95%).")
    widths = room_for_nouns(head, 13, 9, 13, 13) if len(head) > 5 else (18, 14, 19, 19)
    return Table(head, rows, widths, note=table_note(view, rows, note))
