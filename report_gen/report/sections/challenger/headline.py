"""How the second model did, in one sentence."""

from report_gen.report.sections.challenger import in_use
from report_gen.report.sections.challenger.figures import compared_cases, second
from report_gen.report.sections.refits.yardstick import yardstick
from report_gen.report.view import View
from report_gen.results.questions.challenger import Challenge, Standing

_MOST_NAMED = 3


def named(view: View, result: Challenge, standing: Standing, most: int = _MOST_NAMED) -> str:
    groups = [each.group for each in result.groups if each.standing == standing]
    groups.sort(key=lambda group: -compared_cases(view, group))
    return view.words.listed([view.name(group) for group in groups], most)


def headline(view: View, result: Challenge, most: int = 2, subject: str = "") -> str:
    w, overall, measure = view.words, result.overall.standing, yardstick(view)
    subject = subject or w.say("The second model")
    if overall == "reversed":
        return w.say("The second model’s scores run the other way.")
    if overall == "untested":
        return in_use.headline(view, subject) or _why_untested(view, subject)
    verbs: dict[Standing, str] = {"better": measure.better, "worse": measure.worse}
    other: Standing = "better" if overall == "worse" else "worse"
    who = named(view, result, other, most)
    if overall in verbs and who:
        return w.say(
            "{It} {does} overall, but {other} for {who}.",
            It=subject,
            does=verbs[overall],
            other=verbs[other],
            who=who,
        )
    if overall in verbs:
        return w.say("{It} {does} overall.", It=subject, does=verbs[overall])
    for standing in (other, "better"):
        if who := named(view, result, standing, most):
            return w.say(
                "{It} {does} for {who}; overall, no difference is shown.",
                It=subject,
                does=verbs[standing],
                who=who,
            )
    return in_use.headline(view, subject) or w.say(
        "{It} is not shown to be much better or worse.", It=subject
    )


def _why_untested(view: View, subject: str) -> str:
    w, figure = view.words, second(view, yardstick(view).difference)
    if not view.audit.data.has_outcomes:
        return w.say("Without outcomes, it cannot tell which model is better.")
    if getattr(figure, "reason", None) == "needs-score" or view.audit.scoring.kind == "decision":
        return w.say("{It} is not shown to be much better or worse.", It=subject)
    return w.say("There are too few {cases} to compare the second model.")
