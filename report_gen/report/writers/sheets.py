"""What the workbook holds: page one in words, every check, and every figure."""

from collections.abc import Iterator, Sequence

from report_gen.declarations import METRICS
from report_gen.report.document import Document
from report_gen.report.sections.approval import rules
from report_gen.report.sections.sample import left_out_name
from report_gen.report.view import FEW_CASES, View
from report_gen.report.words.language import capitalised
from report_gen.report.words.sheets import analysis_name, place_name, place_value
from report_gen.report.words.vocabulary import (
    check_name,
    metric_name,
    reason_name,
    status_name,
)
from report_gen.report.writers.cause_sheets import findings_sheet, remedies_sheet
from report_gen.report.writers.sheet import Number, Sheet, SheetColumn, Value
from report_gen.results import Figure, Finding, Group, Unavailable
from report_gen.results.findings import check_key
from report_gen.results.ledger import BLANK
from report_gen.results.tables import WideRow, wide_rows

_FORMATS = {
    "count": "#,##0",
    "share": "0.0%",
    "points": "+0.0%;-0.0%;0.0%",
    "percent": "0.0%",
    "decimal": "0.000",
    "score": "0.0000",
    "money": "#,##0.00",
    "amount": "#,##0.00##",
}
_ORDER = ("flagged", "inconclusive", "clear", "not_applicable")


def sheets(document: Document) -> list[Sheet]:
    view, w = document.view, document.view.words
    tables = [
        findings_sheet(document),
        *remedies_sheet(view),
        *_rules(view),
        _checks(view),
        *_analyses(view),
    ]
    tables += _cleaning(view)
    front = document.front
    lines = [
        [w.say("Model"), document.title],
        [w.say("Organisation"), view.settings.organisation or ""],
        [w.say("Owner"), view.settings.owner or ""],
        [w.say("Data"), front.scope],
        [w.say("Verdict"), front.label],
        *([w.say("Result"), f"{v.headline} {v.detail}".strip()] for v in front.verdicts),
        *([w.say("Warning"), f"{text.lead} {text.text}".strip()] for text in front.warnings),
        *(
            [front.decision.heading, f"{text.lead} {text.text}".strip()]
            for text in front.decision.blocks
        ),
        [w.say("Ranges"), w.say("“Low” and “high” bound the likely range (about 95%).")],
        *([sheet.name, sheet.note] for sheet in tables),
    ]
    columns = [SheetColumn(w.say("Model audit"), 22), SheetColumn(document.when, 100, wraps=True)]
    return [Sheet(w.say("Summary"), columns, [[*line] for line in lines if line[1]]), *tables]


def _rules(view: View) -> Iterator[Sheet]:
    w, approval = view.words, view.audit.approval
    if not (approval and approval.rules):
        return
    rows: list[list[Value]] = [
        [
            " · ".join(filter(None, [result.rule.name, rules.requirement(view, result.rule)])),
            *_group_cells(view, verdict.group),
            rules.outcome_name(w, verdict.status, waived=verdict.waived),
            verdict.cases,
            *(
                Number(value, "0.00" if result.rule.relative_to else _format(result.rule.metric))
                for value in (verdict.value, verdict.low, verdict.high)
            ),
            verdict.cases_to_settle,
            verdict.reason and reason_name(w, verdict.reason),
        ]
        for result in approval.rules
        for verdict in result.verdicts
    ]
    figures = w.say("{Cases}"), w.say("Figure"), w.say("Low"), w.say("High")
    columns = [SheetColumn(w.say("Rule"), 50, wraps=True), *_group_columns(view)]
    columns += map(SheetColumn, (w.say("Result"), *figures, w.say("{Cases} to settle it")))
    note = w.say("Each approval rule in each group.")
    yield Sheet(w.say("Rules"), [*columns, SheetColumn(w.say("Notes"), 24)], rows, note=note)


def _checks(view: View) -> Sheet:
    w = view.words
    model, history = view.audit.model, view.audit.history
    repeats = {check_key(each): [each.held, each.splits] for each in model.repeats} if model else {}
    since = {check_key(each): [each.since] for each in history.followed} if history else {}

    def row(finding: Finding) -> list[Value]:
        gap, metric, key = finding.gap, finding.metric, check_key(finding)
        figures = (gap.value, gap.reference, gap.size, gap.low, gap.high) if gap else (None,) * 5
        return [
            *_group_cells(view, finding.group),
            check_name(w, finding.code),
            status_name(w, finding.status),
            metric_name(w, metric).plain,
            finding.at.get("bin") or finding.at.get("class"),
            *(Number(value, _format(metric)) for value in (*figures, finding.could_hide)),
            finding.cases_to_settle,
            finding.reason and reason_name(w, finding.reason),
            finding.code,
            *(repeats.get(key, (None, None)) if repeats else ()),
            *(since.get(key, ()) if finding.status == "flagged" else ()),
        ]

    columns = [
        *_group_columns(view),
        SheetColumn(w.say("Check"), 28),
        SheetColumn(w.say("Result"), 16),
        SheetColumn(w.say("Measure"), 24),
        SheetColumn(w.say("Class or level") if w.task == "multiclass" else place_name(w, "bin")),
        *map(SheetColumn, (w.say("Figure"), w.say("Compared with"), w.say("Gap"))),
        *map(SheetColumn, (w.say("Low"), w.say("High"), w.say("Gap that could hide"))),
        SheetColumn(w.say("{Cases} to settle it")),
        SheetColumn(w.say("Notes"), 20),
        SheetColumn(w.say("Code"), 20),
        *map(
            SheetColumn, (w.say("Splits where it held"), w.say("Splits tested")) if repeats else ()
        ),
        *map(SheetColumn, (w.say("Flagged since"),) if since else ()),
    ]
    findings = sorted(view.audit.findings, key=lambda finding: _ORDER.index(finding.status))
    note = w.say("Every check and its outcome") + "."
    return Sheet(w.say("Checks"), columns, list(map(row, findings)), 2, note)


def _cleaning(view: View) -> Iterator[Sheet]:
    w, data = view.words, view.audit.data
    rows: list[list[Value]] = [
        [*_group_cells(view, entry.group), left_out_name(view, entry.reason), entry.rows]
        for entry in data.left_out
    ]
    rows += [
        [*_group_cells(view, {merge.column: merge.label}), w.say("Spelt “{text}”", text=spelling)]
        for merge in data.merges
        for spelling in merge.spellings
    ]
    if rows:
        columns = [
            *_group_columns(view),
            SheetColumn(w.say("Notes"), 60),
            SheetColumn(w.say("Rows")),
        ]
        note = w.say("The rows that were left out, and the spellings that were merged.")
        yield Sheet(w.say("Cleaning"), columns, rows, note=note)


def _analyses(view: View) -> Iterator[Sheet]:
    w, pairs = view.words, []
    by_analysis: dict[str, list[Figure]] = {}
    spots = view.audit.search.spots if view.audit.search else ()
    for figure in (*view.audit.estimates, *(spot.observed for spot in spots)):
        if figure.analysis == "performance" and len(figure.group) > 1:
            pairs.append(figure)
        else:
            by_analysis.setdefault(figure.analysis, []).append(figure)
    for analysis, figures in by_analysis.items():
        yield _figures(view, figures, *analysis_name(w, analysis))
        if analysis == "performance" and pairs:
            note = w.say("The figures of each combination of two groups.")
            yield _figures(view, pairs, w.say("Combinations"), note)


def _figures(view: View, figures: Sequence[Figure], name: str, note: str) -> Sheet:
    w, wide = view.words, wide_rows(figures)
    names = {m: metric_name(w, m).plain for m in {f.metric for f in figures}}
    places = list(dict.fromkeys(key for row in wide for key in row.at))
    columns = [*_group_columns(view), *(SheetColumn(place_name(w, key), 20) for key in places)]
    frozen, formats = len(columns), []
    for key in wide[0].values:
        metric, end = (key, "") if key in names else key.rsplit("_", 1)
        head = {
            "": f"{names[metric]}\n({metric})",
            "low": w.say("{figure}: low", figure=names[metric]),
            "high": w.say("{figure}: high", figure=names[metric]),
        }
        columns.append(SheetColumn(head[end], max(12, len(key) + 3 if not end else 0)))
        formats.append(_format(metric))

    def cells(row: WideRow) -> list[Value]:
        at = (place_value(view, key, row.at[key]) if key in row.at else None for key in places)
        notes = _notes(view, row, figures[0].analysis, names)
        numbers = map(Number, row.values.values(), formats)
        return [*_group_cells(view, row.group), *at, *numbers, notes]

    columns.append(SheetColumn(w.say("Notes"), 60))
    return Sheet(name, columns, list(map(cells, wide)), frozen, note)


def _notes(view: View, row: WideRow, analysis: str, names: dict[str, str]) -> str:
    """The warning of a small group, and why a cell is empty."""
    w, lacking = view.words, dict[str, list[str]]()
    for figure in view.figures.row(row.group, analysis, row.at).values():
        if isinstance(figure, Unavailable):
            lacking.setdefault(reason_name(w, figure.reason), []).append(names[figure.metric])
    notes = [f"{capitalised(why)}: {w.listed(which, 3)}." for why, which in lacking.items()]
    own = view.figures.estimate("cases", row.group, analysis, row.at)
    cases = own.n if own else view.count("cases", row.group)
    if view.has_folded(row.group):
        notes.append(w.say("Includes some {cases} from groups too small to show."))
    if view.settings.weight and own:
        notes.append(w.say("Rows: {n}.", n=w.number(cases)))
    if 0 < cases < FEW_CASES:
        notes.insert(0, w.say("Fewer than {n} {cases}.", n=FEW_CASES))
    return " ".join(notes)


def _group_columns(view: View) -> list[SheetColumn]:
    return [SheetColumn(view.words.say("Column"), 18), SheetColumn(view.words.say("Group"), 24)]


def _group_cells(view: View, group: Group) -> list[Value]:
    """Whole and as spelt, so that they can be looked up in the user's own table."""
    w = view.words
    columns = (w.labels.get(column, column) for column in group)
    labels = (w.say("(blank)") if label == BLANK else label for label in group.values())
    return [" · ".join(columns), " · ".join(labels) or w.say("All {cases}")]


def _format(metric: str) -> str:
    return _FORMATS[METRICS[metric].unit]
