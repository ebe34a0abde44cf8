"""All that a report says of a regression alone, in the order of its questions."""

from dataclasses import replace

from report_gen.declarations.regression import BIAS_GAP, ERROR_GAP
from report_gen.report.blocks import Part, Section
from report_gen.report.sections.causes.pages import cause_pages
from report_gen.report.sections.groups.pages import Layout, group_pages
from report_gen.report.sections.regression import reference
from report_gen.report.sections.regression.amounts import bias_metric, error_metric
from report_gen.report.sections.regression.causes import TELLER
from report_gen.report.sections.regression.intervals import intervals_part
from report_gen.report.sections.regression.levels import largest_line, levels_section
from report_gen.report.sections.regression.overview import before_outcomes, overview, wild_values
from report_gen.report.sections.regression.sentences import in_brief
from report_gen.report.tables import performance_table
from report_gen.report.view import View


def regression_part(view: View) -> Part:
    if view.audit.scoring.task != "regression":
        return Part()
    if not view.audit.data.has_outcomes:
        return Part(overview=before_outcomes(view), appendix=_estimates(view))
    causes, groups, intervals = cause_pages(view, TELLER), _groups(view), intervals_part(view)
    return replace(
        intervals,
        overview=overview(view),
        stories=causes.stories,
        sections=[*causes.sections, *groups.sections, *levels_section(view), *intervals.sections],
        lines=[*intervals.lines, *largest_line(view)],
        warnings=wild_values(view),
        limits=groups.limits,
        appendix=[*groups.appendix, reference.further_figures(view)],
        method=[*reference.method(view), *intervals.method],
        glossary=reference.glossary(view),
    )


def _groups(view: View) -> Part:
    w = view.words
    errors = dict.fromkeys(("mae", error_metric(view)))
    metrics = ["mean_outcome", bias_metric(view), *errors]
    units = w.say("Each figure has its likely range (about 95%) underneath.")
    if not view.columns:
        table = performance_table(view, [{}], metrics, units)
        heading = w.say("All {cases} together")
        return Part(appendix=[Section("overall", w.say("Appendix"), heading, [table])])
    units += " " + w.say("Larger amounts have larger errors; the last column allows for that.")
    calm = w.say("no clear gap in bias or in errors"), w.say("no large gap in bias or in errors")
    layout = Layout((BIAS_GAP, ERROR_GAP), [*metrics, "scaled_error"], units, in_brief, *calm)
    return group_pages(view, layout)


def _estimates(view: View) -> list[Section]:
    w, groups = view.words, [{}, *view.shown(view.single_groups, 20)]
    table = performance_table(view, groups, ["mean_prediction"])
    return [Section("estimates", w.say("Appendix"), w.say("The estimates, by group"), [table])]
