"""Methods that have changed since a run was stored, so that `verify` can tell them from edits.

A value that a line below covers is still computed again. Only if it then differs is it listed
as not compared, in place of failing. Keep each line as narrow as its change.
"""

from collections.abc import Callable
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from report_gen.pipeline.commands.differences import Difference
from report_gen.results import FEWEST_SHOWN, Audit, Estimate, Group

_FEWEST_FOR_A_CUT_OFF = 10


class MethodChange(NamedTuple):
    last_format: int
    """Runs of this format, or an older one, were made the old way."""
    what: str
    """What the user is told was not compared."""
    keys: str
    """Patterns of `Difference.key`, separated by spaces."""
    where: Callable[[Audit, Group], bool] = lambda audit, group: True
    """Given the stored audit, and the group that the value belongs to."""

    def covers(self, audit: Audit, difference: Difference) -> bool:
        return (
            audit.format <= self.last_format
            and any(fnmatchcase(difference.key, pattern) for pattern in self.keys.split())
            and self.where(audit, difference.group)
        )


def _counts(audit: Audit, metric: str) -> list[Estimate]:
    figures = (f for f in audit.estimates if f.metric == metric and f.analysis == "performance")
    return [figure for figure in figures if isinstance(figure, Estimate)]


def _has_tiny_group(audit: Audit, group: Group) -> bool:
    return any(0 < figure.value < FEWEST_SHOWN for figure in _counts(audit, "cases"))


def _in_combination(audit: Audit, group: Group) -> bool:
    return len(group) > 1 and _has_tiny_group(audit, group)


def _absorbs(audit: Audit, group: Group) -> bool:
    """Whether the group is, or lies in, the smallest of a column that has one under 5 cases."""
    cases = _counts(audit, "cases")
    for column, label in group.items():
        sizes = {f.group[column]: f.value for f in cases if list(f.group) == [column] and f.value}
        smallest = min((size for size in sizes.values() if size >= FEWEST_SHOWN), default=0)
        if min(sizes.values(), default=smallest) < smallest >= sizes.get(label, 0):
            return True
    return False


def _few_positives(audit: Audit, group: Group) -> bool:
    """Whether the group has too few positives for a cut-off or, for a total, any group has."""
    both = zip(_counts(audit, "true_positives"), _counts(audit, "false_negatives"), strict=True)
    few = [a.group for a, b in both if a.value + b.value < _FEWEST_FOR_A_CUT_OFF]
    return group in few if group else any(len(other) == 1 for other in few)


_JUDGED = "status reason size_that_matters cases_harmed could_hide cases_to_settle"

CHANGES = [
    MethodChange(
        1, "how findings are judged", " ".join(f"findings.*.{f}" for f in _JUDGED.split())
    ),
    MethodChange(1, "how findings are judged", "challenger.*.standing model.repeats*"),
    MethodChange(1, "the calibration checks", "findings.calibration-gap.*"),
    MethodChange(1, "the history", "history* findings.performance-drop.* findings.score-drift.*"),
    MethodChange(1, "the history", "estimates.history.*.absent"),
    MethodChange(1, "cut-offs of small groups", "estimates.thresholds.*", _few_positives),
    MethodChange(1, "groups that absorb one of under 5 cases", "*", _absorbs),
    MethodChange(1, "combinations that are withheld", "*.absent findings.*.gap", _in_combination),
]


def settings_as_then(audit: Audit) -> dict[str, Any]:
    """Options that ask for what was the default when the run was made, and is no longer."""
    settings, scoring = audit.settings, audit.scoring
    then: dict[str, Any] = {}
    if audit.format == 1 and settings.model and settings.threshold is None:
        # A model's scores were cut here, whatever its own `predict` said.
        then["threshold"] = {"probability": 0.5, "score": 0.0}.get(scoring.kind)
    return then
