"""An earlier period or a sample, reduced to sums, figures and findings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from msgspec.structs import replace

from report_gen.analyses.disclosure.folding import folded
from report_gen.analyses.disclosure.publishing import publishable
from report_gen.cases import Scored
from report_gen.checks import judge
from report_gen.pipeline.history.carrying import Relabelling, carried, shown_sums
from report_gen.pipeline.history.watches import watched
from report_gen.results import FEWEST_SHOWN, Audit, Figure, FigureIndex, Finding, Ledger
from report_gen.results.figures import BINS, group_key
from report_gen.results.history import Followed
from report_gen.results.history_sums import Curve, PeriodSums
from report_gen.results.period import Unit
from report_gen.settings import Sizes


@dataclass(frozen=True)
class Snapshot:
    source: Literal["table", "run"]
    sums: PeriodSums
    figures: list[Figure]
    """Of the `performance` analysis."""
    findings: list[Finding]
    complete: bool = True
    followed: Sequence[Followed] = field(default=())


def of_rows(cases: Scored, population: Scored, sizes: Sizes, complete: bool = True) -> Snapshot:
    safe = folded(cases)
    now = watched(
        safe.rows, safe.rows if population is cases else folded(population).rows, population
    )
    measured = publishable(now.watch.measure(safe.rows, sizes), safe)
    findings = judge(measured.comparisons, sizes)
    kept = carried(measured.figures, findings)
    return Snapshot(
        "table",
        shown_sums(now.sums, kept),
        [f for f in measured.figures if f.analysis == "performance" and group_key(f.group) in kept],
        [
            finding
            for finding in findings
            if finding.status in ("flagged", "clear") or not finding.group
        ],
        complete,
    )


def of_run(run: Audit, ledger: Ledger, inputs: Sequence[str]) -> Snapshot | None:
    """Under the labels of `ledger`. None for a run that stored no sums."""
    if (stored := run.history.sums if run.history else run.sums) is None:
        return None
    relabelled = Relabelling(run.data, ledger)
    sums = relabelled.of_sums(stored, inputs)
    analysis = "performance" if run.data.has_outcomes else "selection"
    figures = (f for f in run.estimates if f.analysis == analysis and not f.at)
    return Snapshot(
        "run",
        replace(sums, curve=_coarse_curve(run)) if run.format == 1 else sums,
        [replace(figure, analysis="performance") for figure in relabelled.of(figures)],
        relabelled.of(run.findings),
        run.data.missing_days is None,
        relabelled.of(run.history.followed if run.history else ()),
    )


def by_period(rows: Scored | None, unit: Unit) -> Iterator[tuple[str, Scored]]:
    periods = rows.periods(unit) if rows is not None else None
    if rows is not None and periods is not None:
        for code in np.unique(periods.codes).tolist():
            yield periods.labels[code], rows.take(periods.codes == code)


def is_fuller(cases: Scored, run: Audit) -> bool:
    """Whether a table's rows of a period replace the stored run of it.

    Nearly the same rows do not: the difference between the two would give the others away. For
    that reason it takes more of them where the run counted tiny groups with other groups.
    """
    if run.history is None or run.data.has_outcomes != (cases.outcome is not None):
        return cases.outcome is not None or run.history is None
    stored = run.history.sums.cases
    more = int(cases.count.sum()) - stored
    if run.folds:
        return more >= max(FEWEST_SHOWN, stored / 10)
    return more == 0 or more >= FEWEST_SHOWN


def _coarse_curve(run: Audit) -> Curve | None:
    """Format 1 stored no curve, but has the ten bins of its calibration analysis."""
    index, points = FigureIndex(run.estimates), []
    for number in range(1, BINS + 1):
        score, rate = (
            index.estimate(metric, {}, "calibration", {"bin": number})
            for metric in ("mean_score", "base_rate")
        )
        if score and rate:
            points.append((run.scoring.sign * score.value, rate.value, rate.n))
    return Curve(*zip(*sorted(points), strict=True)) if points else None
