"""One table's cases beside everyone who was scored, outcome or not, period by period."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

import msgspec
import numpy as np

from report_gen.cases import Column, Decided, Loaded, Rows, Scored
from report_gen.results import Ledger, Scoring
from report_gen.results.ledger import BLANK
from report_gen.results.period import Period
from report_gen.scoring import decisions, to_scored
from report_gen.stats.arrays import Ints, code_type, sum_by

_FEWEST_ON_A_SIDE = 10
_FAR_FEWER = 0.1
"""Overrides give a few of the declined an outcome, but not nearly as many as the others."""


@dataclass(frozen=True)
class ScoredParts:
    ledger: Ledger
    cases: Scored
    population: Scored
    earlier: Scored | None
    earlier_population: Scored | None
    later: Scored | None = None


def scored_parts(loaded: Loaded, scoring: Scoring) -> ScoredParts:
    everyone, rows, before = loaded.everyone, loaded.rows, loaded.earlier
    if everyone and scoring.top:
        everyone = replace(everyone, prediction=decisions(everyone, scoring))
        rows, before = _decided_as(everyone, rows), before and _decided_as(everyone, before)
    cases, earlier = to_scored(rows, scoring), to_scored(before, scoring) if before else None
    if everyone is None:
        return ScoredParts(loaded.ledger, cases, cases, earlier, earlier)
    when = _when(everyone, loaded.ledger)

    def part(side: int, known: Scored | None) -> Scored | None:
        among = when == side
        if np.count_nonzero(among) == len(known or ()):
            return known
        return to_scored(everyone.take(among), scoring) if among.any() else None

    population = part(0, cases) or cases
    ledger = msgspec.structs.replace(loaded.ledger, outcomes_only_for=_only_side(population))
    return ScoredParts(ledger, cases, population, earlier, part(-1, earlier), part(1, None))


def audited_population(loaded: Loaded) -> Rows:
    """Only its scores, counts, weights and months."""
    if (rows := loaded.everyone) is None:
        return loaded.rows
    bare = Rows(
        outcome=None, count=rows.count, weight=rows.weight, score=rows.score, month=rows.month
    )
    return bare.take(_when(rows, loaded.ledger) == 0)


def _when(rows: Rows, ledger: Ledger) -> Ints:
    """-1 for a row before the audited period, 0 for one in it, and 1 for one after."""
    periods = ledger.period and rows.periods(Period.parse(ledger.period).unit)
    if not (periods and ledger.period):
        return np.zeros(len(rows), np.int8)
    sides = [(label > ledger.period) - (label < ledger.period) for label in periods.labels]
    return np.array(sides, np.int8)[periods.codes]


def _decided_as(everyone: Rows, rows: Rows) -> Rows:
    assert everyone.position is not None and everyone.prediction is not None
    assert rows.position is not None
    return replace(
        rows, prediction=everyone.prediction[np.searchsorted(everyone.position, rows.position)]
    )


def _only_side(population: Scored) -> Literal["yes", "no"] | None:
    """The decision whose cases have outcomes, where those of the other hardly ever do."""
    if not isinstance(population, Decided) or population.has_outcome is None:
        return None
    side = population.decision.view(np.int8)
    cases = sum_by(side, population.count, 2)
    if cases.min() < _FEWEST_ON_A_SIDE:
        return None
    no, yes = sum_by(side, population.count * population.has_outcome, 2) / cases
    return "yes" if no < _FAR_FEWER * yes else "no" if yes < _FAR_FEWER * no else None


def in_grade_order(tables: Mapping[str, Scored | None]) -> dict[str, Scored | None]:
    """All with the same grades, by their mean score in the first table that has each."""
    means: dict[str, float] = {}
    distinct = {id(rows): rows for rows in tables.values() if rows}
    for rows in distinct.values():
        if rows.grade:
            size = len(rows.grade.labels)
            score = (
                rows.decision if rows.score is None and isinstance(rows, Decided) else rows.score
            )
            assert score is not None
            mass, total = (sum_by(rows.grade.codes, rows.mass * x, size) for x in (1, score))
            used = np.flatnonzero(mass)
            means = {rows.grade.labels[code]: total[code] / mass[code] for code in used} | means
    labels = tuple(sorted(means, key=lambda label: (label == BLANK, means[label], label)))

    def ordered(rows: Scored) -> Scored:
        if rows.grade is None:
            return rows
        places = [labels.index(label) if label in means else 0 for label in rows.grade.labels]
        codes = np.array(places, code_type(len(labels)))[rows.grade.codes]
        return replace(rows, grade=Column(rows.grade.name, codes, labels))

    done = {key: ordered(rows) for key, rows in distinct.items()}
    return {name: done.get(id(rows)) for name, rows in tables.items()}
