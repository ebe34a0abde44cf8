"""What happened in each tenth of the scores, as a chart and as a table."""

from typing import NamedTuple

from report_gen.report.blocks import Cell, Table
from report_gen.report.charts.canvas import FULL_WIDTH, Chart, Plot, round_ticks
from report_gen.report.tables import figure_cell, table_note
from report_gen.report.view import View
from report_gen.report.words.vocabulary import metric_name
from report_gen.results import At, Estimate
from report_gen.results.figures import BINS


class Bin(NamedTuple):
    score: Estimate
    rate: Estimate
    flagged: bool


def score_bins(view: View) -> list[Bin]:
    """The bins' figures from the lowest score up, less those with too few cases to show."""
    flagged = [f.at for f in view.flagged if f.code == "calibration-gap"]
    bins = []
    for number in range(1, BINS + 1):
        at: At = {"bin": number}
        score, rate = (
            view.figures.estimate(metric, None, "calibration", at) for metric in _metrics(view)
        )
        if score and rate:
            bins.append(Bin(score, rate, at in flagged))
    return bins


def _metrics(view: View) -> tuple[str, str]:
    """What was predicted, and what happened."""
    is_binary = view.audit.scoring.task == "binary"
    return ("mean_score", "base_rate") if is_binary else ("mean_confidence", "accuracy")


def bins_chart(view: View, height: float) -> Chart | None:
    w, bins, scale = view.words, score_bins(view), view.scale("base_rate")
    if len(bins) < 2:
        return None
    probability = view.audit.scoring.kind != "score"
    scores = [bin.score.value for bin in bins]
    highest = max(bin.rate.high or 0 for bin in bins)
    ys = round_ticks(0, max(highest, *scores) if probability else highest, 5)
    xs = round_ticks(0 if probability else min(scores), max(scores), 6)
    alt = w.say(
        "{Positives} by score: {low} in {scale} among the lowest scores, {high} among the highest.",
        low=view.figure(bins[0].rate),
        high=view.figure(bins[-1].rate),
        scale=w.number(scale),
    )
    caption = w.say("Each dot stands for {cases} with similar scores; its bar is the likely range.")
    predicted, what = w.say("What the scores predicted"), metric_name(w, _metrics(view)[1]).plain
    if view.audit.scoring.task != "binary":
        alt = " ".join(f"{view.figure(b.score)}: {view.figure(b.rate)}." for b in bins)
        predicted = metric_name(w, "mean_confidence").plain
        alt = f"{predicted}: {what}. {alt}"
        caption = w.say(
            "Each dot stands for answers of like confidence; its bar is the likely range."
        )
    chart = Chart(height, alt, caption)
    plot = Plot(chart, 30, 20, FULL_WIDTH - 44, height - 46, (xs[0], xs[-1]), (ys[0], ys[-1]))
    plot.y_ticks({y: w.score(y * scale) for y in ys})
    plot.x_ticks({x: w.score(x * scale if probability else x, 6) for x in xs}, 28)
    unit = w.say("in {scale}", scale=w.number(scale))
    chart.label((0, 6), f"{what}, {unit}", "small", room=300)
    across = f"{predicted}, {unit}" if probability else w.say("Score")
    chart.label((FULL_WIDTH - 8, height - 6), across, "small", "right", 300)
    overall = view.estimate("base_rate")
    if probability:
        end = min(xs[-1], ys[-1])
        plot.mark("dashes", "muted", (0, 0), (end, end))
        chart.caption += " " + w.say("On the dashed line, what was predicted is what happened.")
    elif overall:
        plot.mark("dashes", "muted", *((x, overall.value) for x in plot.x))
        chart.caption += " " + w.say("The dashed line is all {cases} together.")
    for x, (_, rate, flagged) in zip(scores, bins, strict=True):
        plot.estimate((x, rate.value), (x, rate.low or 0), (x, rate.high or 0), flagged=flagged)
    return chart


def bins_table(view: View) -> Table:
    w, bins = view.words, score_bins(view)
    probability = view.audit.scoring.kind != "score"
    head = [Cell(w.say("Low to high")), *(Cell(str(bin.rate.at["bin"])) for bin in bins)]
    predicted = w.say("Predicted") if probability else w.say("Mean score")
    sizes = w.say("Rows") if view.settings.weight else w.say("{Cases}")
    rows = [
        [Cell(sizes), *(Cell(w.number(bin.rate.n)) for bin in bins)],
        [Cell(predicted), *(figure_cell(view, bin.score) for bin in bins)],
        [
            Cell(w.say("Actual") if probability else metric_name(w, "base_rate").plain),
            *(figure_cell(view, bin.rate, flagged=bin.flagged) for bin in bins),
        ],
    ]
    note = w.say("{Positives} out of {scale}, with their range.", scale=view.out_of("base_rate"))
    if view.audit.scoring.task != "binary":
        note = w.say("Right answers out of 100, with their range.")
    return Table(head, rows, (14,), note=table_note(view, rows, note))
