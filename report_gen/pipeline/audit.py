"""Sources in, `Audit` out. Nothing is written."""

import dataclasses
import datetime
import os
from collections.abc import Sequence
from pathlib import PurePath

from msgspec.structs import replace

from report_gen.analyses.core.cluster_sample import with_cluster_sample
from report_gen.analyses.core.measured import Measured
from report_gen.analyses.disclosure.folding import folded
from report_gen.analyses.screening import one_sided_figures
from report_gen.checks import judge
from report_gen.inputs.clean.period import chosen_period
from report_gen.pipeline.history.stored_runs import Revision, StoredRuns
from report_gen.pipeline.preflight import check_settings
from report_gen.pipeline.questions import answers
from report_gen.pipeline.questions.approval import with_columns_matched
from report_gen.pipeline.questions.study import Study
from report_gen.pipeline.restyle import read_logo
from report_gen.pipeline.scored import load_scored
from report_gen.pipeline.screening import screened
from report_gen.pipeline.sources import Progress, Sources, no_progress
from report_gen.results import Audit, GroupIdentity
from report_gen.results.verdict import verdict_of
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
    earlier: Sequence[Revision] = (),
    known: Sequence[GroupIdentity] = (),
    day: datetime.date | None = None,
    progress: Progress = no_progress,
) -> Audit:
    """Reads the sources, asks every question that applies, and judges the answers.

    `known` are labels and bands to use in place of those of the `earlier` runs.
    """
    check_settings(sources, settings)
    settings = with_columns_matched(settings)
    check_rules(settings)
    logo, day = read_logo(settings), day or today()

    stored = StoredRuns(earlier, settings, chosen_period(settings, day), sources.reference)
    sources = dataclasses.replace(sources, reference=None) if stored.reference else sources
    scored = load_scored(sources, settings, known or stored.known_groups(), progress, day)
    safe = folded(scored.cases)
    cases = with_cluster_sample(safe.rows)
    population = cases if scored.population is scored.cases else scored.population
    scored = dataclasses.replace(scored, cases=cases, population=population)
    study = Study(scored, settings, stored, day, progress, safe.folds)
    measured, conclusions = Measured(), []
    facts: dict[str, object] = {}
    for key, answer in answers(study):
        measured += answer.measured
        facts |= {} if answer.facts is None else {key: answer.facts}
        conclusions += [answer.conclude] if answer.conclude else []

    measured = screened(measured, study, safe)

    cluster = scored.cases.cluster
    audit = Audit(
        version=__version__,
        name=audit_name(sources, settings),
        date=day,
        settings=settings.for_record(),
        data=scored.ledger,
        scoring=scored.cases.scoring,
        clusters=len(compact(cluster.codes, len(cluster.values))[0]) if cluster else None,
        folds=safe.folds,
        logo=logo,
        # All tests are judged at once, so that false alarms are controlled over the whole report.
        findings=judge(measured.comparisons, settings.sizes),
        estimates=measured.figures,
    )
    audit = replace(audit, **facts)
    for conclude in conclusions:
        audit = conclude(audit)
    if side := scored.ledger.outcomes_only_for:  # again, for the figures of other periods
        audit = replace(audit, estimates=one_sided_figures(audit.estimates, side))
    return replace(audit, verdict=verdict_of(audit))
