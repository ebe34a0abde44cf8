"""Rules and waivers in words, for page one, the approval page and the ticket."""

from collections import Counter

from report_gen.declarations import METRICS
from report_gen.report import blocks
from report_gen.report.view import View
from report_gen.report.words.language import Words, capitalised, plain
from report_gen.report.words.vocabulary import check_name, metric_name, nature_name, reason_name
from report_gen.results import Group
from report_gen.results.questions.approval import (
    Approval,
    GroupResult,
    RuleResult,
    RuleStatus,
    WaiverResult,
)
from report_gen.settings import Rule

_WORST_FIRST = ("not_met", "undecided", "met")
_ON_THE_AUC_SCALE = ("auc", "auc_difference")
"""They are no shares of the cases, so they come with their scale and without "in 100"."""


def outcome_name(w: Words, status: RuleStatus, *, waived: bool = False) -> str:
    name = {"met": w.say("met"), "not_met": w.say("not met"), "undecided": w.say("undecided")}
    return w.say("{result}, waived", result=name[status]) if waived else name[status]


def subject(view: View, rule: Rule) -> str:
    """What a rule measures."""
    w = view.words
    if rule.metric == "auc":
        return w.say("How well it ranks (a coin toss gets 50, perfection 100)")
    if rule.metric == "auc_difference":
        return w.say("Second model’s gain in ranking (a coin toss gets 50, perfection 100)")
    if rule.metric == "selection_rate":
        return w.say("Share of {cases} {acted}")
    if METRICS[rule.metric].ruled_in == "drift":
        return w.say(
            "Stability index of {column}", column=_columns(view, rule) or w.say("the scores")
        )
    return metric_name(w, rule.metric).plain


def _columns(view: View, rule: Rule) -> str:
    return " + ".join(map(view.column, rule.columns))


def requirement(view: View, rule: Rule) -> str:
    """`Buyers found: at least 60 in 100, for each segment`."""
    limit = _limit(view, rule)
    if rule.columns and METRICS[rule.metric].ruled_in != "drift":
        limit = view.words.say(
            "{limit}, for each {column}", limit=limit, column=_columns(view, rule)
        )
    return f"{subject(view, rule)}: {limit}"


def asked(view: View, rule: Rule) -> str:
    """The limit as a sentence that cannot be taken for a result."""
    return view.words.say("The rule asks for {limit}.", limit=_limit(view, rule))


def _limit(view: View, rule: Rule) -> str:
    w = view.words
    limits = [w.score(limit * _scale(view, rule), 12) for limit in rule.limits]
    if METRICS[rule.metric].unit == "percent" and not rule.relative_to:
        limits = list(map(w.percent, rule.limits))
    if len(limits) == 2:
        limit = w.say("between {low} and {high}", low=limits[0], high=limits[1])
    elif rule.at_most is None:
        limit = w.say("at least {limit}", limit=limits[0])
    else:
        limit = w.say("at most {limit}", limit=limits[0])
    if rule.relative_to and rule.at_most is None:
        limit = w.say("{limit} times that of the highest group", limit=limit)
    elif rule.relative_to:
        limit = w.say("{limit} times that of the lowest group", limit=limit)
    elif _scale(view, rule) > 1 and rule.metric not in _ON_THE_AUC_SCALE:
        limit = w.say("{limit} in {scale}", limit=limit, scale=view.out_of(rule.metric))
    return limit


def measured(view: View, rule: Rule, verdict: GroupResult) -> tuple[str, str]:
    """The figure and its range, with enough digits to show which side of the limit they are on."""
    w, v = view.words, verdict
    numbers = [x for x in (v.value, v.low, v.high) if x is not None]
    for extra in range(4):
        limits = {_amount(view, rule, limit, extra) for limit in rule.limits}
        if all(x in rule.limits or _amount(view, rule, x, extra) not in limits for x in numbers):
            break
    value, low, high = (
        "–" if x is None else _amount(view, rule, x, extra) for x in (v.value, v.low, v.high)
    )
    if v.low is None:
        return value, reason_name(w, v.reason) if v.reason else ""
    if v.high is None:
        return value, w.say("{low} or more", low=low)
    return value, w.say("{low} to {high}", low=low, high=high)


def to_settle(view: View, verdict: GroupResult) -> str:
    w = view.words
    if verdict.status != "undecided":
        return ""
    sizes = {"needed": w.number(verdict.cases_to_settle or 0), "now": w.number(verdict.cases)}
    if verdict.cases_to_settle and verdict.best:
        return w.say(
            "about {needed} {cases} would settle it (now {now}), if all groups grow alike", **sizes
        )
    if verdict.cases_to_settle:
        return w.say("about {needed} {cases} would settle it (now {now})", **sizes)
    if (verdict.reason or "").startswith("needs-") or verdict.reason == "no-other-group":
        return w.say("more {cases} would not settle it")
    if verdict.reason == "withheld":
        return w.say("its figure would give away a very small group's")
    if verdict.reason:
        return w.say("needs more {cases} (now {now})", **sizes)
    return w.say("on the limit, so more {cases} may not settle it")


def worst_first(result: RuleResult) -> list[GroupResult]:
    return sorted(
        result.verdicts,
        key=lambda v: (v.status == "met", v.waived, _WORST_FIRST.index(v.status), -v.cases),
    )


def lead(view: View, approval: Approval) -> blocks.Headline:
    w, total = view.words, len(approval.rules)
    standings = Counter(result.standing for result in approval.rules)
    waived = sum(any(v.waived for v in result.verdicts) for result in approval.rules)
    details = []
    if short := [
        result for result in approval.rules if result.standing == approval.status != "met"
    ]:
        details.append(_shortfall(view, short[0]))
    if approval.status == "not_met" and (undecided := standings["undecided"]):
        details.append(
            w.say_n("{n} other rule is undecided.", "{n} other rules are undecided.", undecided)
        )
    if waived and short:
        details.append(w.say_n("{n} rule has a waiver.", "{n} rules have a waiver.", waived))
    elif waived:
        last = min(
            r.waiver.expires for r in approval.waivers if r.waiver.rule and r.status == "in_force"
        )
        details.append(w.say("The next waiver to end is valid through {day}.", day=w.day(last)))
    if expired := sum(result.status == "expired" for result in approval.waivers):
        details.append(w.say_n("{n} waiver has expired.", "{n} waivers have expired.", expired))
    detail = " ".join(details)
    if approval.status == "met":
        headline = _passed(w, total, waived)
        return blocks.Headline(headline, detail, "unsure" if waived else "calm", "approval")
    if approval.status == "not_met":
        return blocks.Headline(_failed(w, total, len(short)), detail, "alarm", "approval")
    return blocks.Headline(_undecided(w, total, len(short)), detail, "unsure", "approval")


def waived_item(view: View, approval: Approval, result: WaiverResult) -> str:
    w, waiver = view.words, result.waiver
    if rules := waiver.rules_among([each.rule for each in approval.rules]):
        item = plain(rules[0].name or "") or requirement(view, rules[0])
    elif waiver.cause:
        item = capitalised(nature_name(w, waiver.cause))
    else:
        item = check_name(w, waiver.finding or "")
    return item if waiver.group is None else f"{item} ({_group_name(view, waiver.group)})"


def waiver_state(w: Words, result: WaiverResult) -> str:
    day = w.day(result.waiver.expires)
    return {
        "in_force": w.say("in force through {day}", day=day),
        "expired": w.say("expired after {day}", day=day),
        "unused": w.say("covers nothing now; valid through {day}", day=day),
    }[result.status]


def _group_name(view: View, group: Group) -> str:
    return view.name(group) if group else view.words.say("all {cases}")


def _passed(w: Words, total: int, waived: int) -> str:
    if total == 1:
        if waived:
            return w.say("The approval rule passes only by a waiver.")
        return w.say("The approval rule is met.")
    if waived:
        return w.say_n(
            "The approval rules pass, {n} of {total} only by a waiver.",
            "The approval rules pass, {n} of {total} only by waivers.",
            waived,
            total=total,
        )
    return w.say("Every approval rule is met.")


def _failed(w: Words, total: int, count: int) -> str:
    if total == 1:
        return w.say("The approval rule is not met.")
    return w.say_n(
        "{n} of {total} approval rules is not met.",
        "{n} of {total} approval rules are not met.",
        count,
        total=total,
    )


def _undecided(w: Words, total: int, count: int) -> str:
    if total == 1:
        return w.say("The approval rule is undecided, which is not a pass.")
    return w.say_n(
        "{n} of {total} approval rules is undecided, which is not a pass.",
        "{n} of {total} approval rules are undecided, which is not a pass.",
        count,
        total=total,
    )


def _shortfall(view: View, result: RuleResult) -> str:
    w, verdict = view.words, worst_first(result)[0]
    value, span = measured(view, result.rule, verdict)
    if verdict.low is not None:
        value = w.say("{value} (likely {range})", value=value, range=span)
        value = span if verdict.value is None else value
    elif verdict.value is None:
        value = w.say("no figure ({reason})", reason=span)
    rule, name = result.rule, subject(view, result.rule)
    if verdict.group and METRICS[rule.metric].ruled_in != "drift":
        name = w.say("{figure}, for {name}", figure=name, name=view.name(verdict.group))
    found = f"{name}: {value}."
    if rates := _rates_behind(view, result, verdict):
        found = f"{rates} {w.say('That is an impact ratio of {value}.', value=value)}"
    alike = sum(v.status == verdict.status and not v.waived for v in result.verdicts) - 1
    others = w.say_n("Likewise {n} other group.", "Likewise {n} other groups.", alike) * bool(alike)
    return f"{found} {asked(view, rule)} {others}".strip()


def _rates_behind(view: View, result: RuleResult, verdict: GroupResult) -> str:
    """The two shares of which an impact ratio is made. Empty for any other rule."""
    rule, top = result.rule, verdict.best
    if rule.metric == "impact_ratio":
        top = next((each.group for each in result.verdicts if each.value == 1), None)
    elif rule.metric != "selection_rate" or not rule.at_least:
        return ""
    if not top or top == verdict.group or verdict.value is None:
        return ""
    groups = verdict.group, top
    own, best = (view.figures.estimate("selection_rate", group, "selection") for group in groups)
    if not (own and best):
        return ""
    w, names = view.words, {"who": view.who(verdict.group), "best": view.who(top)}
    if rule.metric == "impact_ratio" and view.settings.yes_is == "bad":
        return w.say(
            "Among {who}, {own} in 100 are not {acted}, against {most} among {best}.",
            own=w.share(1 - own.value),
            most=w.share(1 - best.value),
            **names,
        )
    return w.say(
        "Among {who}, {own} in {scale} are {acted}, against {most} among {best}.",
        own=view.figure(own),
        most=view.figure(best),
        scale=view.out_of("selection_rate"),
        **names,
    )


def _scale(view: View, rule: Rule) -> int:
    """What the rule's figures are counted out of; 1 where they are not shares."""
    if rule.relative_to:
        return 1
    is_chance = rule.metric == "mean_score" and view.audit.scoring.kind == "probability"
    is_share = is_chance or METRICS[rule.metric].unit in ("share", "points")
    return view.scale(rule.metric) if is_share else 1


def _amount(view: View, rule: Rule, value: float, extra_digits: int) -> str:
    w, shown, scale = view.words, METRICS[rule.metric].unit, _scale(view, rule)
    if rule.relative_to:
        return w.number(value, 2 + extra_digits)
    if rule.metric == "jeffreys_p" and value < 1e-4:
        return "<" + w.number(1e-4, 4)
    if not extra_digits or shown == "count":
        return view.value(rule.metric, value)
    if shown == "percent":
        return w.percent(round(value, 3 + extra_digits))
    if scale > 1:
        return w.number(value * scale, extra_digits, signed=shown == "points")
    return w.score(value, 3 + extra_digits)
