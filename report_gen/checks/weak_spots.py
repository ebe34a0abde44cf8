"""Only a confirmed slice is reported. One that failed its second test was most likely luck."""

from collections.abc import Sequence

from msgspec.structs import replace

from report_gen.declarations.weak_spots import WEAK_SPOT
from report_gen.results import Finding
from report_gen.results.questions.weak_spots import Search


def confirmed(
    findings: Sequence[Finding], search: Search, metric: str, size: float
) -> tuple[list[Finding], Search]:
    """The findings and the search's record, without the slices that were not confirmed.

    `search.could_hide` is in `metric`, and `size` of it matters.
    """
    flagged = [f for f in findings if f.code == WEAK_SPOT and f.status == "flagged"]
    groups = [finding.group for finding in flagged]
    return (
        [
            *(f for f in findings if f.code != WEAK_SPOT),
            *(flagged or [_none_found(search, metric, size)]),
        ],
        replace(search, spots=tuple(spot for spot in search.spots if spot.group in groups)),
    )


def _none_found(search: Search, metric: str, size: float) -> Finding:
    nothing = Finding(WEAK_SPOT, {}, {}, metric, "inconclusive", search.reason)
    if search.could_hide is None:
        impossible = search.reason == "needs-score"
        return replace(nothing, status="not_applicable") if impossible else nothing
    if search.could_hide < 2 * size:
        return replace(nothing, status="clear", size_that_matters=size)
    return replace(nothing, size_that_matters=size, could_hide=search.could_hide)
