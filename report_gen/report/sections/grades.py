"""Does each rating grade have the risk that it states?"""

from collections.abc import Sequence

from report_gen.declarations.grades import GRADE_GAP
from report_gen.report.blocks import Action, Block, Cell, Part, Section, Story, Table, Text
from report_gen.report.charts.canvas import Chart
from report_gen.report.charts.dots import Row
from report_gen.report.row_charts import MOST_CHART_ROWS, row_chart
from report_gen.report.tables import size_cell, to_dot
from report_gen.report.view import FOLDED, View
from report_gen.report.words.language import plain
from report_gen.results import Estimate, Finding
from report_gen.results.ledger import BLANK
from report_gen.results.questions.causes import Cause
from report_gen.results.questions.grades import Grades


def grades_part(view: View) -> Part:
    w, scale = view.words, view.audit.grades
    if scale is None:
        return Part()
    flagged = [finding for finding in view.flagged if finding.code == GRADE_GAP]
    blocks: list[Block] = [_table(view, scale, flagged), *_scale_as_a_whole(view, scale)]
    heading = _heading(view, scale, flagged)
    section = Section(
        "grades", w.say("Do the grades hold?"), heading, blocks, bool(flagged or scale.inversions)
    )
    method = w.say(
        "The Jeffreys p is small where a grade understates its risk. It is shown for each grade by "
        "itself, so about 1 in 20 falls under 5% by chance. A flag takes an exact binomial test "
        "that stands under the whole report's correction, and a gap that matters."
    )
    stories = [_story(view, scale, c) for c in view.audit.causes if c.code == GRADE_GAP]
    lines = [Text(_inverted(view, scale), w.say("Grades."), "grades")] if scale.inversions else []
    return Part([section], stories=stories, lines=lines, method=[Text(method, w.say("Grades."))])


def _figure(view: View, metric: str, grade: str) -> Estimate | None:
    return view.figures.estimate(metric, {}, "grades", {"grade": grade})


def _name(view: View, scale: Grades, grade: str) -> str:
    has_folded = any(fold.into == grade for fold in scale.folds)
    return view.label({scale.column: grade}).removesuffix(FOLDED) + FOLDED * has_folded


def _percent(view: View, rate: float | None) -> str:
    """Risk is stated in percent, with the digits that the safest grades need."""
    return view.words.number(100 * (rate or 0), 2 if (rate or 0) < 0.1 else 1)


def _names(view: View, scale: Grades, findings: Sequence[Finding], most: int) -> str:
    grades = {finding.at["grade"] for finding in findings}
    return view.words.listed([_name(view, scale, g) for g in scale.order if g in grades], most)


def _understated(findings: Sequence[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.gap and finding.gap.size < 0]


def _heading(view: View, scale: Grades, flagged: Sequence[Finding]) -> str:
    w = view.words
    if under := _understated(flagged):
        return w.say("Risk is understated in {grades}", grades=_names(view, scale, under, 3))
    if flagged:
        return w.say("Risk is overstated in {grades}", grades=_names(view, scale, flagged, 3))
    if scale.inversions:
        return w.say("The grades do not rise in risk throughout")
    if view.audit.scoring.kind != "probability":
        return w.say("No grade is shown to be out of order")
    return w.say("No grade is shown to misstate its risk")


def _table(view: View, scale: Grades, flagged: Sequence[Finding]) -> Table:
    w, is_probability = view.words, view.audit.scoring.kind == "probability"
    heads = [
        Cell(w.say("Grade")),
        Cell(w.say("{Cases}")),
        Cell(w.say("Share"), "%"),
        Cell(w.say("{Positives}")),
        Cell(w.say("Predicted rate"), "%") if is_probability else Cell(w.say("Mean score")),
        Cell(w.say("Observed rate"), "%"),
        *[Cell(w.say("Jeffreys p"))] * is_probability,
    ]
    marked = {finding.at["grade"] for finding in flagged}
    rows = [_row(view, scale, grade, grade in marked)[: len(heads)] for grade in scale.order]
    note = w.say("In order of mean score. Beside each observed rate is its 95% interval.")
    if scale.folds:
        note += " " + view.folded_note()
    return Table(heads, rows, (14, 13, 10, 14, 14, 23), note=note)


def _row(view: View, scale: Grades, grade: str, flagged: bool) -> list[Cell]:
    w, dash = view.words, Cell("–", style="muted")
    metrics = "cases", "mean_score", "base_rate", "jeffreys_p"
    cases, score, rate, p = (_figure(view, metric, grade) for metric in metrics)
    assert cases is not None
    name, size = Cell(_name(view, scale, grade)), size_cell(view, {}, "grades", {"grade": grade})
    if rate is None:
        return [name, size, *[dash] * 5]
    stated = dash
    if score is not None:
        is_probability = view.audit.scoring.kind == "probability"
        stated = Cell(_percent(view, score.value) if is_probability else w.score(score.value))
    interval = f"{_percent(view, rate.low)}–{_percent(view, rate.high)}"
    return [
        name,
        size,
        Cell(w.number(100 * cases.value / view.mass(), 1)),
        Cell(w.number(rate.value * cases.value)),
        stated,
        Cell(_percent(view, rate.value), after=interval, style="flagged" if flagged else "strong"),
        dash if p is None else Cell("<" * (p.value < 0.001) + w.number(max(p.value, 0.001), 3)),
    ]


def _inverted(view: View, scale: Grades) -> str:
    safer, riskier = (_name(view, scale, grade) for grade in scale.inversions[0])
    return view.words.say(
        "{safer} turned out riskier than {riskier}, the next grade down.",
        safer=safer,
        riskier=riskier,
    )


def _scale_as_a_whole(view: View, scale: Grades) -> list[Text]:
    w, graded = view.words, [grade for grade in scale.order if grade != BLANK]
    order = w.say("No grade has a higher observed rate than the next, beyond chance.")
    if scale.inversions:
        pairs = [" > ".join(_name(view, scale, g) for g in pair) for pair in scale.inversions]
        order = w.say(
            "Beyond chance, the observed rates run the wrong way: {pairs}.", pairs=w.listed(pairs)
        )
    texts = [Text(order, w.say("Inversions."))]
    if graded:
        concentration = w.say(
            "The Herfindahl index is {index}, where grades of equal size would give {even}.",
            index=w.number(scale.herfindahl, 3),
            even=w.number(1 / len(graded), 3),
        )
        texts.append(Text(concentration, w.say("Concentration.")))
    if shift := view.figures.estimate("stability_index", {}, "drift", {"column": scale.column}):
        text = w.say("The stability index of the grades is {index}.", index=view.figure(shift))
        texts.append(Text(text, w.say("Shift since the reference.")))
    return texts


def _story(view: View, scale: Grades, cause: Cause) -> Story:
    w, findings = view.words, view.findings_of(cause)
    gaps = [finding for finding in findings if finding.code == GRADE_GAP]
    under = _understated(gaps)
    told = under or gaps
    grade, names = str(told[0].at["grade"]), _names(view, scale, told, 2)
    score, rate = _figure(view, "mean_score", grade), _figure(view, "base_rate", grade)
    assert score is not None and rate is not None
    if under:
        headline = w.say("It understates the risk of {cases} graded {grades}.", grades=names)
        lead = w.say("Grade {grade} has more {positives} than it states.", grade=plain(grade))
    else:
        headline = w.say("It overstates the risk of {cases} graded {grades}.", grades=names)
        lead = w.say("Grade {grade} has fewer {positives} than it states.", grade=plain(grade))
    text = w.say(
        "It states {stated} in {scale}, and there were {observed} ({range}).",
        stated=view.value("base_rate", score.value),
        scale=view.out_of("base_rate"),
        observed=view.figure(rate),
        range=view.plausibly(rate),
    )
    action = Action(
        "model-team", w.say("recalibrate these grades."), link="grades", findings=findings
    )
    return Story(
        "fault", findings, headline, lead, text, "grades", _chart(view, scale, gaps), action
    )


def _chart(view: View, scale: Grades, gaps: Sequence[Finding]) -> Chart | None:
    """The flagged grades and their nearest neighbours."""
    w, marked = view.words, [scale.order.index(str(finding.at["grade"])) for finding in gaps]
    places = sorted(range(len(scale.order)), key=lambda at: min(abs(at - m) for m in marked))
    rows = [
        Row(
            _name(view, scale, grade), to_dot(rate, place in marked), view.figure(rate), score.value
        )
        for place in sorted(places[:MOST_CHART_ROWS])
        for grade in [scale.order[place]]
        if (rate := _figure(view, "base_rate", grade))
        and (score := _figure(view, "mean_score", grade))
    ]
    caption = w.say("{Positives} in {scale}, by grade.", scale=view.out_of("base_rate"))
    return row_chart(view, rows, caption, (w.say("expected"), w.say("happened")))
