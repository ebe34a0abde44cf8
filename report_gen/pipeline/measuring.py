"""From scored cases to an `Audit`: ask every question that applies, and judge the answers."""

import dataclasses
import datetime

from msgspec.structs import replace

from report_gen.analyses.core.cluster_sample import with_cluster_sample
from report_gen.analyses.core.measured import Measured
from report_gen.analyses.disclosure.folding import folded
from report_gen.analyses.screening import one_sided_figures
from report_gen.checks import judge
from report_gen.pipeline.history.stored_runs import StoredRuns
from report_gen.pipeline.questions import answers
from report_gen.pipeline.questions.study import Study
from report_gen.pipeline.scored import AuditInput
from report_gen.pipeline.screening import screened
from report_gen.pipeline.sources import Progress
from report_gen.results import Audit
from report_gen.results.verdict import verdict_of
from report_gen.settings import Settings
from report_gen.stats.arrays import compact
from report_gen.version import __version__


def measure(
    scored: AuditInput,
    settings: Settings,
    stored: StoredRuns,
    *,
    name: str,
    logo: str | None,
    day: datetime.date,
    progress: Progress,
) -> Audit:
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
        name=name,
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
