"""Is the model better than chance at all? Much of the report depends on the answer."""

from typing import Literal

from report_gen.report.view import View

WEAK_RANKING = 0.6
Skill = Literal["reversed", "none", "unproven", "weak", "sound"]


def skill(view: View) -> Skill:
    """Without a score, the mean of the two classes' hit rates stands in for the AUC."""
    auc, recall, wrong = map(view.estimate, ("auc", "recall", "false_positive_rate"))
    if auc and auc.low is not None and auc.high is not None:
        value, low, high = auc.value, auc.low, auc.high
    elif view.audit.scoring.kind == "decision" and recall and wrong:
        value = (1 + recall.value - wrong.value) / 2
        low = (1 + (recall.low or 0) - (wrong.high or 0)) / 2
        high = (1 + (recall.high or 0) - (wrong.low or 0)) / 2
    else:
        return "unproven"
    if high < 0.5:
        return "reversed"
    if low <= 0.5:
        return "none" if high < WEAK_RANKING else "unproven"
    return "weak" if value < WEAK_RANKING else "sound"


def is_useless(view: View) -> bool:
    return skill(view) in ("none", "reversed")
