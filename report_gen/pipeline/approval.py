"""The steps that serve an approval: rules, waivers, a challenger and the search for weak spots."""

import datetime
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from report_gen.analyses.challenger import challenge
from report_gen.analyses.core.measured import Measured
from report_gen.checks.rules import apply_rules
from report_gen.checks.weak_spots import confirmed
from report_gen.inputs.parse.names import positions_of
from report_gen.pipeline.scored import Scored
from report_gen.results import Figure, Finding, Ledger
from report_gen.results.approval import Approval
from report_gen.results.challenger import Challenge
from report_gen.results.weak_spots import Search
from report_gen.settings import Settings


class Extras(NamedTuple):
    measured: Measured
    challenger: Challenge | None
    search: Search | None


def with_columns_matched(settings: Settings) -> Settings:
    """Rules and waivers spell each column as the option that names it does."""
    columns = (*settings.groups, *settings.search)

    def matched(name: str) -> str:
        return next((columns[place] for place in positions_of(name, columns)), name)

    rules = [replace(rule, each=rule.each and matched(rule.each)) for rule in settings.require]
    waivers = [
        replace(w, group=w.group and {matched(name): label for name, label in w.group.items()})
        for w in settings.waive
    ]
    return replace(settings, require=tuple(rules), waive=tuple(waivers))


def measure_extras(scored: Scored, settings: Settings) -> Extras:
    measured, challenger, searched = Measured(), None, None
    if settings.challenger:
        measured, challenger = challenge(scored.cases)
    if settings.search:
        from report_gen.analyses.weak_spots.search import search  # scipy.sparse is slow to load

        comparisons, searched = search(scored.cases, settings.sizes)
        measured.comparisons += comparisons
    return Extras(measured, challenger, searched)


def keep_confirmed(
    findings: list[Finding], search: Search | None, settings: Settings
) -> tuple[list[Finding], Search | None]:
    return confirmed(findings, search, settings.sizes) if search else (findings, None)


def approve(
    figures: Sequence[Figure],
    findings: Sequence[Finding],
    ledger: Ledger,
    settings: Settings,
    day: datetime.date,
) -> Approval | None:
    if not (settings.require or settings.waive):
        return None
    return apply_rules(figures, findings, settings.require, settings.waive, day, ledger.left_out)
