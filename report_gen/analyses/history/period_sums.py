"""Reduces the cases of one period to the sums that are stored."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from msgspec import structs

from report_gen.analyses.core.grouping import whole_and_columns
from report_gen.analyses.core.tallies import Tallies
from report_gen.analyses.history.estimates import curve_of
from report_gen.analyses.history.formulas import Formula, Watch
from report_gen.analyses.history.input_drift import Inputs, input_sums
from report_gen.analyses.history.score_drift import binned, bins_design, deciles
from report_gen.analyses.history.stack import Stack
from report_gen.analyses.tasks.binary.tallies import BinaryTallies
from report_gen.cases import Scored
from report_gen.results import FEWEST_SHOWN
from report_gen.results.figures import group_key
from report_gen.results.history_sums import Curve, GroupSums, PeriodSums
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

    @cached_property
    def formulas(self) -> dict[str, Formula]:
        return self.watch.usable(self.cases.scoring.kind)

    @cached_property
    def columns(self) -> list[Tallies[Any]]:
        return [self.watch.tallies(self.cases, each) for each in whole_and_columns(self.cases)]

    @cached_property
    def tallies(self) -> list[Tallies[Any]]:
        """The same without parents, as a group is compared with itself and needs no others."""
        alone = [copy(tallies) for tallies in self.columns]
        for tallies in alone:
            tallies.grouping = replace(tallies.grouping, parents=())
        return alone

    @cached_property
    def scored(self) -> list[Tallies[Any]]:
        """The same for the population."""
        if self.population is self.cases:
            return self.tallies
        groupings = whole_and_columns(self.population)
        return [Tallies(self.population, replace(each, parents=())) for each in groupings]

    def stack(self, periods: Sequence[PeriodSums], tallies: Tallies[Any]) -> Stack:
        return Stack.of(periods, tallies.grouping.groups, self.cases.cluster is not None)

    @cached_property
    def sums(self) -> PeriodSums:
        edges = deciles(self.population)
        groups = {
            group_key(sums.group): sums
            for tallies in self.tallies
            for sums in group_sums(tallies, self.formulas)
        }
        for tallies in self.scored if edges else ():
            bins, design = binned(tallies, [edges])[0], bins_design(tallies, edges).tolist()
            counts = (bins.round().astype(int) if self.cases.weight is None else bins).tolist()
            for i in np.flatnonzero(tallies.size >= FEWEST_SHOWN).tolist():
                group = tallies.grouping.groups[i]
                sums = groups.get(group_key(group)) or GroupSums(group, 0)
                groups[group_key(group)] = structs.replace(
                    sums, bins=tuple(counts[i]), bins_design=design[i]
                )
        return PeriodSums(
            tuple(groups.values()),
            edges,
            _cluster_size(self.cases),
            input_sums(self.population, self.inputs),
            self._curve(),
        )

    def _curve(self) -> Curve | None:
        whole = self.tallies[0]
        if not isinstance(whole, BinaryTallies):
            return None
        return curve_of(whole.cases, float(whole.mean("base_rate").design_effect[0]))


def group_sums(tallies: Tallies[Any], formulas: dict[str, Formula]) -> list[GroupSums]:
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


def _cluster_size(rows: Scored) -> float:
    if rows.cluster is not None:
        squares = (sum_by(rows.cluster.codes, rows.mass, 0) ** 2).sum()
    elif rows.weight is not None:
        squares = rows.mass @ rows.weight
    else:
        return 1.0
    return float(squares * rows.count.sum() / float(rows.mass.sum()) ** 2)
