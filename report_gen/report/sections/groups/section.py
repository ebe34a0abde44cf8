"""A yes/no model's groups, and the patterns in their figures that could mislead."""

from report_gen.report.blocks import Heading, Part, Section
from report_gen.report.charts.canvas import Chart
from report_gen.report.charts.dots import dot_chart
from report_gen.report.sections.calibration.section import errors_that_cancel
from report_gen.report.sections.causes.sentences import in_brief
from report_gen.report.sections.groups import explanations
from report_gen.report.sections.groups.pages import Layout, chart_caption, group_pages, shown_of
from report_gen.report.tables import (
    describe_spread,
    performance_panel,
)
from report_gen.report.view import View

CODES = ("recall-gap", "false-positive-gap", "ranking-gap")
_COUNTS = ("true_positives", "false_positives", "false_negatives", "true_negatives")
_OF_RANKING = "ks", "gini"
"""They say much what the AUC does, so only a report for a validator has them for each group."""
_TABLE = ("base_rate", "selection_rate", "accuracy", "recall", "false_positive_rate", "auc")


def groups_part(view: View) -> Part:
    w, for_validator = view.words, view.audit.validation is not None
    layout = Layout(
        CODES,
        _metrics(view),
        _units(view),
        in_brief,
        w.say("no clear gap in errors or in ranking"),
        w.say("no large gap in errors or in ranking"),
        (*_COUNTS, "precision", *_OF_RANKING * for_validator, "brier"),
        w.say("The first four columns count {cases}; the fifth, precision, is out of 100."),
        () if for_validator else _OF_RANKING,
    )
    part = group_pages(view, layout)
    part.sections[:0] = _misleading(view)
    return part


def column_chart(view: View, column: str) -> Chart:
    shown = shown_of(view, column)
    metrics = ["recall", "false_positive_rate", *["auc"] * (view.audit.scoring.kind != "decision")]
    return dot_chart(
        [view.row_label(group, named=True) for group in shown],
        [performance_panel(view, shown, metric) for metric in metrics],
        " ".join(describe_spread(view, shown, metric) for metric in metrics),
        chart_caption(view, shown, CODES),
    )


def _metrics(view: View) -> tuple[str, ...]:
    """Where only one side of the cut-off has outcomes, the error rates say nothing."""
    return ("base_rate", "auc") if view.audit.data.outcomes_only_for else _TABLE


def _misleading(view: View) -> list[Section]:
    """Patterns that a reader of the tables would get wrong, wherever the data shows them."""
    w = view.words
    blocks = [
        *(b for c in view.columns for b in explanations.accuracy_beside_ranking(view, c)),
        *next(
            filter(None, (explanations.ranking_between_groups(view, c) for c in view.columns)), []
        ),
        *errors_that_cancel(view),
        *explanations.accuracy_of_always_no(view),
    ]
    question, heading = (
        w.say("What could mislead?"),
        w.say("Some figures look better than they are"),
    )
    if len(blocks) == 2 and isinstance(blocks[0], Heading):
        heading, blocks = blocks[0].text, blocks[1:]
    return [Section("misleading", question, heading, blocks)] if blocks else []


def _units(view: View) -> str:
    if any(view.scale(metric) > 100 for metric in _TABLE):
        return view.words.say(
            "Figures are out of 100 unless the heading says otherwise, with their likely range "
            "(about 95%) underneath."
        )
    return view.words.say("Figures are out of 100, with their likely range (about 95%) underneath.")
