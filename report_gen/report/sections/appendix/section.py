"""For the approver: every check, further figures, the rows, the method and the record."""

from collections import Counter
from collections.abc import Sequence
from typing import get_args

from report_gen.declarations import METRICS
from report_gen.declarations.groups import GAP_CODES
from report_gen.report.blocks import Block, Cell, Heading, Part, Section, Table, Text
from report_gen.report.sections.appendix.method import glossary, method, record
from report_gen.report.sections.groups.section import were_compared
from report_gen.report.sections.sample import row_account
from report_gen.report.skill import is_useless, skill
from report_gen.report.tables import figure_cell, rest_note, table_note
from report_gen.report.view import View
from report_gen.report.words.vocabulary import check_name, metric_name, reason_name, status_name
from report_gen.results import Finding, Group, Status

_STATUSES: tuple[Status, ...] = get_args(Status)
_PER_GROUP = (*GAP_CODES, "coverage-gap")
_COUNTS = ("true_positives", "false_positives", "false_negatives", "true_negatives")
_FURTHER = ("precision", "ks", "gini", "brier")
_MOST_ROWS = 20


def appendix_sections(view: View, parts: Sequence[Part]) -> list[Section]:
    w = view.words
    every = view.single_groups
    shown = view.shown(every, _MOST_ROWS)
    note = rest_note(view, len(shown), len(every))
    checks: list[Block] = [_against_chance(view), _tally(view)]
    if any(were_compared(view, column) for column in view.columns) and not is_useless(view):
        checks += [Heading(w.say("Group by group")), _matrix(view, shown, note)]
    contents: dict[str, tuple[str, Sequence[Block]]] = {
        "checks": (w.say("Every check and its outcome"), checks),
        "figures": (w.say("Further figures"), [_further(view, [{}, *shown], note)]),
        "data": (w.say("What was read, merged and left out"), row_account(view)),
        "method": (w.say("Method"), [*method(view), *(t for p in parts for t in p.method)]),
        "glossary": (w.say("Glossary"), [*glossary(view), *(t for p in parts for t in p.glossary)]),
        "record": (w.say("What was audited, exactly"), [record(view)]),
    }
    return [
        Section(key, w.say("Appendix"), heading, list(blocks))
        for key, (heading, blocks) in contents.items()
    ]


def _against_chance(view: View) -> Text:
    w = view.words
    answer = {
        "reversed": w.say("No, it is worse."),
        "none": w.say("Not measurably."),
        "unproven": w.say("There are too few {cases} to tell."),
        "weak": w.say("Yes, by a little."),
        "sound": w.say("Yes."),
    }[skill(view)]
    return Text(answer, w.say("Is the model better than chance?"))


def _tally(view: View) -> Table:
    w = view.words
    counts = Counter((finding.code, finding.status) for finding in view.audit.findings)
    statuses = [status for status in _STATUSES if any(key[1] == status for key in counts)]
    rows = [
        [
            Cell(check_name(w, code), after=code),
            *(
                Cell(w.number(n), style="flagged" if n and status == "flagged" else "plain")
                for status in statuses
                for n in [counts[code, status]]
            ),
        ]
        for code in dict.fromkeys(code for code, _ in counts)
    ]
    head = [Cell(w.say("Check")), *(Cell(status_name(w, status)) for status in statuses)]
    note = w.say(
        "Flagged: too large to be chance, and large enough to matter. Clear: worse by less than "
        "{rate} in 100, or {auc} for ranking. Cannot tell: neither. The counts include "
        "combinations and levels of the score.",
        rate=w.score(200 * view.settings.sizes.rate),
        auc=w.score(200 * view.settings.sizes.auc),
    )
    return Table(head, rows, (46,), note=note)


def _matrix(view: View, groups: Sequence[Group], note: str) -> Table:
    w = view.words
    applies = {f.code for g in groups for f in view.findings(g) if f.status != "not_applicable"}
    codes = [code for code in _PER_GROUP if code in applies]
    rows = [
        [Cell(view.full_name(group)), *(_outcome(view, view.finding(c, group)) for c in codes)]
        for group in groups
    ]
    head = [Cell(""), *(Cell(check_name(w, code)) for code in codes)]
    legend = w.say("“Up to”: the check cannot tell, and a gap of so many in 100 could be hiding.")
    hiding = any(f.could_hide for group in groups for f in view.findings(group))
    return Table(head, rows, (28,), words=True, note=f"{legend * hiding} {note}".strip())


def _outcome(view: View, finding: Finding | None) -> Cell:
    w = view.words
    if finding is None:
        return Cell("–", style="muted")
    if finding.reason:
        return Cell(reason_name(w, finding.reason), style="muted")
    if finding.could_hide is not None:
        return Cell(w.say("up to {n}", n=w.share(finding.could_hide)), style="muted")
    flagged = finding.status == "flagged"
    return Cell(status_name(w, finding.status), style="flagged" if flagged else "plain")


def _further(view: View, groups: Sequence[Group], note: str) -> Table:
    w, kind = view.words, view.audit.scoring.kind
    metrics = [m for m in (*_COUNTS, *_FURTHER) if METRICS[m].applies_to(kind)]
    rows = [
        [Cell(view.full_name(group)), *(figure_cell(view, figures[m]) for m in metrics)]
        for group in groups
        for figures in [view.figures.row(group)]
    ]
    head = [Cell(""), *(Cell(metric_name(w, metric).plain) for metric in metrics)]
    units = w.say("The first four columns count {cases}; the fifth, precision, is out of 100.")
    widths = (20, 9, 9, 9, 9) if len(metrics) > 6 else (28,)
    return Table(head, rows, widths, note=table_note(view, rows, f"{units} {note}"))
