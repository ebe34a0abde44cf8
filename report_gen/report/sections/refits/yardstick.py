"""The words for the metric by which two models are compared, for each kind of outcome."""

from collections.abc import Mapping
from typing import NamedTuple

from report_gen.report.blocks import Cell
from report_gen.report.tables import figure_cell
from report_gen.report.view import View
from report_gen.results import Estimate, Figure


class Yardstick(NamedTuple):
    metric: str
    better: str
    """Follows its subject: "ranks better"."""
    worse: str
    note: str
    """What a table's figures are."""
    test: str
    """The name of the paired test."""

    @property
    def difference(self) -> str:
        return f"{self.metric}_difference"


def yardstick(view: View) -> Yardstick:
    w = view.words
    if view.audit.scoring.task == "regression":
        return Yardstick(
            "mae",
            w.say("comes closer"),
            w.say("is further off"),
            w.say("The average error (MAE), with its likely range. Lower is better."),
            w.say("a paired t test of the errors"),
        )
    if view.audit.scoring.task == "multiclass":
        return Yardstick(
            "accuracy",
            w.say("is right more often"),
            w.say("is right less often"),
            w.say("Right answers out of 100 (accuracy), with their likely range."),
            w.say("McNemar’s paired test"),
        )
    return Yardstick(
        "auc",
        w.say("ranks better"),
        w.say("ranks worse"),
        w.say("Pairs in the right order out of 100 (AUC), with their likely range."),
        w.say("DeLong’s paired test"),
    )


def achieves(view: View, metric: str, figure: str) -> str:
    """What a model does, to follow its subject. `figure` may be a span: "from 71 to 75"."""
    w = view.words
    return {
        "auc": w.say("puts {figure} pairs in 100 in order", figure=figure),
        "recall": w.say("finds {figure} in 100 {positives}", figure=figure),
        "mae": w.say("is off by {figure} on average", figure=figure),
        "accuracy": w.say("is right {figure} times in 100", figure=figure),
    }[metric]


def compared_cells(view: View, first: Figure | None, second: Mapping[str, Figure]) -> list[Cell]:
    """The metric under two models, and the change."""
    measure = yardstick(view)
    cells = [level_cell(view, each) for each in (first, second.get(measure.metric))]
    return [*cells, change_cell(view, second.get(measure.difference))]


def level_cell(view: View, figure: Figure | None) -> Cell:
    """Amounts are too long to have their range beside them."""
    return figure_cell(view, figure, inline=view.audit.scoring.task != "regression")


def change_cell(view: View, change: Figure | None, *, flagged: bool = False) -> Cell:
    if not isinstance(change, Estimate):
        return level_cell(view, change)
    value, low, high = signed(view, change)
    span = view.words.say("{low} to {high}", low=low, high=high)
    under, after = (span, "") if change.metric == "mae_difference" else ("", span)
    return Cell(value, under, after, style="flagged" if flagged else "strong")


def signed(view: View, change: Estimate) -> list[str]:
    """A change and the ends of its range. One in a share is often under a point."""
    figures = change.value, change.low or 0, change.high or 0
    if change.metric == "mae_difference":
        return ["+" * (figure > 0) + view.value("mae", figure) for figure in figures]
    return [view.words.number(100 * figure, 1, signed=True) for figure in figures]
