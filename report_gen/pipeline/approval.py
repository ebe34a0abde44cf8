"""The steps that serve an approval: rules, waivers, a challenger and the search for weak spots."""

import datetime
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from report_gen.analyses.challenger import challenge
from report_gen.analyses.measured import Measured
from report_gen.checks.rules import apply_rules
from report_gen.checks.weak_spots import confirmed
from report_gen.errors import SettingsError
from report_gen.inputs.names import positions_of
from report_gen.pipeline.scored import Scored
from report_gen.results import Figure, Finding, Ledger
from report_gen.results.approval import Approval
from report_gen.results.challenger import Challenge
from report_gen.results.search import Search
from report_gen.settings import Settings, Waiver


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


def check_rules(settings: Settings) -> None:
    """A rule or waiver checks its own keys as it is read. This holds it against the rest."""
    for rule in settings.require:
        if rule.each is not None and rule.each not in settings.groups:
            audited = ", ".join(settings.groups) or "none"
            raise SettingsError(
                f"The rule on {rule.metric} is for each {rule.each!r}, which is not a group column "
                f"(those are: {audited}). Add --group {rule.each}, or correct the rule."
            )
        if rule.metric == "auc_difference" and not settings.challenger:
            raise SettingsError("A rule on auc_difference needs --challenger, the second score.")
    for name, times in Counter(rule.name for rule in settings.require if rule.name).items():
        if times > 1:
            raise SettingsError(f"{times} rules are named {name!r}. Give each its own name.")
    for waiver in settings.waive:
        _check_waiver(waiver, settings)


def _check_waiver(waiver: Waiver, settings: Settings) -> None:
    for column in waiver.group or ():
        if column not in (*settings.groups, *settings.search):
            raise SettingsError(
                f"A waiver's group names {column!r}, which is not a group or a searched column."
            )
    meant = waiver.rules_among(settings.require)
    if waiver.rule is not None and not meant:
        known = ", ".join(dict.fromkeys(rule.name or rule.metric for rule in settings.require))
        where = f" for each {', '.join(waiver.group)}" if waiver.group else ""
        raise SettingsError(
            f"A waiver is for the rule {waiver.rule!r}{where}, and there is none. "
            f"The rules are: {known or 'none'}."
        )
    if len(meant) > 1:
        raise SettingsError(
            f"The waiver for {waiver.rule!r} could mean {len(meant)} rules. Give the one you mean "
            "a name, and write that in the waiver's rule."
        )


def measure_extras(scored: Scored, settings: Settings) -> Extras:
    measured, challenger, searched = Measured(), None, None
    if settings.challenger:
        measured, challenger = challenge(scored.cases)
    if settings.search:
        from report_gen.analyses.search import search  # scipy.sparse is slow to load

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
