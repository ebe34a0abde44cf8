"""What the report, the remedies and `decide` all ask of an audit of several classes."""

from report_gen.results.audit import Audit
from report_gen.results.figures import At, Estimate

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
