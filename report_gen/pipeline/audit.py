"""Sources in, `Audit` out. Nothing is written."""

import dataclasses
import datetime
import os
from collections.abc import Sequence
from pathlib import PurePath

from msgspec.structs import replace

from report_gen.inputs.clean.period import chosen_period
from report_gen.inputs.parse.names import positions_of
from report_gen.pipeline.history.stored_runs import Revision, StoredRuns
from report_gen.pipeline.preflight import check_settings
from report_gen.pipeline.restyle import read_logo
from report_gen.pipeline.scored import load_scored
from report_gen.pipeline.sources import Progress, Sources, no_progress
from report_gen.results import Audit, GroupIdentity
from report_gen.settings import Rule, Settings, today
from report_gen.settings.rule_checks import check_rules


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
    settings = _with_columns_matched(settings)
    check_rules(settings)
    logo, day = read_logo(settings), day or today()

    stored = StoredRuns(earlier, settings, chosen_period(settings, day), sources.reference)
    sources = dataclasses.replace(sources, reference=None) if stored.reference else sources
    scored = load_scored(sources, settings, known or stored.known_groups(), progress, day)
    from report_gen.pipeline.measuring import measure  # imports SciPy

    name = audit_name(sources, settings)
    return measure(scored, settings, stored, name=name, logo=logo, day=day, progress=progress)


def _with_columns_matched(settings: Settings) -> Settings:
    """Rules and waivers spell each column as the option that names it does."""
    columns = (
        *settings.groups,
        *settings.search,
        *filter(None, [settings.grade, settings.outcome]),
    )

    def matched(name: str) -> str:
        return next((columns[place] for place in positions_of(name, columns)), name)

    def each(rule: Rule) -> str | tuple[str, ...] | None:
        return (
            matched(rule.each)
            if isinstance(rule.each, str)
            else tuple(map(matched, rule.columns)) or None
        )

    rules = [replace(rule, each=each(rule)) for rule in settings.require]
    waivers = [
        replace(w, group=w.group and {matched(name): label for name, label in w.group.items()})
        for w in settings.waive
    ]
    return replace(settings, require=tuple(rules), waive=tuple(waivers))
