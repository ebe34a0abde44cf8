"""Is the model no better than chance, or too good to be true? Much of the report depends on it."""

from report_gen.report.view import View
from report_gen.results import verdict


def skill(view: View) -> verdict.Skill:
    return verdict.skill(view.audit, view.figures)


def is_useless(view: View) -> bool:
    return skill(view) in ("none", "reversed")


def is_too_good(view: View) -> bool:
    """The outcome may be a copy of the model's answer, so no cause or remedy would be real."""
    return "too-good" in verdict.grounds(view.audit, view.figures)
