"""Whether to leave close calls to a person. The report, the remedies and `decide` all ask here."""

from typing import NamedTuple

from report_gen.results.audit import Audit
from report_gen.results.figures import At, Estimate, FigureIndex
from report_gen.results.questions.abstention import CLASSES

FEWEST_CHECKED = 100
MOST_TO_REVIEW = 0.5
"""No advice leaves a larger share of the cases to a person."""
_FEW_OVERRULED = 0.02


class CloseCalls(NamedTuple):
    """A yes/no audit's band of close calls, on the cases that checked it."""

    yes_from: float
    """The lowest score that may be a yes."""
    no_up_to: float
    """The highest that may be a no."""
    share: Estimate
    accuracy: Estimate | None
    """Of today's decisions on them."""
    accuracy_elsewhere: Estimate | None
    """On the rest where the decisions follow the band's sides, and otherwise overall."""
    holds_cutoff: bool
    """Today's decisions turn from no to yes inside the band."""
    weaker: bool
    """Today's decisions are shown to be worse in the band, and could be held back there."""

    @property
    def advised(self) -> bool:
        return self.weaker and self.share.value <= MOST_TO_REVIEW


def close_calls(audit: Audit) -> CloseCalls | None:
    """The band of close calls, and how the model does inside it.

    None where there is no band. It reads only figures that a run of format 1 has too.
    """
    facts = audit.abstention
    if facts is None or facts.bar is None or audit.scoring.task != "binary":
        return None
    figures = FigureIndex(f for f in audit.estimates if not f.group)

    def known(metric: str, of_class: str | None = None) -> Estimate | None:
        at: At = {"bar": facts.bar or "", **({"class": of_class} if of_class else {})}
        return figures.estimate(metric, {}, "abstention", at)

    no, yes = (known("bar", name if facts.bar == "per_class" else None) for name in CLASSES)
    share, overruled = known("no_answer_rate"), known("overruled_rate")
    if not (no and yes and share and overruled):
        return None
    low, high = sorted((yes.value, 1 - no.value))
    cutoff = audit.scoring.threshold
    holds_cutoff = overruled.value < _FEW_OVERRULED if cutoff is None else low <= cutoff <= high
    there, auc = known("accuracy_no_answer"), figures.estimate("auc")
    elsewhere = figures.estimate("accuracy") if overruled.value else known("accuracy_sure")
    weaker = bool(
        facts.checked_cases >= FEWEST_CHECKED
        and holds_cutoff
        and not (audit.scoring.top or audit.data.outcomes_only_for)
        and (auc and (auc.low or 0) > 0.5)
        and (there and elsewhere and (there.high or 1) < elsewhere.value)
    )
    return CloseCalls(yes.value, 1 - no.value, share, there, elsewhere, holds_cutoff, weaker)


def review_is_advised(audit: Audit) -> bool:
    found = close_calls(audit)
    return found is not None and found.advised
