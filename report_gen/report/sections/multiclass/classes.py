"""Which classes does it get wrong, and which does it take for which?"""

from collections.abc import Sequence

from report_gen.declarations.causes import CALIBRATION
from report_gen.report.blocks import Block, Cell, Part, Section, Table, Text
from report_gen.report.charts.canvas import Chart, round_ticks
from report_gen.report.charts.dots import Panel, dot_chart
from report_gen.report.sections.multiclass.names import (
    class_label,
    commonest,
    name_of,
    of_class,
    of_classes,
    quoted,
    well_measured,
)
from report_gen.report.tables import count_cell, figure_cell, head_cell, table_note, to_dot
from report_gen.report.view import FEW_CASES, MOST_ROWS, THIN_FIGURE, View
from report_gen.report.words.vocabulary import metric_name
from report_gen.results import FEWEST_SHOWN, Estimate

KEY, CONFUSIONS = "classes", "confusions"
_MOST_CONFUSIONS = 8
_MOST_IN_TABLE = 60
_MOST_IN_MATRIX = 8
_MOST_NAMES = 4
_NOTABLE_SHARE = 0.05
"""Of all mistakes, for one pair of classes."""


def classes_part(view: View) -> Part:
    w, recalls = view.words, of_classes(view, "recall")
    if not recalls:
        return Part()
    part = Part([_classes(view, recalls)], appendix=[_every_class(view)])
    if pairs := _confusions(view):
        part.sections.append(_confused(view, pairs))
        part.appendix += _matrix(view, pairs)
        text = w.say("It takes {actual} for {predicted}.", **_pair_names(view, pairs[0]))
        if _share(view, pairs[0]) >= _NOTABLE_SHARE:
            part.lines.append(Text(text, w.say("Its commonest mistake."), CONFUSIONS))
    rare = [name_of(view, recall) for recall in recalls if recall.n < THIN_FIGURE]
    if rare:
        text = w.say(
            "Too few {cases} to judge it on {names}.", names=w.listed(rare, 3, either=True)
        )
        part.limits.append(text)
    return part


def _classes(view: View, recalls: Sequence[Estimate]) -> Section:
    w, ranked = view.words, well_measured(recalls)
    heading = w.say("Too few {cases} to compare the classes")
    if len(ranked) > 1:
        worst, best = ranked[0], ranked[-1]
        heading = w.say("No class is shown to fare worse than another")
        if (worst.high or 1) < (best.low or 0):
            heading = w.say(
                "It recognises {low} in 100 {worst} {cases}, against {high} for {best}",
                low=view.figure(worst),
                worst=name_of(view, worst),
                high=view.figure(best),
                best=name_of(view, best),
            )
    blocks: list[Block] = [Text(" ".join(_in_brief(view, recalls))), _chart(view, recalls)]
    return Section(KEY, w.say("Which classes does it get wrong?"), heading, blocks, True)


def _in_brief(view: View, recalls: Sequence[Estimate]) -> list[str]:
    w, said = view.words, []
    accuracy, macro, usual = (
        view.estimate("accuracy"),
        view.estimate("macro_recall"),
        commonest(view),
    )
    if accuracy and macro and usual:
        said.append(
            w.say(
                "It is right {value} times in 100 ({range}). Were all classes equally common, that "
                "would be {macro} ({macro_range}).",
                value=view.figure(accuracy),
                range=view.plausibly(accuracy),
                macro=view.figure(macro),
                macro_range=view.plausibly(macro),
            )
        )
        if accuracy.value - usual.value < view.settings.sizes.rate:
            said.append(
                w.say(
                    "Always answering {name} would be right {value} times in 100.",
                    name=name_of(view, usual),
                    value=view.figure(usual),
                )
            )
    unused = [name_of(view, r) for r in recalls if not of_class(view, "precision", r.at["class"])]
    if unused:
        names = w.listed(unused, _MOST_NAMES, either=True)
        said.append(w.say("It never answers {names}.", names=names))
    return said


def _chart(view: View, recalls: Sequence[Estimate]) -> Chart:
    """Of many classes, those in which the most cases are missed, and the worst common one."""
    w, worst = view.words, well_measured(recalls)[:1]
    by_misses = sorted(recalls, key=lambda e: (e not in worst, (e.value - 1) * e.n))
    shown = sorted(by_misses[:MOST_ROWS], key=lambda e: e.value)
    hints = {
        "recall": w.say("of 100 that are in the class"),
        "precision": w.say("of 100 that it puts there"),
    }
    ticks, accuracy = {t: w.score(100 * t) for t in (0.0, 0.5, 1.0)}, view.estimate("accuracy")
    panels = []
    for metric, hint in hints.items():
        own = [of_class(view, metric, recall.at["class"]) for recall in shown]
        values = [(view.figure(e), view.span(e)) if e else ("–", "") for e in own]
        title, overall = metric_name(w, metric).plain, accuracy.value if accuracy else None
        panels.append(Panel(list(map(to_dot, own)), ticks, overall, title, hint, values))
    notes = [w.say("Bars show the likely range. The dashed line is all {cases} together.")]
    if any(recall.n < FEW_CASES for recall in shown):
        notes.append(w.say("Few: under {n} {cases}.", n=FEW_CASES))
    if len(shown) < len(recalls):
        counts = {"shown": w.number(len(shown)), "total": w.number(len(recalls))}
        notes.append(w.say("Shown: {shown} of {total} classes, where it misses most.", **counts))
    names = [
        class_label(view, e.at["class"]) + f" ({w.say('few')})" * (e.n < FEW_CASES) for e in shown
    ]
    alt = " ".join(f"{name}: {view.figure(e)}." for name, e in zip(names, shown, strict=True))
    return dot_chart(names, panels, f"{panels[0].title}. {alt}", " ".join(notes))


def _every_class(view: View) -> Section:
    w, labels = view.words, view.audit.data.classes
    metrics = ["base_rate", "selection_rate", "recall", "precision"]
    metrics += ["auc", "calibration_gap"] * (view.audit.scoring.kind == "class-probability")
    sizes = {c: recall.n if (recall := of_class(view, "recall", c)) else 0 for c in labels}
    kept = sorted(labels, key=lambda label: -sizes[label])[:_MOST_IN_TABLE]
    flagged = [f.at.get("class") for f in view.flagged if f.code == CALIBRATION and not f.group]
    rows = [
        [
            Cell(class_label(view, label, whole=True)),
            count_cell(view, sizes[label]),
            *(
                figure_cell(
                    view, figures.get(m), flagged=m == "calibration_gap" and label in flagged
                )
                for m in metrics
            ),
        ]
        for label in labels
        if label in kept
        for figures in [view.figures.row(at={"class": label})]
    ]
    head = [Cell(""), head_cell(view, "cases"), *(head_cell(view, m) for m in metrics)]
    head[3] = Cell(head[3].text)  # its technical name is that of a yes
    note = w.say("Figures are out of 100, with their likely range (about 95%) underneath.")
    if len(kept) < len(labels):
        note += " " + w.say("The rest are in audit.json, and in the Excel form of this report.")
    table = Table(head, rows, (21, 9), note=table_note(view, rows, note))
    return Section("every-class", w.say("Appendix"), w.say("Each class against the rest"), [table])


def _confusions(view: View) -> list[Estimate]:
    """Those with the most mistakes first."""
    figures = view.audit.estimates
    return [f for f in figures if f.metric == "confusion_rate" and isinstance(f, Estimate)]


def _pair_names(view: View, pair: Estimate) -> dict[str, str]:
    return {"actual": name_of(view, pair), "predicted": quoted(view, pair.at["predicted"])}


def _share(view: View, pair: Estimate) -> float:
    share = view.figures.estimate("share_of_errors", None, "confusion", pair.at)
    return share.value if share else 0


def _mistakes(view: View, pair: Estimate) -> float:
    return _share(view, pair) * (view.mass() - view.count("right_answers"))


def _confused(view: View, pairs: Sequence[Estimate]) -> Section:
    w, first, shown = view.words, pairs[0], pairs[:_MOST_CONFUSIONS]
    said = [
        w.say(
            "Of 100 {actual} {cases}, it puts {value} ({range}) in {predicted}. That is {share} in "
            "100 of all its mistakes.",
            value=view.figure(first),
            range=view.plausibly(first),
            share=w.share(_share(view, first)),
            **_pair_names(view, first),
        )
    ]
    if len(shown) > 1:
        share = w.share(min(sum(_share(view, pair) for pair in shown), 1))
        said.append(w.say("Those drawn here make up {share} in 100.", share=share))
    names = [
        w.say(
            "{actual} taken for {predicted}",
            actual=class_label(view, pair.at["class"]),
            predicted=class_label(view, pair.at["predicted"]),
        )
        for pair in shown
    ]
    ticks = round_ticks(0, max(pair.high or 0 for pair in shown), 4)
    counts = [w.say_n("{n} {case}", "{n} {cases}", round(_mistakes(view, p))) for p in shown]
    panel = Panel(
        list(map(to_dot, shown)),
        {tick: w.score(100 * tick) for tick in ticks},
        title=metric_name(w, "confusion_rate").plain,
        hint=w.say("of 100 that are in the class"),
        values=[
            (view.figure(pair), f"({count})") for pair, count in zip(shown, counts, strict=True)
        ],
    )
    alt = " ".join(f"{name}: {count}." for name, count in zip(names, counts, strict=True))
    caption = w.say("The most frequent mistakes come first. Bars show the likely range.")
    heading = w.say("It most often takes {actual} for {predicted}", **_pair_names(view, first))
    if _share(view, first) < _NOTABLE_SHARE:
        heading = w.say("Its mistakes are spread over many pairs of classes")
    blocks: list[Block] = [Text(" ".join(said)), dot_chart(names, [panel], alt, caption, 230)]
    return Section(CONFUSIONS, w.say("Which classes does it confuse?"), heading, blocks)


def _matrix(view: View, pairs: Sequence[Estimate]) -> list[Section]:
    w, labels = view.words, view.audit.data.classes
    if len(labels) > _MOST_IN_MATRIX:
        return []
    counts = {(p.at["class"], p.at["predicted"]): _mistakes(view, p) for p in pairs}
    for label in labels:
        recall, share = of_class(view, "recall", label), of_class(view, "base_rate", label)
        counts[label, label] = recall.value * share.value * view.mass() if recall and share else 0

    def cell(actual: str, predicted: str) -> Cell:
        if (actual, predicted) not in counts:
            return Cell("–", style="muted")
        return Cell(
            w.number(counts[actual, predicted]), style="strong" if actual == predicted else "plain"
        )

    head = [Cell(w.say("True class")), *(Cell(class_label(view, label)) for label in labels)]
    rows = [[Cell(class_label(view, a)), *(cell(a, p) for p in labels)] for a in labels]
    note = w.say(
        "{Cases} by their true class, in rows, and the model's answer, in columns. A dash is fewer "
        "than {n}.",
        n=FEWEST_SHOWN,
    )
    table = Table(head, rows, (20,), note=note)
    return [Section("confusion-matrix", w.say("Appendix"), w.say("The confusion matrix"), [table])]
