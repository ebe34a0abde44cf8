"""Methods that have changed since a run was stored, so that `verify` can tell them from edits.

A value that a line below covers is still computed again. Only if it then differs is it listed
as not compared, in place of failing. Keep each line as narrow as its change.
"""

from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any, NamedTuple

from report_gen.analyses.core.cluster_sample import MOST_UNSAMPLED
from report_gen.declarations.kinds import RAREST
from report_gen.inputs.clean.accounting import NO_OUTCOME
from report_gen.pipeline.commands.differences import Difference
from report_gen.results import FEWEST_SHOWN, Audit, FigureIndex, Group, Unavailable
from report_gen.results.disclosure import WITHHELD
from report_gen.results.figures import GroupKey, group_key
from report_gen.results.findings import check_key
from report_gen.results.ledger import RARE
from report_gen.results.sorting_causes import BLIND_SLOPE
from report_gen.settings.protected import sounds_protected

_FEWEST_FOR_A_CUT_OFF = 10
_SMALL = 100  # cases, of which only a part sets a bar


class Runs:
    """The stored audit and the one computed again, with the places that a change can touch."""

    def __init__(self, then: Audit, now: Audit) -> None:
        self.then, self.now = then, now

    def anywhere(self, difference: Difference) -> bool:
        return True

    def in_folded_group(self, difference: Difference) -> bool:
        parts = difference.group.items()
        return any((f.column, g) in parts for f in self.now.folds for g in (f.label, f.into))

    def in_folded_column(self, difference: Difference) -> bool:
        return any(fold.column in difference.columns for fold in self.now.folds)

    def in_group_folded_earlier(self, difference: Difference) -> bool:
        """In an earlier month, where it now has a tiny group's cases besides its own."""
        place = "cases", difference.group, "history", difference.at
        then, now = (index.estimate(*place) for index in self._indexes)
        return bool(difference.group and then and now and now.value > then.value)

    def in_combination(self, difference: Difference) -> bool:
        """One that is now withheld, or any of an audit with a tiny group or combination."""
        if group_key(difference.group) in self._withheld:
            return True
        return len(difference.group) > 1 and self._has_tiny_group

    def in_column_with_few_positives(self, difference: Difference) -> bool:
        return any(group.keys() <= difference.columns for group in self._few_positives)

    def in_bars_of_small_groups(self, difference: Difference) -> bool:
        small = (group for group, size in self._sizes if size < _SMALL)
        own = difference.at.get("bar") == "per_group"
        return own and any(group.keys() <= difference.columns for group in small)

    def with_folds(self, difference: Difference) -> bool:
        return bool(self.now.folds)

    def with_labels_of_other_months(self, difference: Difference) -> bool:
        """The run listed labels that only other months had, and no other label differs."""
        audited = {part for group, _ in self._sizes for part in group.items()}
        return all(
            now.labels
            == tuple(
                label
                for label in then.labels
                if label in now.labels or (then.column, label) in audited
            )
            for then, now in zip(self.then.data.groups, self.now.data.groups, strict=False)
        )

    def with_sampled_clusters(self, difference: Difference) -> bool:
        is_large = any(size > MOST_UNSAMPLED for _, size in self._sizes)
        return is_large and self.now.clusters is not None

    def with_tiny_bin(self, difference: Difference) -> bool:
        bins = (
            f for f in self.then.estimates if (f.analysis, f.metric) == ("calibration", "cases")
        )
        return any((figure.value or 0) < FEWEST_SHOWN for figure in bins)

    def with_outcomes_on_one_side(self, difference: Difference) -> bool:
        return bool(self.now.data.outcomes_only_for)

    def with_selection_rule(self, difference: Difference) -> bool:
        """And with cases that had a decision but no outcome, which were then left out."""
        ruled = any(rule.metric == "selection_rate" for rule in self.then.settings.require)
        return ruled and any(entry.reason in NO_OUTCOME for entry in self.then.data.left_out)

    def with_several_terms(self, difference: Difference) -> bool:
        """Or with a curve, or a term that all but flattens its group's scores."""
        return any(
            len(fit.terms) > 1
            or fit.knots
            or any(1 + term.slope < BLIND_SLOPE for term in fit.terms)
            for fit in (self.then.correction, self.now.correction)
            if fit
        )

    def with_suspected_action(self, difference: Difference) -> bool:
        return any(remedy.reason == "action" for remedy in self.then.remedies)

    def with_remedy_for_rare_values(self, difference: Difference) -> bool:
        return self._has_remedy_for_rare_values

    def with_rate_near_zero(self, difference: Difference) -> bool:
        return self._has_rate_near_zero

    @cached_property
    def _has_remedy_for_rare_values(self) -> bool:
        groups = [f.group for f in self.then.estimates if f.metric == "threshold" and f.value]
        groups += [g for r in self.then.remedies if r.key == "own-model" for g in r.groups]
        return any(RARE in group.values() for group in groups)

    @cached_property
    def _has_rate_near_zero(self) -> bool:
        """A finding has the least size that matters, and had a smaller one."""
        least = self.now.settings.sizes.relative * RAREST
        floored = {check_key(f) for f in self.now.findings if f.size_that_matters == least}
        smaller = (f for f in self.then.findings if f.gap and (f.size_that_matters or 0) < least)
        return not floored.isdisjoint(map(check_key, smaller))

    @cached_property
    def _withheld(self) -> set[GroupKey]:
        hidden = (figure for figure in self.now.estimates if isinstance(figure, Unavailable))
        return {group_key(figure.group) for figure in hidden if figure.reason == WITHHELD}

    @cached_property
    def _indexes(self) -> tuple[FigureIndex, FigureIndex]:
        return FigureIndex(self.then.estimates), FigureIndex(self.now.estimates)

    @cached_property
    def _sizes(self) -> list[tuple[Group, float]]:
        cases = (
            f for f in self.then.estimates if (f.analysis, f.metric) == ("performance", "cases")
        )
        return [(figure.group, figure.value or 0) for figure in cases]

    @cached_property
    def _has_tiny_group(self) -> bool:
        return any(0 < size < FEWEST_SHOWN for _, size in self._sizes)

    @cached_property
    def _few_positives(self) -> list[Group]:
        figures, _ = self._indexes
        recalls = ((group, figures.estimate("recall", group)) for group, _ in self._sizes)
        return [g for g, found in recalls if not found or found.n < _FEWEST_FOR_A_CUT_OFF]


class MethodChange(NamedTuple):
    last_format: int
    """Runs of this format, or an older one, were made the old way."""
    what: str
    """What the user is told was not compared."""
    keys: str
    """Patterns of `Difference.key`, separated by spaces."""
    where: Callable[[Runs, Difference], bool] = Runs.anywhere

    def covers(self, runs: Runs, difference: Difference) -> bool:
        return (
            runs.then.format <= self.last_format
            and any(fnmatchcase(difference.key, pattern) for pattern in self.keys.split())
            and self.where(runs, difference)
        )


_JUDGING, _FOLDING = "how findings are judged", "groups that are counted with a tiny one"
_JUDGED = "status reason size_that_matters cases_harmed could_hide cases_to_settle"
_ACROSS_GROUPS = "estimates.ranking.* estimates.thresholds.* findings.ranking-gap.*"
_LABELS = "data.groups.labels data.groups.keys"
_PAIRED = "*_difference.low *_difference.high model.removals.effect model.specialists.verdict"
_SET_AT_A_SCORE = "estimates.thresholds.* estimates.abstention.* findings.coverage-gap.*"
_BY_DESIGN = "*.low *.high *.p estimates.thresholds.*"
_UNMEASURABLE = "*.absent *.gap *.reason cutoffs* abstention* search* challenger* approval.*"
_CONCLUDED = "causes* remedies* mistakes* verdict"
_FAULTS = "correction* findings.calibration-gap.* findings.same-score-gap.* findings.bias-gap.*"
_STATUS = " ".join(f"findings.*.{field}" for field in _JUDGED.split())

CHANGES = [
    MethodChange(1, _JUDGING, _STATUS),
    MethodChange(1, _JUDGING, "challenger.*.standing model.repeats*"),
    MethodChange(1, "the calibration checks", "findings.calibration-gap.*"),
    MethodChange(
        1, "which weak spots are confirmed", "search.spots* search.candidates findings.weak-spot.*"
    ),
    MethodChange(1, "bins of under 5 cases", "estimates.calibration.*", Runs.with_tiny_bin),
    MethodChange(1, "the history", "history* findings.performance-drop.* findings.score-drift.*"),
    MethodChange(1, "the history", "estimates.history.*.absent"),
    MethodChange(1, "ranges of differences in AUC", _PAIRED),
    MethodChange(1, "the curve of earnings", "cutoffs.earnings"),
    MethodChange(1, "own cut-offs", "estimates.thresholds.*", Runs.in_column_with_few_positives),
    MethodChange(1, _FOLDING, "*", Runs.in_folded_group),
    MethodChange(1, _FOLDING, "estimates.history.*", Runs.in_group_folded_earlier),
    MethodChange(1, _FOLDING, _ACROSS_GROUPS, Runs.in_folded_column),
    MethodChange(1, "withheld combinations", "*.absent *.gap *.reason", Runs.in_combination),
    MethodChange(1, "labels of other months", _LABELS, Runs.with_labels_of_other_months),
    MethodChange(1, "own bars", "estimates.abstention.*", Runs.in_bars_of_small_groups),
    MethodChange(1, "scores of a tiny group", _SET_AT_A_SCORE, Runs.with_folds),
    MethodChange(1, "what needs all outcomes", _UNMEASURABLE, Runs.with_outcomes_on_one_side),
    MethodChange(1, "design effects of clusters", _BY_DESIGN, Runs.with_sampled_clusters),
    MethodChange(1, "rules on selection", "approval.*", Runs.with_selection_rule),
    MethodChange(
        2, "how faults are told apart", f"{_FAULTS} {_CONCLUDED}", Runs.with_several_terms
    ),
    MethodChange(2, "the effect of acting on a yes", "remedies*", Runs.with_suspected_action),
    MethodChange(
        2,
        "cut-offs for rare values",
        "estimates.thresholds.* remedies*",
        Runs.with_remedy_for_rare_values,
    ),
    MethodChange(2, "gaps to a rate near 0", f"{_STATUS} {_CONCLUDED}", Runs.with_rate_near_zero),
]


def settings_as_then(audit: Audit) -> dict[str, Any]:
    """Options that ask for what was the default when the run was made, and is no longer.

    These come before a line in `CHANGES`, as they keep every figure comparable.
    """
    if audit.format > 1:
        return {}
    settings, scoring, columns = audit.settings, audit.scoring, audit.data.groups
    then = {
        "bands": tuple(column.column for column in columns if column.edges),
        "no_bands": tuple(column.column for column in columns if not column.edges),
        "not_protected": tuple(filter(sounds_protected, (*settings.groups, *settings.search))),
        "unknown": tuple(f"{settings.outcome}={value}" for value in settings.unknown),
        "rank_only": bool(settings.score) and scoring.kind == "score",
    }
    if settings.model and settings.threshold is None:
        # A model's scores were cut here, whatever its own `predict` said.
        return then | {"threshold": {"probability": 0.5, "score": 0.0}.get(scoring.kind)}
    return then
