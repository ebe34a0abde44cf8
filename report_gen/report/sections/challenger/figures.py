"""The challenger's figures, and the current model's on the same cases."""

from report_gen.report.view import View
from report_gen.results import Estimate, Figure, Group
from report_gen.results.challenger import SHARED


def current(view: View, metric: str, group: Group | None = None) -> Figure | None:
    if metric == "net_value":
        return second(view, "net_value_today", group)
    places = [("challenger", SHARED), ("performance", {}), ("selection", {})]
    if metric == "selection_rate" and view.audit.data.outcomes_only_for:
        del places[1]
    found = (view.figures.row(group, *place).get(metric) for place in places)
    return next((figure for figure in found if figure is not None), None)


def second(view: View, metric: str, group: Group | None = None) -> Figure | None:
    return view.figures.row(group, "challenger").get(metric)


def difference(view: View, metric: str, group: Group | None = None) -> Estimate | None:
    return view.figures.estimate(f"{metric}_difference", group, "challenger")


def compared_cases(view: View, group: Group) -> int:
    size = current(view, "cases", group)
    return size.n if isinstance(size, Estimate) else 0


def direction(change: Estimate | None) -> int:
    """1 or −1 where the range is on one side of zero."""
    if change is None or change.low is None or change.high is None:
        return 0
    return (change.low > 0) - (change.high < 0)
