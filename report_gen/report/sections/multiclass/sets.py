"""When does the model not know? Its shortlists of classes, and whether they keep their promise."""

from collections.abc import Mapping, Sequence

from report_gen.declarations.abstention import COVERAGE_GAP
from report_gen.report.blocks import Block, Cell, Part, Section, Table, Text
from report_gen.report.sections.abstention.phrases import (
    abstention_line,
    abstention_section,
    accuracy_when_unsure,
    conformal_split,
    too_few_line,
    too_many_to_review,
)
from report_gen.report.sections.multiclass.names import name_of
from report_gen.report.skill import is_useless
from report_gen.report.tables import count_cell, figure_cell, head_cell, rest_note, table_note
from report_gen.report.view import MOST_APPENDIX_ROWS, THIN_FIGURE, View
from report_gen.results import Estimate, Finding
from report_gen.results.questions.abstention import Abstention
from report_gen.results.tasks.binary import FEWEST_CHECKED
from report_gen.results.tasks.multiclass import (
    SINGLE,
    is_weaker_when_unsure,
    of_sets,
    review_is_advised,
)

_COLUMNS = ("coverage", "mean_set_size", "no_answer_rate")


def sets_part(view: View) -> Part:
    w, facts = view.words, view.audit.abstention
    if facts is None:
        limit = w.say("Whether it knows when it is unsure: that takes its class probabilities.")
        return Part(limits=[limit])
    known, gaps = of_sets(view.audit), [f for f in view.flagged if f.code == COVERAGE_GAP]
    if facts.shortfall or "no_answer_rate" not in known or facts.checked_cases < FEWEST_CHECKED:
        return Part(lines=[too_few_line(view)], method=[_method(view, facts)])
    if is_useless(view) and not gaps:
        return Part()
    is_weaker, is_advised = is_weaker_when_unsure(view.audit), review_is_advised(view.audit)
    heading = w.say("Holding back its least sure {cases} is not shown to help")
    line, n = f"{heading}.", view.figure(known["no_answer_rate"])
    if is_weaker:
        heading = w.say("It is unsure of {n} {cases} in 100", n=n)
        line = w.say("It is unsure of most {cases}: {n} in 100.", n=n)
    if is_advised:
        line = w.say("It is unsure of {n} {cases} in 100; a person could review them.", n=n)
    blocks: list[Block] = [
        Text(" ".join(_shortlists(view, known))),
        Text(" ".join(_when_unsure(view, known))),
    ]
    section = abstention_section(view, heading, blocks, gaps, has_advice=is_weaker)
    part = Part([section], lines=[abstention_line(view, line)], method=[_method(view, facts)])
    if view.informative_groups:
        heading, table = w.say("Shortlists, group by group"), _table(view, gaps)
        part.appendix.append(Section("shortlists", w.say("Appendix"), heading, [table], bool(gaps)))
    return part


def _shortlists(view: View, known: Mapping[str, Estimate]) -> list[str]:
    w, kept, promise = view.words, known["coverage"], view.settings.coverage
    said = [
        w.say(
            "Each {case} gets a shortlist of the classes with a probability of {bar} or more: "
            "{size} classes on average. It holds the true class {value} times in 100 ({range}), "
            "where {promised} were promised.",
            bar=w.score(known["bar"].value),
            size=w.number(known["mean_set_size"].value, 1),
            value=view.figure(kept),
            range=view.plausibly(kept),
            promised=w.share(promise),
        )
    ]
    places = (SINGLE | {"class": label} for label in view.audit.data.classes)
    by_class = (view.figures.estimate("coverage", None, "abstention", at) for at in places)
    short = [e for e in by_class if e and e.n >= THIN_FIGURE and (e.high or 1) < promise]
    if worst := min(short, key=lambda estimate: estimate.value, default=None):
        said.append(
            w.say(
                "The promise is for all classes together: for {name} it is {value} ({range}).",
                name=name_of(view, worst),
                value=view.figure(worst),
                range=view.plausibly(worst),
            )
        )
    return said


def _when_unsure(view: View, known: Mapping[str, Estimate]) -> list[str]:
    w, unsure = view.words, known["no_answer_rate"]
    said = [
        w.say(
            "For {n} {cases} in 100 ({range}) it is unsure: the shortlist has several classes, or "
            "none.",
            n=view.figure(unsure),
            range=view.plausibly(unsure),
        )
    ]
    there, elsewhere = known.get("accuracy_no_answer"), known.get("accuracy_sure")
    if there and elsewhere:
        said.append(accuracy_when_unsure(view, there, elsewhere))
    if review_is_advised(view.audit):
        said.append(w.say("You could leave them to a person, with the shortlist."))
    elif is_weaker_when_unsure(view.audit):
        said.append(too_many_to_review(view))
    return said


def _table(view: View, gaps: Sequence[Finding]) -> Table:
    w, rows, every = view.words, [], view.single_groups
    groups = view.shown(view.informative_groups, MOST_APPENDIX_ROWS, [gap.group for gap in gaps])
    for group in groups:
        figures, is_short = (
            view.figures.row(group, "abstention", SINGLE),
            view.is_flagged(COVERAGE_GAP, group),
        )
        kept = figures.get("coverage")
        size = count_cell(view, kept.n) if isinstance(kept, Estimate) else Cell("–", style="muted")
        cells = (
            figure_cell(view, figures.get(m), flagged=is_short and m == "coverage", inline=True)
            for m in _COLUMNS
        )
        rows.append([Cell(view.full_name(group)), size, *cells])
    head = [Cell(""), Cell(w.say("Checked")), *(head_cell(view, m) for m in _COLUMNS)]
    note = w.say("All but the classes in a shortlist are out of 100, with their likely range.")
    note = f"{note} {rest_note(view, len(groups), len(every))}"
    return Table(head, rows, (30, 12), note=table_note(view, rows, note))


def _method(view: View, facts: Abstention) -> Text:
    w = view.words
    text = w.say(
        "Split conformal prediction: a set holds each class whose probability reaches one bar. The "
        "promise is --coverage, tested against its beta-binomial law. report-gen decide gives each "
        "set, and leaves an unsure answer empty where that is advised, or with --hold-close-calls."
    )
    rows = conformal_split(view, facts)
    if facts.shortfall:
        rows = w.say(
            "That promise needs {needed} {cases} to set the bar, and there were {present}.",
            needed=w.number(facts.shortfall.needed),
            present=w.number(facts.shortfall.present),
        )
    return Text(f"{text} {rows}", w.say("Shortlists."))
