"""The page that an approver signs: what was audited, the rules, the waivers and the limits."""

from report_gen.report.blocks import Block, Cell, Heading, Part, Section, Table, Text
from report_gen.report.sections.approval import rules
from report_gen.report.view import FEW_CASES, View
from report_gen.report.words.language import capitalised, plain
from report_gen.report.words.vocabulary import metric_name
from report_gen.results.questions.approval import Approval, GroupResult, RuleResult
from report_gen.settings.rule_checks import is_on_grades


def approval_part(view: View) -> Part:
    result = view.audit.approval
    if result is None:
        return Part()
    if not result.rules:
        return _only_waivers(view, result)
    w, verdict = view.words, rules.lead(view, result)
    rows = [[Cell(name), Cell(value)] for name, value in facts(view)]
    blocks: list[Block] = [Table([], rows, (22,), words=True), Heading(w.say("Rules"))]
    blocks.append(_rules_table(view, result))
    if result.waivers:
        blocks += [Heading(w.say("Waivers")), _waivers_table(view, result)]
    blocks += [Heading(w.say("Limits")), Text(" ".join(limits(view, result)))]
    signature = [w.say("Decision"), w.say("Name and role"), w.say("Date"), w.say("Signature")]
    section = Section(
        "approval",
        w.say("For approval"),
        verdict.headline,
        blocks,
        has_findings=True,
        new_page=True,
        signature=signature,
    )
    method = w.say(
        "A rule is met when the whole range is on the right side of its limit, not met when it is "
        "wholly on the wrong side, and otherwise undecided. The range of a ratio to the best group "
        "allows for the data having picked that group. The number of {cases} that would settle a "
        "rule does so about four times in five, if the figure is what it seems."
    )
    return Part([section], verdict=verdict, method=[Text(method, w.say("Approval rules."))])


def facts(view: View) -> list[tuple[str, str]]:
    w, audit, settings = view.words, view.audit, view.settings
    data, missing = audit.data, w.say("not stated")
    period = w.month(data.period) if data.period else ""
    if data.first_day and data.last_day:
        period = w.say("{first} to {last}", first=w.day(data.first_day), last=w.day(data.last_day))
    size = w.say_n("{n} {case}", "{n} {cases}", view.count())
    decided = view.figures.estimate("cases", analysis="selection")
    if data.has_outcomes and decided and decided.n > view.count():
        size = w.say(
            "{all} {cases}, {n} with an outcome", all=w.number(decided.n), n=w.number(view.count())
        )
    elif settings.weight:
        size = w.say(
            "{rows} rows, weighted to {n} {cases}",
            rows=w.number(view.count()),
            n=w.number(view.mass()),
        )
    return [
        (w.say("Model"), plain(w.own.name or audit.name)),
        (w.say("Version"), plain(settings.model_version or missing)),
        (w.say("Purpose"), plain(w.own.purpose or settings.purpose or missing)),
        (w.say("Owner"), plain(settings.owner or missing)),
        (w.say("Data"), " · ".join(filter(None, [plain(data.source), size]))),
        (w.say("Data period"), period or missing),
        (w.say("Data fingerprint"), f"SHA-256 {data.fingerprint}"),
        (w.say("Audit date"), f"{w.day(audit.date)} · report-gen {audit.version}"),
    ]


def limits(view: View, result: Approval) -> list[str]:
    w, said = view.words, []
    if open_findings := sum(not result.waiver_of(finding) for finding in view.flagged):
        said.append(
            w.say_n(
                "Apart from the rules, {n} check is flagged and has no waiver.",
                "Apart from the rules, {n} checks are flagged and have no waiver.",
                open_findings,
            )
        )
    if left_out := sum(entry.rows for entry in view.audit.data.left_out if not entry.group):
        said.append(
            w.say_n(
                "{n} row is not in the figures of performance.",
                "{n} rows are not in the figures of performance.",
                left_out,
            )
        )
    return [
        *said,
        w.say("The results hold for {cases} like these, provided that the model never saw them."),
        w.say("Meeting the rules does not show that the model is fair or complies with a law."),
    ]


def _only_waivers(view: View, result: Approval) -> Part:
    w = view.words
    in_force = sum(waiver.status == "in_force" for waiver in result.waivers)
    heading = w.say("No waiver is in force.")
    if in_force:
        heading = w.say_n("{n} waiver is in force.", "{n} waivers are in force.", in_force)
    table = _waivers_table(view, result)
    section = Section("waivers", w.say("What has been accepted?"), heading, [table], True)
    return Part([section], lines=[Text(heading, w.say("Waivers."), "waivers")])


def _rules_table(view: View, result: Approval) -> Table:
    w = view.words
    head = [w.say("Rule"), w.say("Measured"), w.say("Result")]
    note = w.say(
        "Beside each figure is its range (about 95%). A rule is met only if all of the range is "
        "within the limit. Undecided is not a pass."
    )
    rows = [row for rule in result.rules for row in _rule_rows(view, rule)]
    return Table([Cell(text) for text in head], rows, (44, 18), words=True, note=note)


def _rule_rows(view: View, result: RuleResult) -> list[list[Cell]]:
    w, rule = view.words, result.rule
    names = [plain(rule.name or ""), metric_name(w, rule.metric).technical]
    if best := next((verdict.best for verdict in result.verdicts if verdict.best), None):
        names.append(w.say("compared with {group}", group=view.name(best)))
    title = Cell(rules.requirement(view, rule), " · ".join(filter(None, names)), style="strong")
    if not result.verdicts[0].group:
        return [[title, *_verdict_cells(view, result, result.verdicts[0])]]
    ordered = rules.worst_first(result)
    met = sum(verdict.status == "met" for verdict in ordered)
    tally = w.say("met in {met} of {all}", met=w.number(met), all=w.number(len(ordered)))
    outcome = rules.outcome_name(w, ordered[0].status, waived=ordered[0].waived)
    rows = [[title, Cell(""), Cell(capitalised(outcome), capitalised(tally), style="strong")]]
    for verdict in result.verdicts if is_on_grades(rule, view.settings) else ordered:
        few = w.say("few") if verdict.cases < FEW_CASES else ""
        name = Cell(view.label(verdict.group, whole=True), badge=few, style="muted")
        rows.append([name, *_verdict_cells(view, result, verdict)])
    return rows


def _verdict_cells(view: View, result: RuleResult, verdict: GroupResult) -> list[Cell]:
    value, span = rules.measured(view, result.rule, verdict)
    outcome = capitalised(rules.outcome_name(view.words, verdict.status, waived=verdict.waived))
    fails = verdict.status == "not_met" and not verdict.waived
    return [
        Cell(value, after=span),
        Cell(outcome, rules.to_settle(view, verdict), style="flagged" if fails else "plain"),
    ]


def _waivers_table(view: View, result: Approval) -> Table:
    w = view.words
    head = [w.say("Accepted"), w.say("Reason"), w.say("By"), w.say("Status")]
    rows = [
        [
            Cell(rules.waived_item(view, result, each)),
            Cell(plain(each.waiver.reason)),
            Cell(plain(each.waiver.by)),
            Cell(capitalised(rules.waiver_state(w, each))),
        ]
        for each in result.waivers
    ]
    return Table([Cell(text) for text in head], rows, (28, 30, 18), words=True)
