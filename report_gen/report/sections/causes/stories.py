"""A cause as page one tells it, for any kind of outcome."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from report_gen.declarations.causes import CALIBRATION, SAME_SCORE
from report_gen.declarations.weak_spots import WEAK_SPOT
from report_gen.report.blocks import Action, Block, Story
from report_gen.report.charts.canvas import Chart
from report_gen.report.sections.causes.base_rates import base_rate_explains
from report_gen.report.sections.causes.told import Told, few_warning
from report_gen.report.view import View
from report_gen.results import Finding
from report_gen.results.figures import distinct_groups
from report_gen.results.questions.causes import Cause


class Teller(NamedTuple):
    """The words and charts of one kind of outcome. A cause comes with its leading finding."""

    told: Callable[[View, Finding], Told]
    told_of: Callable[[View, Cause, Finding], Told]
    brief: Callable[[View, Finding], str]
    """A few words that name a gap."""
    why: Callable[[View, Cause, Finding], str]
    """One sentence on the reason for a gap that is no fault."""
    chart: Callable[[View, Cause, Finding], Chart | None]
    """For page one."""
    fault: Callable[[View, Cause, Sequence[Finding]], list[Block | None]]
    """A fault's section, after its first paragraph."""
    gap: Callable[[View, Cause, Sequence[Finding]], list[Block | None]]
    """For a cause that is no fault, what follows the paragraphs of its leading column."""
    standing: Callable[[View, Cause, Finding], str]
    """What kind of gap that is, and what this does and does not settle."""
    codes: Collection[str] | None = None
    """The checks that it has words for, where not all. Page one tells another by its name."""


def story_of(
    view: View, teller: Teller, cause: Cause, findings: Sequence[Finding], link: str
) -> Story:
    """A cause as page one tells it.

    `findings` are those of this period that it explains, the leading one first.
    """
    w, lead = view.words, findings[0]
    headline, bold, evidence = teller.told_of(view, cause, lead)
    named = [lead]
    is_calm = cause.nature in ("trade-off", "limit") and not cause.protected
    is_first = cause == view.audit.causes[0]
    is_aside = is_calm and not is_first
    if harmed := _protected_symptom(view, cause, findings):
        named.append(harmed)
        gap = teller.told(view, harmed)
        text = [f"{gap.evidence} {w.say('The cause:')} {bold}"]
        headline, bold = f"{gap.headline} {headline}", gap.lead
    elif cause.nature == "fault" or (cause.protected and not is_first):
        text = [evidence]
    elif is_aside and cause.nature == "trade-off" and base_rate_explains(view, lead):
        bold, text = _with_its_reason(view, lead), [evidence]
    else:
        text = [evidence, teller.why(view, cause, lead)]
    if cause.nature == "fault":
        text.append(_also(view, findings, named))
    bold = " ".join(dict.fromkeys(filter(None, [bold, few_warning(view, named[-1])])))
    return Story(
        cause.nature,
        findings,
        headline,
        bold,
        " ".join(filter(None, text)),
        link,
        teller.chart(view, cause, lead),
        None if is_aside else _action(view, cause, lead, link),
        cause.protected,
        text[0],
    )


def is_on_protected(view: View, finding: Finding | Cause) -> bool:
    return not finding.group.keys().isdisjoint(view.audit.protected)


def _protected_symptom(view: View, cause: Cause, findings: Sequence[Finding]) -> Finding | None:
    """The gap that must be named first, where the cause itself lies in another column."""
    if is_on_protected(view, cause):
        return None
    on_people = [finding for finding in findings[1:] if is_on_protected(view, finding)]
    return min(
        on_people,
        key=lambda f: (len(f.group), f.code in (CALIBRATION, SAME_SCORE), -(f.cases_harmed or 0)),
        default=None,
    )


def _with_its_reason(view: View, lead: Finding) -> str:
    """For a trade-off that gets only one line."""
    w, who = view.words, view.who(lead.group)
    if lead.code == "recall-gap":
        return w.say("It misses more {positives} among {who}, where they are rarer.", who=who)
    return w.say(
        "It makes more {false_alarms} among {who}, where {positives} are more common.", who=who
    )


def _also(view: View, findings: Sequence[Finding], named: list[Finding]) -> str:
    """The groups of other columns whose gaps a fault explains, the protected ones first."""
    w, columns = view.words, {column for finding in named for column in finding.group}
    others = [f for f in findings if len(f.group) == 1 and columns.isdisjoint(f.group)]
    others = [f for f in others if f.code != WEAK_SPOT]
    others.sort(key=lambda f: (not is_on_protected(view, f), -(f.cases_harmed or 0)))
    names = [view.name(group) for group in distinct_groups(f.group for f in others)]
    if not names:
        return ""
    return w.say_n(
        "This also explains the gap for {names}.",
        "This also explains gaps for {names}.",
        len(names),
        names=w.listed(names, 2),
    )


def _action(view: View, cause: Cause, lead: Finding, link: str) -> Action:
    w, who = view.words, view.who(cause.group)
    if cause.nature == "limit":
        what = w.say("find what the model lacks for {who}.", who=who)
        return Action("model-team", what, link=link)
    if cause.nature != "fault":
        if cause.protected:
            what = w.say("decide whether this burden is acceptable.")
            return Action("you-with-a-lawyer", what, link=link)
        if cause.nature == "unexplained":
            return Action(
                "model-team", w.say("find out why it errs more for {who}.", who=who), link=link
            )
        return Action("you", w.say("decide whether this gap is acceptable."), link=link)
    if lead.code == WEAK_SPOT:
        return Action(
            "model-team", w.say("find what the model misses in this weak spot."), link=link
        )
    return Action("model-team", _mend(view, cause, lead), link=link)


def _mend(view: View, cause: Cause, lead: Finding) -> str:
    w, who = view.words, view.who(cause.group)
    if lead.metric == "coverage":  # only a regression's own intervals can be at fault
        return w.say("widen the intervals, or lower the promise.")
    if is_on_protected(view, cause) or lead.code == "ranking-gap":
        return w.say("find out why the scores are wrong for {who}.", who=who)
    if cause.group:
        return w.say("correct the scores for {who}.", who=who)
    return w.say("correct the scores.")
