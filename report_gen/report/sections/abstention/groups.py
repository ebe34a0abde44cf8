"""The promise behind the band of close calls, and how it held for each outcome and each group."""

import math
from collections.abc import Mapping, Sequence

from report_gen.declarations.abstention import COVERAGE_GAP
from report_gen.report.blocks import Block, Cell, Table, Text
from report_gen.report.tables import count_cell, figure_cell, table_note
from report_gen.report.view import THIN_FIGURE, View
from report_gen.report.words.language import GenderedNoun, capitalised
from report_gen.results import At, Estimate, Figure, Group, Unavailable
from report_gen.results.questions.abstention import CLASSES, ENOUGH_PER_GROUP, Abstention
from report_gen.results.tasks.binary import CloseCalls

_MOST_GROUPS = 6
_WELL_SHORT = 0.05


def figures(
    view: View, bar: str | None, group: Group | None = None, of_class: str | None = None
) -> Mapping[str, Figure]:
    at: At = {"bar": bar or "", **({"class": of_class} if of_class else {})}
    return view.figures.row(group, "abstention", at)


def known(row: Mapping[str, Figure], metric: str) -> Estimate | None:
    return figure if isinstance(figure := row.get(metric), Estimate) else None


def promise(view: View) -> str:
    return view.words.score(100 * view.settings.coverage, 8)


def class_name(view: View, name: str) -> GenderedNoun:
    return view.words.terms["positives" if name == "positive" else "negatives"]


def overall(view: View, facts: Abstention, metric: str) -> Estimate:
    estimate = known(figures(view, facts.bar), metric)
    assert estimate is not None
    return estimate


def band(view: View, calls: CloseCalls) -> dict[str, str]:
    low, high = _printed(view, calls.yes_from, calls.no_up_to)
    return {"low": low, "high": high}


def _printed(view: View, *ends: float) -> list[str]:
    """In order, with digits enough to tell the ends from each other and from 1."""
    gaps = [gap for gap in (abs(ends[0] - ends[1]) / (max(ends) or 1), 1 - max(ends)) if gap > 0]
    digits = max([3, *(1 - math.floor(math.log10(gap)) for gap in gaps if gap < 0.001)])
    return [view.words.score(end, digits) for end in sorted(ends)]


def measure_name(view: View, calls: CloseCalls) -> str:
    """Coverage. A close call counts towards it with both outcomes, but not with neither."""
    w, holds_both = view.words, calls.yes_from <= calls.no_up_to
    return w.say("right, or a close call") if holds_both else w.say("sure and right")


def by_outcome_and_group(view: View, facts: Abstention, measure: str) -> list[Block]:
    columns = [column for column in view.columns if len(view.groups(column)) > 1]
    short = [f.group for f in view.flagged if f.code == COVERAGE_GAP and f.group]
    groups: list[Group] = []
    notes: list[Block] = []
    if columns:
        leading = (c for group in (*short, *(f.group for f in view.flagged)) for c in group)
        column = next((c for c in leading if c in columns), columns[0])
        others = [group for group in short if column not in group]
        own = [group for group in view.informative_groups if column in group]
        groups = view.shown([*own, *others], _MOST_GROUPS, short)
        verdict = f"{_verdict(view, facts, column, short)} {_without_rows(view, columns)}"
        notes.append(Text(verdict.strip()))
    return [_promise_reached(view, facts, measure), _table(view, facts, groups, measure), *notes]


def _promise_reached(view: View, facts: Abstention, measure: str) -> Text:
    w, reached, aim = view.words, overall(view, facts, "coverage"), view.settings.coverage
    sentences = [
        w.say(
            "The band is set so that, on average, {promised} of 100 {cases} are “{measure}”. "
            "Here {value} were ({range}).",
            promised=promise(view),
            measure=measure,
            value=view.figure(reached),
            range=view.plausibly(reached),
        )
    ]
    if (reached.high or 0) < aim and not view.is_flagged(COVERAGE_GAP, {}):
        sentences.append(w.say("It may be falling short."))
    if facts.bar == "per_class":
        sentences.append(
            w.say(
                "It is set for each outcome separately, or it would fail the {nouns}.",
                nouns=class_name(view, facts.neglected or ""),
            )
        )
    for name in CLASSES:
        kept = known(figures(view, facts.bar, of_class=name), "coverage")
        if kept and (kept.high or 0) < aim and kept.value < aim - _WELL_SHORT:
            values = {"nouns": class_name(view, name), "value": view.figure(kept)}
            sentences.append(w.say("For the {nouns}, the figure is only {value}.", **values))
            if facts.bar == "single":
                sentences.append(
                    w.say("The promise is for all {cases} together, not each outcome.")
                )
    return Text(" ".join(sentences), w.say("The promise."))


def sure_but_weak(view: View, facts: Abstention) -> list[Block]:
    """The first column in which the model is surer than usual just where it ranks worst."""
    return next(filter(None, (_sure_but_weak(view, facts, c) for c in view.columns)), [])


def _sure_but_weak(view: View, facts: Abstention, column: str) -> list[Block]:
    w, pairs = view.words, []
    for group in view.groups(column):
        ranking = view.estimate("auc", group)
        unsure = known(figures(view, facts.bar, group), "no_answer_rate")
        if ranking and unsure and unsure.n >= THIN_FIGURE:
            pairs.append((ranking, unsure))
    usual = overall(view, facts, "no_answer_rate")
    if len(pairs) < 2:
        return []
    ranking, unsure = min(pairs, key=lambda pair: pair[0].value)
    finding = view.finding("ranking-gap", ranking.group)
    is_visible = finding and (finding.status == "flagged" or finding.cases_to_settle)
    if not is_visible or unsure.value > 0.9 * usual.value or not usual.value:
        return []
    text = w.say(
        "For {name}, {unsure} of 100 {cases} are close calls ({range}), against {overall} overall. "
        "Yet there it is worst at telling {positives} from {negatives}.",
        name=view.name(ranking.group),
        unsure=view.figure(unsure),
        range=view.plausibly(unsure),
        overall=view.figure(usual),
    )
    if not view.is_flagged("ranking-gap", ranking.group) or (unsure.high or 0) >= usual.value:
        text += " " + w.say("Part of this may be chance.")
    if unsure.value == min(other.value for _, other in pairs):
        return [Text(text, w.say("The model is most sure where it ranks worst."))]
    return [Text(text, w.say("The model is surer than usual where it ranks worst."))]


def _verdict(view: View, facts: Abstention, column: str, short: Sequence[Group]) -> str:
    w = view.words
    if facts.bar == "per_class":
        nouns = class_name(view, facts.neglected or "")
        return w.say("A band per group would not protect the {nouns}.", nouns=nouns)
    needed = [c for c in facts.enough_per_group if any(c in group for group in short)]
    if not (needed if short else facts.enough_per_group):
        return w.say(
            "There are too few {cases} to rely on a band per {column}: that takes about {n} set "
            "aside in every group.",
            column=view.column(column),
            n=w.number(ENOUGH_PER_GROUP),
        )
    columns = w.listed(list(map(view.column, needed or facts.enough_per_group)), either=True)
    text = w.say("There are enough {cases} for a band per {columns}.", columns=columns)
    if needed:
        return text + " " + w.say("That would make the promise to each of those groups.")
    return text + " " + w.say("None of those groups is shown to need one.")


def _without_rows(view: View, columns: Sequence[str]) -> str:
    bars = (figures(view, "per_group", g)["bar"] for c in columns for g in view.groups(c))
    names = [
        view.name(bar.group)
        for bar in bars
        if isinstance(bar, Unavailable) and bar.reason == "no-calibration-cases"
    ]
    if not names:
        return ""
    return view.words.say(
        "The band was set without any {cases} for {names}.", names=view.words.listed(names, 3)
    )


def _table(view: View, facts: Abstention, groups: Sequence[Group], measure: str) -> Table:
    w = view.words
    rows = [
        _row(view, name, figures(view, facts.bar, of_class=of_class), False)
        for name, of_class in (
            (w.say("{Positives}"), "positive"),
            (w.say("{Negatives}"), "negative"),
        )
    ]
    head = [Cell(""), Cell(w.say("{Cases} checked")), Cell(w.say("Close calls"), w.say("in 100"))]
    head.append(Cell(capitalised(measure), w.say("in 100")))
    # Bands that the text says not to rely on would be noise.
    has_own = any(column in group for column in facts.enough_per_group for group in groups)
    if has_own:
        head.append(Cell(w.say("Its own band"), w.say("for comparison")))
        rows = [[*row, Cell("")] for row in rows]
    for group in groups:
        shared = figures(view, facts.bar, group)
        row = _row(view, view.full_name(group), shared, view.is_flagged(COVERAGE_GAP, group))
        own = _own_band(view, figures(view, "per_group", group)["bar"])
        rows.append([*row, own] if has_own else row)
    note = ""
    if overall(view, facts, "overruled_rate").value:
        note = w.say("“Right” here reads a score above the band as yes, whatever the cut-off.")
    if groups and len(groups) < len(view.single_groups):
        note += " " + w.say("Not every group is shown here.")
    return Table(head, rows, (28, 14), note=table_note(view, rows, note))


def _row(view: View, name: str, row: Mapping[str, Figure], flagged: bool) -> list[Cell]:
    size = figure_cell(view, None)
    if kept := known(row, "coverage"):
        size = count_cell(view, kept.n)
    close = figure_cell(view, known(row, "no_answer_rate"), inline=True)
    return [
        Cell(name),
        size,
        close,
        figure_cell(view, row.get("coverage"), flagged=flagged, inline=True),
    ]


def _own_band(view: View, bar: Figure) -> Cell:
    if not isinstance(bar, Estimate):
        return figure_cell(view, bar)
    return Cell("–".join(_printed(view, bar.value, 1 - bar.value)))
