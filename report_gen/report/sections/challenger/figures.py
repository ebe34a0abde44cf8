"""The challenger's figures, and the current model's on the same cases."""

from report_gen.declarations import METRICS
from report_gen.declarations.kinds import gap_in_rate
from report_gen.report.view import View
from report_gen.results import Estimate, Figure, Group
from report_gen.results.questions.challenger import SHARED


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


def direction(view: View, metric: str) -> int:
    """1 or −1 where the overall change is beyond chance, and large enough to matter."""
    change, old, sizes = difference(view, metric), current(view, metric), view.settings.sizes
    if change is None or change.low is None or change.high is None or not isinstance(old, Estimate):
        return 0
    is_rate = METRICS[metric].unit == "share"
    matters = gap_in_rate(sizes, old.value, old.value) if is_rate else sizes.rate * abs(old.value)
    return ((change.low > 0) - (change.high < 0)) * (abs(change.value) >= matters)
