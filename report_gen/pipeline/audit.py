"""Sources in, `Audit` out. Nothing is written."""

import datetime
import os
from collections.abc import Sequence
from pathlib import PurePath

from report_gen.analyses.by_group import by_group
from report_gen.analyses.calibration import calibration
from report_gen.checks import judge
from report_gen.pipeline.preflight import check_settings
from report_gen.pipeline.restyle import read_logo
from report_gen.pipeline.scored import load_scored
from report_gen.pipeline.sources import Progress, Sources, no_progress
from report_gen.results import Audit
from report_gen.settings import Settings, today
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
    day: datetime.date | None = None,
    progress: Progress = no_progress,
) -> Audit:
    check_settings(sources, settings)
    logo = read_logo(settings)
    scored = load_scored(sources, settings, (), progress)
    cases = scored.cases
    measured, pairs_skipped = by_group(cases)
    measured += calibration(cases)
    cluster = cases.cluster
    return Audit(
        version=__version__,
        name=audit_name(sources, settings),
        date=day or today(),
        settings=settings.for_record(),
        data=scored.ledger,
        scoring=cases.scoring,
        clusters=len(compact(cluster.codes, len(cluster.values))[0]) if cluster else None,
        pairs_skipped=pairs_skipped,
        logo=logo,
        findings=judge(measured.comparisons, settings.sizes),
        estimates=measured.figures,
    )
