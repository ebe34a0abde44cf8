"""Reduces the cases of one period to the sums that are stored."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from msgspec import structs

from report_gen.analyses.core.grouping import whole_and_columns
from report_gen.analyses.core.tallies import Tallies
from report_gen.analyses.history.estimates import curve_of
from report_gen.analyses.history.formulas import PeriodFormula, Watch
from report_gen.analyses.history.input_drift import Inputs, input_sums
from report_gen.analyses.history.recurrence import sketch_of
from report_gen.analyses.history.score_drift import binned, bins_design, deciles
from report_gen.analyses.history.stack import Stack
from report_gen.cases import Cases, Scored
from report_gen.results import FEWEST_SHOWN
from report_gen.results.disclosure import Fold, folded_in
from report_gen.results.figures import group_key
from report_gen.results.questions.history_sums import CalibrationCurve, GroupSums, PeriodSums
from report_gen.stats.arrays import sum_by


@dataclass(frozen=True)
class Watched:
    """One period's rows, for all cases and then by each column. Combinations are not followed."""

    cases: Scored
    population: Scored
    """Every scored case, with an outcome or not. Drift is measured on these."""
    inputs: Inputs
    """The population's columns whose drift is measured."""
    watch: Watch
    folds: Sequence[Fold] = ()
    rough: bool = False
    """Takes a whole cluster as one score, which is cautious and saves a pass over the rows."""
    _reduced: dict[tuple[str, ...], list[GroupSums]] = field(default_factory=dict)

    @cached_property
    def formulas(self) -> dict[str, PeriodFormula]:
        return self.watch.usable(self.cases.scoring.kind)

    @cached_property
    def tallies(self) -> list[Tallies[Scored]]:
        """Only for the groups and their sizes: every test reads `sums`."""
        return _without_clusters(self.cases)

    @cached_property
    def scored(self) -> list[Tallies[Scored]]:
        """The same for the population."""
        return self.tallies if self.population is self.cases else _without_clusters(self.population)

    def stack(
        self, periods: Sequence[PeriodSums], tallies: Tallies[Any], correlation: float = 0.0
    ) -> Stack:
        clustered = self.cases.cluster is not None
        return Stack.of(periods, tallies.grouping.groups, clustered, correlation)

    def reduce(self, tallies: Tallies[Any]) -> None:
        """Takes the sums of one grouping. A caller that has its tallies anyway hands them in."""
        sums = group_sums(tallies, self.formulas)
        if self.population is self.cases:
            sums = self._with_bins(tallies, sums)
        self._reduced[tuple(tallies.grouping.groups[0])] = sums

    @cached_property
    def sums(self) -> PeriodSums:
        groups = []
        for grouping in whole_and_columns(self.cases):
            if (columns := tuple(grouping.groups[0])) not in self._reduced:
                self.reduce(self.watch.tallies(self.cases, grouping))
            groups += self._reduced[columns]
        if self.population is not self.cases:
            for grouping in whole_and_columns(self.population):
                groups = self._with_bins(Tallies(self.population, grouping), groups)
        if others := folded_in(self.folds):
            groups = [structs.replace(s, folded_in=others[group_key(s.group)]) for s in groups]
        inputs = input_sums(self.population, self.inputs)
        sketch = "" if self.rough else sketch_of(self.cases.cluster or self.cases.identity)
        return PeriodSums(
            tuple(groups), self._edges, self._cluster_size, inputs, self._curve(groups[0]), sketch
        )

    @cached_property
    def _edges(self) -> tuple[float, ...]:
        return deciles(self.population)

    @cached_property
    def _cluster_size(self) -> float:
        rows = self.cases
        if rows.cluster is not None:
            squares = (sum_by(rows.cluster.codes, rows.mass, 0) ** 2).sum()
        elif rows.weight is not None:
            squares = rows.mass @ rows.weight
        else:
            return 1.0
        return float(squares * rows.count.sum() / float(rows.mass.sum()) ** 2)

    def _with_bins(self, tallies: Tallies[Any], stored: list[GroupSums]) -> list[GroupSums]:
        """Adds the spread of the scores, also for a group that has scores and no outcomes."""
        if not self._edges:
            return stored
        bins, groups = binned(tallies, [self._edges])[0], tallies.grouping.groups
        counts = (bins.round().astype(int) if self.cases.weight is None else bins).tolist()
        design = (
            np.full(len(groups), self._cluster_size)
            if self.rough
            else bins_design(tallies, self._edges)
        )
        found = {group_key(sums.group): sums for sums in stored}
        for i in np.flatnonzero(tallies.size >= FEWEST_SHOWN).tolist():
            sums = found.get(key := group_key(groups[i])) or GroupSums(groups[i], 0)
            found[key] = structs.replace(sums, bins=tuple(counts[i]), bins_design=float(design[i]))
        return list(found.values())

    def _curve(self, overall: GroupSums) -> CalibrationCurve | None:
        if not isinstance(self.cases, Cases):
            return None
        errors = overall.of("calibration_gap") or overall.of("recall")
        return curve_of(self.cases, errors.get("design_effect", 1.0))


def group_sums(tallies: Tallies[Any], formulas: dict[str, PeriodFormula]) -> list[GroupSums]:
    stored = {
        metric: {name: values.tolist() for name, values in formula.sums(tallies).items()}
        for metric, formula in formulas.items()
    }
    sizes, weighted = tallies.size.round().astype(int).tolist(), tallies.cases.weight is not None
    return [
        GroupSums(
            group,
            size,
            {m: {name: values[i] for name, values in sums.items()} for m, sums in stored.items()},
            mass=float(tallies.mass[i]) if weighted else None,
        )
        if size >= FEWEST_SHOWN
        else GroupSums(group, size)
        for i, (group, size) in enumerate(zip(tallies.grouping.groups, sizes, strict=True))
    ]


def _without_clusters(rows: Scored) -> list[Tallies[Scored]]:
    """Tallies of all cases and of each column, without clusters or parents.

    A group is compared with itself over periods, so it needs no others.
    """
    plain = replace(rows, cluster=None)
    return [Tallies(plain, replace(each, parents=())) for each in whole_and_columns(rows)]
