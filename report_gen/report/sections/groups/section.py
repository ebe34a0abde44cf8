"""For whom does it work worse? A section for each column, and one for their combinations."""

from report_gen.report.blocks import Block, Part, Section, Text
from report_gen.report.charts.canvas import Chart
from report_gen.report.charts.dots import dot_chart
from report_gen.report.sections.groups import explanations
from report_gen.report.sections.groups.gap_items import base_rate_cause, gap_item, gap_paragraphs
from report_gen.report.skill import is_useless
from report_gen.report.tables import (
    describe_spread,
    few_cases_warning,
    performance_panel,
    performance_table,
    rest_note,
)
from report_gen.report.view import FEW_CASES, MOST_ROWS, View
from report_gen.results import Finding, Group
from report_gen.results.figures import distinct_groups

CODES = ("recall-gap", "false-positive-gap", "ranking-gap")
_TABLE = ("base_rate", "selection_rate", "accuracy", "recall", "false_positive_rate", "auc")
_MOST_PARAGRAPHS = 5
_OF_MANY = 9  # with its chart and findings, the column then fits a page


def groups_part(view: View) -> Part:
    part, explained = Part(), False
    for index, column in enumerate(view.columns):
        key = f"column-{index + 1}"
        flagged = [f for f in view.flagged if f.code in CODES and list(f.group) == [column]]
        part.items += [gap_item(view, finding, key) for finding in flagged]
        part.sections.append(_column(view, key, column, flagged, explained))
        explained = explained or any(base_rate_cause(view, finding) for finding in flagged)
    flagged = [f for f in view.flagged if f.code in CODES and len(f.group) == 2]
    if flagged or (view.combinations and view.count() >= FEW_CASES and not is_useless(view)):
        part.items += [gap_item(view, finding, "combinations") for finding in flagged]
        part.sections.append(_combinations(view, flagged))
    if not view.columns:
        w = view.words
        table = performance_table(view, [{}], (*_TABLE[:5], "precision", "auc"), _units(view))
        heading = w.say("All {cases} together")
        part.sections.append(Section("overall", w.say("How well does it work?"), heading, [table]))
    part.limits = [] if is_useless(view) else _limits(view)
    return part


def were_compared(view: View, column: str) -> bool:
    findings = (f for group in view.groups(column) for f in view.findings(group))
    return any(finding.gap and finding.code in CODES for finding in findings)


def _column(view: View, key: str, column: str, flagged: list[Finding], explained: bool) -> Section:
    w, every = view.words, view.groups(column)
    shown = view.shown(every, MOST_ROWS if len(every) <= MOST_ROWS else _OF_MANY)
    findings = [f for group in every for f in view.findings(group) if f.code in CODES]
    blocks: list[Block] = []
    if first := column == view.columns[0]:
        intro = w.say("An overall figure is an average. Here each group is measured on its own.")
        if any(finding.code in CODES for finding in view.flagged):
            intro += " " + w.say(
                "A diamond marks a gap that is too large to be chance, given how many comparisons "
                "this report makes."
            )
        blocks.append(Text(intro))
    if were_compared(view, column):
        blocks.append(_chart(view, shown))
    note = f"{_units(view)} {rest_note(view, len(shown), len(every))}"
    blocks += [
        performance_table(view, [*shown, {}] if len(every) > 1 else shown, _TABLE, note),
        *few_cases_warning(view, shown if view.count() >= FEW_CASES or first else []),
        *gap_paragraphs(view, flagged, _MOST_PARAGRAPHS),
        *explanations.possible_gaps(view, findings),
        *explanations.one_cut_off(view, flagged, again=explained),
        *(explanations.accuracy_of_always_no(view) if first else []),
        *explanations.accuracy_beside_ranking(view, column),
        *explanations.ranking_between_groups(view, column),
    ]
    result = _result(view, flagged, findings)
    heading = w.say("By {column}: {result}", column=view.column(column), result=result)
    return Section(key, _question(view), heading, blocks, bool(flagged))


def _result(view: View, flagged: list[Finding], findings: list[Finding]) -> str:
    w = view.words
    clearest = sorted(flagged, key=lambda finding: finding.p)
    missed, wrong, ranked = ([view.name(f.group) for f in clearest if f.code == c] for c in CODES)
    if missed and wrong and missed[0] != wrong[0] and view.audit.scoring.threshold is not None:
        return w.say(
            "one cut-off, opposite errors for {first} and {second}",
            first=missed[0],
            second=wrong[0],
        )
    if sum(map(bool, (missed, wrong, ranked))) > 1:
        names = list(dict.fromkeys(view.name(finding.group) for finding in flagged))
        return w.say("it works worse for {names}", names=w.listed(names, 2))
    if missed:
        return w.say("it finds fewer {positives} for {names}", names=w.listed(missed, 2))
    if wrong:
        return w.say("it gives more wrong yeses for {names}", names=w.listed(wrong, 2))
    if ranked:
        return w.say("it ranks worse for {names}", names=w.listed(ranked, 2))
    if all(f.reason == "no-other-group" or f.status == "not_applicable" for f in findings):
        return w.say("there is only one group, so nothing to compare")
    if not any(finding.gap for finding in findings):
        return w.say("the groups are too small to compare")
    if any(finding.status == "inconclusive" for finding in findings):
        return w.say("no clear gap between the groups")
    return w.say("no large gap in errors or in ranking")


def _chart(view: View, shown: list[Group]) -> Chart:
    metrics = ["recall", "false_positive_rate", *["auc"] * (view.audit.scoring.kind != "decision")]
    return dot_chart(
        [view.label(group) for group in shown],
        [performance_panel(view, shown, metric) for metric in metrics],
        " ".join(describe_spread(view, shown, metric) for metric in metrics),
        view.words.say("Bars show the plausible range. The dashed line is all {cases} together."),
    )


def _combinations(view: View, flagged: list[Finding]) -> Section:
    w, every = view.words, view.combinations
    tested = [f for group in every for f in view.findings(group) if f.code in CODES and f.gap]
    text = w.say(
        "A fault can hide where two groups overlap. {n} of the {total} combinations of two columns "
        "could be compared with the rest of both their groups.",
        n=w.number(len({tuple(finding.group.items()) for finding in tested})),
        total=w.number(len(every)),
    )
    if 2 * sum(finding.status == "inconclusive" for finding in tested) > len(tested):
        text += " " + w.say("Most are too small to rule a gap out.")
    shown = distinct_groups(finding.group for finding in flagged)
    blocks: list[Block] = [Text(text)]
    if flagged:
        names = w.listed([view.name(group) for group in shown], 1)
        heading = w.say("Combinations: it works worse for {names}", names=names)
        rest = w.say("The rest are in audit.json, and in the Excel form of this report.")
        note = f"{_units(view)} {rest}"
        blocks += [
            performance_table(view, shown[:10], _TABLE, note),
            *few_cases_warning(view, shown[:10]),
            *gap_paragraphs(view, flagged, _MOST_PARAGRAPHS),
        ]
    elif tested:
        heading = w.say("Combinations: none stands out from its groups")
    else:
        heading = w.say("Combinations: too small to compare")
    blocks += explanations.possible_gaps(view, tested)
    return Section("combinations", _question(view), heading, blocks, bool(flagged))


def _limits(view: View) -> list[str]:
    w, limits = view.words, []
    findings = [f for f in view.audit.findings if f.code in CODES and len(f.group) == 1]
    alarmed = {column for f in findings if f.status == "flagged" for column in f.group}
    many = [column for column in view.columns if len(view.groups(column)) > MOST_ROWS]
    for column in many[:2]:
        undecided = {f.group.get(column) for f in findings if f.status == "inconclusive"} - {None}
        if undecided:
            limits.append(
                w.say(
                    "By {column}, {n} of the {total} groups are too small to rule a gap out.",
                    column=view.column(column),
                    n=w.number(len(undecided)),
                    total=w.number(len(view.groups(column))),
                )
            )
    findings = [f for f in findings if f.group.keys().isdisjoint(many[:2])]
    if open_ := [f for f in findings if f.could_hide and f.group.keys().isdisjoint(alarmed)]:
        columns = dict.fromkeys(view.column(*finding.group) for finding in open_)
        limits.append(
            w.say(
                "There is no clear gap by {columns}, but one as large as {n} in 100 could have "
                "been missed.",
                columns=w.listed(list(columns), 3, either=True),
                n=w.share(max(finding.could_hide or 0 for finding in open_)),
            )
        )
    if small := dict.fromkeys(
        view.name(f.group) for f in findings if "too-few" in (f.reason or "")
    ):
        limits.append(
            w.say(
                "There are too few {positives} or {negatives} to check {names} in full.",
                names=w.listed(list(small), 3),
            )
        )
    if skipped := len(view.audit.pairs_skipped):
        limits.append(
            w.say_n(
                "{n} pair of columns had too many combinations to measure.",
                "{n} pairs of columns had too many combinations to measure.",
                skipped,
            )
        )
    return limits


def _question(view: View) -> str:
    return view.words.say("For whom does it work worse?")


def _units(view: View) -> str:
    if any(view.scale(metric) > 100 for metric in _TABLE):
        return view.words.say(
            "Figures are out of 100 unless the heading says otherwise, with their plausible range "
            "(about 95%) underneath."
        )
    return view.words.say(
        "Figures are out of 100, with their plausible range (about 95%) underneath."
    )
