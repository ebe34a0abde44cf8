"""Sources in, `Audit` out. Nothing is written."""

import datetime
import os
from collections.abc import Sequence
from pathlib import PurePath

from report_gen.analyses.calibration import calibration
from report_gen.analyses.groups import by_group
from report_gen.checks import judge
from report_gen.pipeline.approval import (
    approve,
    keep_confirmed,
    measure_extras,
    with_columns_matched,
)
from report_gen.pipeline.cutoffs_and_bars import measure_decisions
from report_gen.pipeline.history.months import follow_findings, measure_months
from report_gen.pipeline.history.stored_months import known_groups
from report_gen.pipeline.preflight import check_settings
from report_gen.pipeline.restyle import read_logo
from report_gen.pipeline.scored import load_scored
from report_gen.pipeline.sources import Progress, Sources, no_progress
from report_gen.results import Audit, Figure, GroupIdentity
from report_gen.settings import Settings, today
from report_gen.settings.rule_checks import check_rules
from report_gen.stats.arrays import compact
from report_gen.version import __version__


def audit_name(sources: Sources, settings: Settings) -> str:
    if name := (settings.name or "").strip() or settings.table:
        return name
    if isinstance(sources.data, str | os.PathLike) and "://" not in str(sources.data):
        return PurePath(PurePath(sources.data).name.removesuffix(".gz")).stem or "model"
    return "model"


def run_audit(
    sources: Sources,
    settings: Settings,
    *,
    earlier: Sequence[Audit] = (),
    known: Sequence[GroupIdentity] = (),
    day: datetime.date | None = None,
    progress: Progress = no_progress,
) -> Audit:
    """`known` are labels and bands to use in place of those of the `earlier` runs."""
    check_settings(sources, settings)
    settings = with_columns_matched(settings)
    check_rules(settings)
    logo, day = read_logo(settings), day or today()

    known = known or known_groups(earlier, settings, day)
    scored = load_scored(sources, settings, known, progress, day)
    cases = scored.cases
    months = measure_months(scored, earlier, settings)
    measured, pairs_skipped = by_group(cases)
    measured += calibration(cases)
    decisions, cutoffs, abstention = measure_decisions(scored, settings)
    measured += decisions
    extras = measure_extras(scored, settings)
    measured += extras.measured

    # All tests are judged at once, so that false alarms are controlled over the whole report.
    findings = judge(measured.comparisons + (months.comparisons if months else []), settings.sizes)
    findings, search = keep_confirmed(findings, extras.search, settings)

    figures, history = measured.figures, None
    if months:
        history, by_month = follow_findings(months, findings, figures, settings)
        figures += by_month
    refits: list[Figure] = []
    model = None
    if scored.modelled:
        from report_gen.pipeline.model.refitting import refit  # imports scikit-learn

        refits, model = refit(scored.modelled, cases, settings, progress, findings)
    cluster = cases.cluster
    return Audit(
        version=__version__,
        name=audit_name(sources, settings),
        date=day,
        settings=settings.for_record(),
        data=scored.ledger,
        scoring=cases.scoring,
        clusters=len(compact(cluster.codes, len(cluster.values))[0]) if cluster else None,
        pairs_skipped=pairs_skipped,
        model=model,
        cutoffs=cutoffs,
        abstention=abstention,
        challenger=extras.challenger,
        search=search,
        history=history,
        approval=approve(figures, findings, scored.ledger, settings, day),
        logo=logo,
        findings=findings,
        estimates=figures + refits,
    )
