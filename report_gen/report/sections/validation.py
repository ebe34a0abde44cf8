"""For the validator: discrimination, calibration and stability, under the field's own names."""

from report_gen.declarations import METRICS
from report_gen.report.blocks import Cell, Part, Section, Table, Text
from report_gen.report.charts.canvas import Chart, Plot
from report_gen.report.view import View
from report_gen.report.words.vocabulary import reason_name
from report_gen.results import Estimate, Figure
from report_gen.results.questions.validation import Curve, Validation

_SIDE, _LEFTS = 165, (38, 285)


def validation_part(view: View) -> Part:
    w, validation = view.words, view.audit.validation
    if validation is None:
        return Part()
    gini, ks = view.estimate("gini"), view.estimate("ks")
    heading = w.say("Too few {cases} of one outcome to measure discrimination")
    if gini and ks:
        heading = w.say("Gini is {gini}, and KS {ks}", gini=view.figure(gini), ks=view.figure(ks))
    section = Section(
        "validation", w.say("For the validator"), heading, [_table(view), _curves(view, validation)]
    )
    glossary = w.say(
        "Both curves take the {cases} from the highest risk down. ROC plots the share of "
        "{positives} reached against the share of {negatives}, and CAP against the share of all."
    )
    return Part([section], glossary=[Text(glossary, w.say("ROC, CAP."))])


def _samples(view: View) -> tuple[str, str]:
    """What the reference and the audited cases are called."""
    w = view.words
    if any(
        curve.sample == "reference" for curve in (view.audit.validation or Validation(())).curves
    ):
        return w.say("Development"), w.say("Out-of-time")
    return w.say("Reference"), w.say("Current sample")


def _table(view: View) -> Table:
    w, kind = view.words, view.audit.scoring.kind
    names = {
        "cases": w.say("Observations"),
        "base_rate": w.say("Observed rate"),
        "mean_score": w.say("Predicted rate") if kind == "probability" else w.say("Mean score"),
        "auc": "AUC",
        "gini": w.say("Gini (accuracy ratio)"),
        "ks": w.say("Kolmogorov–Smirnov (KS)"),
        "brier": w.say("Brier score"),
        "recall": w.say("Recall (sensitivity)"),
        "false_positive_rate": w.say("False positive rate"),
    }
    samples = {
        name: figures
        for name, analysis in zip(_samples(view), ("reference", "performance"), strict=True)
        if (figures := view.figures.row({}, analysis))
    }
    rows = [
        [Cell(name), *(_cell(view, figures.get(metric)) for figures in samples.values())]
        for metric, name in names.items()
        if METRICS[metric].applies_to(kind)
    ]
    if shift := view.figures.estimate("stability_index", {}, "drift"):
        name = Cell(w.say("Population stability index (PSI)"))
        rows.append([name, *[Cell("")] * (len(samples) - 1), _cell(view, shift)])
    note = w.say("Beside each figure is its 95% confidence interval.")
    return Table([Cell(""), *map(Cell, samples)], rows, (40,), note=note)


def _cell(view: View, figure: Figure | None) -> Cell:
    w = view.words
    if not isinstance(figure, Estimate):
        return Cell("–", after=reason_name(w, figure.reason) if figure else "", style="muted")
    if figure.metric == "cases":
        rows = w.say_n("{n} row", "{n} rows", figure.n) if view.settings.weight else ""
        return Cell(w.number(figure.value), after=rows)
    digits = 4 if 0 < abs(figure.value) < 0.1 else 3
    ends = [w.number(end, digits) for end in (figure.low, figure.high) if end is not None]
    interval = w.say("{low} to {high}", low=ends[0], high=ends[1]) if ends else ""
    return Cell(w.number(figure.value, digits), after=interval, style="strong")


def _curves(view: View, validation: Validation) -> Chart:
    w = view.words
    caption = w.say("The diagonal is a model that guesses.")
    if len(validation.curves) > 1:
        caption += " " + w.say("The dashed curve is the development sample.")
    alt = w.say("The ROC and CAP curves: the further above the diagonal, the better it ranks.")
    chart = Chart(_SIDE + 48, alt, caption)
    panels = (
        ("ROC", w.say("False positive rate")),
        ("CAP", w.say("Share of all {cases}")),
    )
    ticks = {tick: w.number(tick, 1) for tick in (0, 0.5, 1)}
    for left, (title, across) in zip(_LEFTS, panels, strict=True):
        plot = Plot(chart, left, 20, _SIDE, _SIDE, (0, 1), (0, 1))
        chart.label(
            (left, 7), title, "strong", room=_SIDE + 30, after=w.say("share of {positives} reached")
        )
        chart.label((left + _SIDE / 2, _SIDE + 40), across, "small", "centre", _SIDE + 30)
        plot.y_ticks(ticks)
        plot.x_ticks(ticks, 30)
        plot.mark("line", "grid", (0, 0), (1, 1))
        for curve in reversed(validation.curves):
            _draw(plot, curve, curve.negatives if title == "ROC" else curve.cases)
    return chart


def _draw(plot: Plot, curve: Curve, across: tuple[float, ...]) -> None:
    points = zip(across, curve.positives, strict=True)
    if curve.sample == "reference":
        plot.mark("dashes", "muted", *points)
    else:
        plot.mark("line", "accent", *points)
