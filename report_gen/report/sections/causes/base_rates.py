"""Whether a gap under one threshold follows from how common the positives are in a group."""

from report_gen.report.view import View
from report_gen.results import Finding, Group


def base_rate_explains(view: View, finding: Finding) -> bool:
    """Whether the group's scores differ from the others' because its outcomes do."""
    scoring = view.audit.scoring
    direction = {"recall-gap": -1, "false-positive-gap": 1}.get(finding.code)
    own, scores = (view.estimate(metric, finding.group) for metric in ("base_rate", "mean_score"))
    if not (direction and own and scores) or len(finding.group) != 1:
        return False
    elsewhere = _elsewhere(view, "base_rate", finding.group)
    lift = direction * scoring.sign * (scores.value - _elsewhere(view, "mean_score", finding.group))
    more_common = direction * (own.value - elsewhere)
    established = not (own.low or 0) <= elsewhere <= (own.high or 0)
    explains = scoring.kind != "probability" or more_common >= lift / 2
    return established and explains and lift > 0 and more_common > 0


def _elsewhere(view: View, metric: str, group: Group) -> float:
    own, overall = view.estimate(metric, group), view.estimate(metric)
    assert own and overall
    inside, everyone = view.mass(group), view.mass()
    return (overall.value * everyone - own.value * inside) / (everyone - inside)
