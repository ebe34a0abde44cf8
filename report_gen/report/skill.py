"""Is the model better than chance at all? Much of the report depends on the answer."""

from report_gen.report.view import View
from report_gen.results import verdict


def skill(view: View) -> verdict.Skill:
    return verdict.skill(view.audit, view.figures)


def is_useless(view: View) -> bool:
    return skill(view) in ("none", "reversed")
