"""A rule or waiver checks its own keys as it is read. Here it is held against the rest."""

from collections import Counter

from report_gen.declarations import METRICS
from report_gen.declarations.grades import RULED_FOR_EACH
from report_gen.declarations.multiclass import RULED_BY_CLASS
from report_gen.errors import SettingsError
from report_gen.settings.options import Settings
from report_gen.settings.rules import Rule, Waiver


def check_rules(settings: Settings) -> None:
    for rule in settings.require:
        _check_rule(rule, settings)
    for name, times in Counter(rule.name for rule in settings.require if rule.name).items():
        if times > 1:
            raise SettingsError(f"{times} rules are named {name!r}. Give each its own name.")
    for waiver in settings.waive:
        _check_waiver(waiver, settings)


def _check_rule(rule: Rule, settings: Settings) -> None:
    analysis = METRICS[rule.metric].ruled_in
    if analysis == "challenger" and not settings.challenger:
        raise SettingsError(f"A rule on {rule.metric} needs --challenger, the second score.")
    if rule.metric == "within_tolerance" and not settings.tolerance:
        raise SettingsError("A rule on within_tolerance needs --tolerance, such as 50 or 10%.")
    if (on_grades := is_on_grades(rule, settings)) or is_on_classes(rule, settings):
        kind, allowed = ("grade", RULED_FOR_EACH) if on_grades else ("class", RULED_BY_CLASS)
        if rule.metric not in allowed:
            raise SettingsError(
                f"A {kind} has no {rule.metric} of its own. A rule for each {rule.columns[0]} can "
                f"limit {', '.join(allowed)}."
            )
        return
    if analysis == "grades":
        raise SettingsError(f"A rule on {rule.metric} needs --grade, and that column as its each.")
    if len(rule.columns) > 1 and analysis not in ("performance", "selection"):
        raise SettingsError(f"{rule.metric} is not measured for pairs of columns. Name one.")
    if analysis == "drift" and (
        settings.model
        or set(rule.columns) <= {*settings.search, *settings.features, settings.grade}
    ):
        return  # a model's features are not known yet
    for column in rule.columns:
        if column not in settings.groups:
            raise SettingsError(
                f"The rule on {rule.metric} is for each {column!r}, which is not a group column "
                f"(those are: {', '.join(settings.groups) or 'none'}). Add --group {column}, or "
                "correct the rule."
            )


def is_on_grades(rule: Rule, settings: Settings) -> bool:
    return rule.columns == (settings.grade,) and METRICS[rule.metric].ruled_in != "drift"


def is_on_classes(rule: Rule, settings: Settings) -> bool:
    return rule.columns == (settings.outcome,) and settings.outcome not in settings.groups


def _check_waiver(waiver: Waiver, settings: Settings) -> None:
    for column in waiver.group or ():
        if column not in (*settings.groups, *settings.search, settings.grade, settings.outcome):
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
