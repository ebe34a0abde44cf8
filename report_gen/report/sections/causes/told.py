"""A finding in words, and the sentences that serve every kind of outcome."""

from typing import NamedTuple

from report_gen.declarations.weak_spots import WEAK_SPOT
from report_gen.report.sections.weak_spots import spot_of
from report_gen.report.view import FEW_CASES, View
from report_gen.results import Finding


class Told(NamedTuple):
    headline: str
    lead: str
    evidence: str


def few_warning(view: View, finding: Finding) -> str:
    """A warning that the finding's group is small, or nothing."""
    is_spot = finding.code == WEAK_SPOT
    size = spot_of(view, finding).cases if is_spot else view.count("cases", finding.group)
    if not finding.group or size >= FEW_CASES:
        return ""
    return view.words.say("The group has only {n} {cases}.", n=size)


def reversed_by_others(view: View, who: str, evidence: str) -> Told:
    """A fault that other faults outweigh, so that today's scores err the opposite way."""
    w = view.words
    return Told(
        w.say("A further fault lies behind the others for {who}.", who=who),
        w.say("Among {who}, mending the other faults would overshoot.", who=who),
        evidence,
    )
