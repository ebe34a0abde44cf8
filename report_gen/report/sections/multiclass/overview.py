"""What a model of several classes does, and its key figures, with or without outcomes."""

from collections.abc import Sequence

from report_gen.report.blocks import Action, Cell, KeyFigure, Overview, Part, Section, Table, Text
from report_gen.report.charts.canvas import Chart
from report_gen.report.charts.dots import Row
from report_gen.report.row_charts import MOST_CHART_ROWS, row_chart
from report_gen.report.sections.multiclass.classes import KEY
from report_gen.report.sections.multiclass.names import (
    class_label,
    commonest,
    name_of,
    of_classes,
    well_measured,
)
from report_gen.report.tables import count_cell, figure_cell, key_figure, table_note, to_dot
from report_gen.report.view import MOST_APPENDIX_ROWS, THIN, THIN_FIGURE, View
from report_gen.results import Estimate

_MOST_COLUMNS = 6


def with_outcomes(view: View) -> Part:
    w, recalls = view.words, of_classes(view, "recall")
    weakest, usual = next(iter(well_measured(recalls)), None), commonest(view)
    figures = [key_figure(view, view.estimate("accuracy"), w.say("{cases} get the right class"))]
    if weakest:
        figures.append(_figure(view, weakest, _as_weakest(view, weakest, recalls)))
    if usual:
        meaning = w.say("would be right by always answering {name}", name=name_of(view, usual))
        figures.append(_figure(view, usual, meaning))
    shown = (well_measured(recalls) if len(recalls) > MOST_CHART_ROWS else []) or recalls
    shown = sorted(sorted(shown, key=lambda e: e.value)[:MOST_CHART_ROWS], key=lambda e: -e.value)
    caption = w.say("{Cases} of each class that it recognises, in 100.")
    caption += " " + w.say("Only the weakest classes.") if len(shown) < len(recalls) else ""
    overview = Overview(
        _scope(view, view.mass()),
        list(filter(None, figures)),
        _sound(view, weakest, usual),
        _chart(view, shown, caption),
        _in_practice(view, usual),
    )
    actions = []
    if weakest and _is_mostly_missed(weakest):
        what = w.say("find out why it misses most {name} {cases}.", name=name_of(view, weakest))
        actions.append(Action("model-team", what, link=KEY))
    return Part(overview=overview, actions=actions)


def without_outcomes(view: View) -> Part:
    w = view.words
    chosen = sorted(of_classes(view, "selection_rate", None, "selection"), key=lambda e: -e.value)
    figures = [
        _figure(view, share, w.say("{cases} are put in {name}", name=name_of(view, share)))
        for share in chosen[:2]
    ]
    sure = view.figures.estimate("mean_confidence", analysis="selection")
    figures.append(key_figure(view, sure, w.say("would be right, by its own unchecked claim")))
    caption = w.say("{Cases} put in each class, in 100.")
    caption += " " + w.say("Only the largest classes.") if len(chosen) > MOST_CHART_ROWS else ""
    overview = Overview(
        _scope(view, view.mass({}, "selection")),
        list(filter(None, figures)),
        chart=_chart(view, chosen[:MOST_CHART_ROWS], caption),
    )
    return Part([_choices(view, chosen)] if chosen else [], overview=overview)


def _scope(view: View, cases: float) -> str:
    w = view.words
    classes = w.say_n("{n} class", "{n} classes", len(view.audit.data.classes))
    return w.say_n(
        "It sorted {n} {case} into {classes}.",
        "It sorted {n} {cases} into {classes}.",
        round(cases),
        classes=classes,
    )


def _figure(view: View, estimate: Estimate, meaning: str) -> KeyFigure | None:
    """One class's figure, which has no line over the months."""
    figure = key_figure(view, estimate, meaning)
    return figure and KeyFigure(figure.value, figure.unit, figure.meaning, figure.range)


def _as_weakest(view: View, weakest: Estimate, recalls: Sequence[Estimate]) -> str:
    w, name = view.words, name_of(view, weakest)
    if weakest.value > min(recall.value for recall in recalls):
        return w.say("{name} {cases} are recognised: its worst common class", name=name)
    return w.say("{name} {cases} are recognised: its worst class", name=name)


def _is_mostly_missed(recall: Estimate) -> bool:
    return (recall.high or 1) < 0.5


def _sound(view: View, weakest: Estimate | None, usual: Estimate | None) -> str:
    """A model can be free of faults and still disappoint whoever acts on it."""
    w, accuracy = view.words, view.estimate("accuracy")
    if accuracy and usual and accuracy.value <= usual.value:
        return w.say(
            "It is right no more often than always answering {name}.", name=name_of(view, usual)
        )
    if accuracy and accuracy.value < 0.5:
        return w.say("It beats a blind guess, but is more often wrong than right.")
    if weakest and _is_mostly_missed(weakest):
        return w.say(
            "It works overall, but misses most {name} {cases}.", name=name_of(view, weakest)
        )
    return ""


def _in_practice(view: View, usual: Estimate | None) -> Text | None:
    w, right, total = view.words, view.count("right_answers"), view.mass()
    if usual is None:
        return None
    text = w.say(
        "Right answers: {right}; wrong: {wrong}. Always answering {name} would get {blind} right.",
        right=w.number(right),
        wrong=w.number(total - right),
        name=name_of(view, usual),
        blind=w.number(usual.value * total),
    )
    return Text(text, w.say("In practice."))


def _chart(view: View, shown: Sequence[Estimate], caption: str) -> Chart | None:
    rows = [
        Row(
            class_label(view, e.at["class"]), to_dot(e), view.figure(e) + THIN * (e.n < THIN_FIGURE)
        )
        for e in shown
    ]
    return row_chart(view, rows, caption)


def _choices(view: View, chosen: Sequence[Estimate]) -> Section:
    w, shown = view.words, chosen[:_MOST_COLUMNS]
    every = [{column: label} for column in view.columns for label in view.labels(column)]
    every = [group for group in every if view.count("cases", group)]
    groups = view.shown(every, MOST_APPENDIX_ROWS)
    has_confidence = view.audit.scoring.kind == "class-probability"
    places = [("selection_rate", share.at) for share in shown]
    places += [("mean_confidence", {})] * has_confidence
    head = [Cell(""), Cell(w.say("{Cases}"))]
    head += [Cell(class_label(view, share.at["class"])) for share in shown]
    head += [Cell(w.say("How sure it is"))] * has_confidence
    rows = [
        [
            Cell(view.full_name(group)),
            count_cell(view, view.count("cases", group)),
            *(
                figure_cell(view, view.figures.row(group, "selection", at).get(m))
                for m, at in places
            ),
        ]
        for group in ({}, *groups)
    ]
    note = w.say("{Cases} put in each class, in 100.")
    if len(shown) < len(chosen) or len(groups) < len(every):
        note += " " + w.say("The rest are in audit.json, and in the Excel form of this report.")
    heading = w.say("It chooses {name} most often", name=name_of(view, chosen[0]))
    table = Table(head, rows, (21, 9), note=table_note(view, rows, note))
    return Section(KEY, w.say("Which classes does it choose?"), heading, [table])
