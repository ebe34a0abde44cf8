"""Page one's answer to "can I rely on it?"."""

from collections.abc import Sequence

from report_gen.report.blocks import Headline, Item
from report_gen.report.sections.groups.section import CODES
from report_gen.report.skill import skill
from report_gen.report.view import FEW_CASES, View
from report_gen.results.figures import group_key

WIDEST_TELLING = 0.2
"""A check that could be hiding a larger gap than this gives no comfort."""


def status(view: View, items: Sequence[Item], has_decision: bool) -> Headline:
    if doubt := _doubt(view):
        return doubt
    w = view.words
    accepted = [item for item in items if view.waived_until(item.findings)]
    items = [item for item in items if item not in accepted]
    groups = len({group_key(item.group) for item in items if item.group})
    overall = {finding.code for item in items if not item.group for finding in item.findings}
    if "performance-drop" in overall:
        headline = w.say("The model still beats chance, but does worse than in earlier months.")
    elif groups:
        headline = w.say("The model works overall, but not equally for every group.")
    elif "calibration-gap" in overall:
        headline = w.say("The model works overall, but its scores are not true probabilities.")
    elif items:
        headline = w.say("The model works overall, but not everything is in order.")
    elif accepted:
        return Headline(
            w.say("The model works overall, with known faults."),
            w.say("They have been accepted for a time, and nothing new needs attention."),
            "unsure",
        )
    else:
        return _calm(view)
    if not groups:
        detail = w.say_n("{n} finding needs attention.", "{n} findings need attention.", len(items))
    elif has_decision:
        detail = w.say_n(
            "{n} group needs attention, and one decision is yours.",
            "{n} groups need attention, and one decision is yours.",
            groups,
        )
    else:
        detail = w.say_n("{n} group needs attention.", "{n} groups need attention.", groups)
    return Headline(headline, f"{detail} {_caveat(view)}".strip(), "alarm")


def _doubt(view: View) -> Headline | None:
    w, level, yeses = view.words, skill(view), view.estimate("selection_rate")
    if level == "reversed":
        return Headline(
            w.say("The model does worse than chance: it points the wrong way."),
            w.say(
                "The outcome or the score may have been read in reverse. Have that checked "
                "(--positive, --lower-is-positive) before using any figure here."
            ),
            "alarm",
        )
    if level == "none":
        return Headline(
            w.say("The model cannot be told apart from chance."),
            w.say("Do not base decisions on it. It needs rebuilding, not another cut-off."),
            "alarm",
        )
    if level == "unproven":
        return Headline(
            w.say("There are too few {cases} to tell whether the model beats chance."),
            w.say("Do not rely on it yet. Audit it again when more outcomes are known."),
            "unsure",
        )
    if yeses and yeses.value in (0, 1):
        return Headline(
            w.say("The model always says yes.")
            if yeses.value
            else w.say("The model never says yes."),
            w.say("Its scores rank better than chance, so it is the cut-off that needs changing."),
            "alarm",
        )
    if level == "weak":
        return Headline(
            w.say("The model is only a little better than chance."),
            w.say("Treat its answers as a weak hint, and do not decide on them alone."),
            "alarm",
        )
    return None


def _calm(view: View) -> Headline:
    w = view.words
    if not view.columns:
        alone = w.say("No groups were named, so this audit cannot say for whom it works worse.")
        return Headline(w.say("The model works overall."), f"{_caveat(view)} {alone}".strip())
    single = [f for f in view.audit.findings if len(f.group) == 1 and f.code in CODES]
    telling = any(f.gap and (f.could_hide or 0) <= WIDEST_TELLING for f in single)
    if not telling or view.count() < FEW_CASES:
        return Headline(
            w.say("The model beats chance, but its groups could not be compared."),
            w.say("Audit more {cases}, or broader groups, before relying on it for any one group.")
            if any(len(view.groups(column)) > 1 for column in view.columns)
            else w.say("All the {cases} are in one group."),
            "unsure",
        )
    open_ = any(finding.status == "inconclusive" for finding in single)
    detail = (
        w.say("Nothing calls for action now, though some gaps cannot be ruled out.")
        if open_
        else w.say("Nothing calls for action now.")
    )
    headline = w.say("The model works overall, and no group is shown to do worse.")
    # What is flagged without being a fault of this model, such as a challenger, has its own line.
    return Headline(headline, _caveat(view) or ("" if view.flagged else detail))


def _caveat(view: View) -> str:
    """A model can treat every group alike and still disappoint whoever acts on it."""
    w, recall, precision = view.words, view.estimate("recall"), view.estimate("precision")
    misses, errs = (e is not None and e.value < 0.5 for e in (recall, precision))
    if misses and errs:
        return w.say("Overall it misses most {positives}, and most of its yeses are wrong.")
    if misses:
        return w.say("Overall it misses most {positives}: the cut-off may be too strict.")
    return (
        w.say("Most of its yeses are wrong, so treat a yes as a reason to check.") if errs else ""
    )
