"""A rule or waiver checks its own keys as it is read. Here it is held against the rest."""

from collections import Counter

from report_gen.errors import SettingsError
from report_gen.settings.options import Settings
from report_gen.settings.rules import Waiver


def check_rules(settings: Settings) -> None:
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
