"""What the report, the remedies and `decide` all ask of an audit of several classes."""

from report_gen.results.audit import Audit
from report_gen.results.figures import At, Estimate, FigureIndex
from report_gen.results.tasks.binary import FEWEST_CHECKED, MOST_TO_REVIEW
from report_gen.results.verdict import skill

SINGLE: At = {"bar": "single"}


def of_sets(audit: Audit) -> dict[str, Estimate]:
    """The figures of the conformal sets for all cases, by metric."""
    return {
        figure.metric: figure
        for figure in audit.estimates
        if figure.at == SINGLE and not figure.group and isinstance(figure, Estimate)
    }


def single_bar(audit: Audit) -> float | None:
    """The probability from which a class is in a case's set."""
    bar = of_sets(audit).get("bar")
    return None if bar is None else bar.value


def review_is_advised(audit: Audit) -> bool:
    unsure = of_sets(audit).get("no_answer_rate")
    return unsure is not None and unsure.value <= MOST_TO_REVIEW and is_weaker_when_unsure(audit)


def is_weaker_when_unsure(audit: Audit) -> bool:
    """The model has skill, and is clearly right less often where its set is not its one answer."""
    figures = of_sets(audit)
    there, elsewhere = figures.get("accuracy_no_answer"), figures.get("accuracy_sure")
    if not (audit.abstention and there and elsewhere):
        return False
    has_skill = skill(audit, FigureIndex(f for f in audit.estimates if not f.group)) == "sound"
    is_enough = audit.abstention.checked_cases >= FEWEST_CHECKED
    return has_skill and is_enough and (there.high or 1) < elsewhere.value
