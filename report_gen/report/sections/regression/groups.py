"""A regression's figures for each group."""

from report_gen.declarations.regression import BIAS_GAP, ERROR_GAP, OVERALL
from report_gen.report.blocks import Part, Section
from report_gen.report.sections.groups.pages import Layout, group_pages
from report_gen.report.sections.regression.amounts import bias_metric, error_metric
from report_gen.report.sections.regression.overview import tolerance
from report_gen.report.sections.regression.sentences import in_brief
from report_gen.report.tables import performance_table
from report_gen.report.view import MOST_APPENDIX_ROWS, View

_FURTHER = "mean_prediction", "bias", "rmse", "r2", "overestimated"


def groups_part(view: View) -> Part:
    w = view.words
    metrics = ["mean_outcome", bias_metric(view), *dict.fromkeys(("mae", error_metric(view)))]
    further = [metric for metric in _FURTHER if metric not in metrics]
    units = w.say("Each figure has its likely range (about 95%) underneath.")
    further_units = w.say("Shares are out of 100, with their likely range.")
    if view.columns:
        metrics.append("scaled_error")
        units += " " + w.say("Larger amounts have larger errors; the last column allows for that.")
    if view.settings.tolerance:
        further.append("within_tolerance")
        further_units += " " + w.say("Close enough: within {tolerance}.", tolerance=tolerance(view))
    layout = Layout(
        (BIAS_GAP, ERROR_GAP),
        metrics,
        units,
        in_brief,
        w.say("no clear gap in bias or in errors"),
        w.say("no large gap in bias or in errors"),
        further,
        further_units,
        tuple(OVERALL),
    )
    return group_pages(view, layout)


def estimates_part(view: View) -> Part:
    w, groups = view.words, [{}, *view.shown(view.single_groups, MOST_APPENDIX_ROWS)]
    table = performance_table(view, groups, ["mean_prediction"])
    heading = w.say("The estimates, by group")
    return Part(appendix=[Section("estimates", w.say("Appendix"), heading, [table])])
