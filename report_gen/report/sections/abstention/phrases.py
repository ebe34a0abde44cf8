"""What close calls, shortlists of classes and a regression's intervals all say alike."""

from collections.abc import Sequence

from report_gen.report.blocks import Block, Section, Text
from report_gen.report.view import THIN_FIGURE, View
from report_gen.results import Estimate, Finding
from report_gen.results.questions.abstention import Abstention
from report_gen.results.tasks.regression import Intervals

KEY = "abstention"


def abstention_line(view: View, text: str, link: str = KEY) -> Text:
    return Text(text, view.words.say("When it does not know."), link)


def too_few_line(view: View) -> Text:
    return abstention_line(view, view.words.say("There are too few {cases} to tell."), link="")


def abstention_section(
    view: View,
    heading: str,
    blocks: list[Block],
    gaps: Sequence[Finding],
    *,
    has_advice: bool = False,
) -> Section:
    """A gap that is only a fault's symptom has been told with that fault."""
    question, symptoms = (
        view.words.say("When does the model not know?"),
        view.explained_by(view.faults),
    )
    is_news = has_advice or any(gap not in symptoms for gap in gaps)
    return Section(KEY, question, heading, blocks, bool(gaps), quiet=not is_news)


def accuracy_when_unsure(view: View, there: Estimate, elsewhere: Estimate) -> str:
    """`elsewhere` is the accuracy on the other cases, or on all."""
    w, n = view.words, view.figure(elsewhere)
    is_overall = elsewhere.metric == "accuracy"
    rest = w.say("{n} overall", n=n) if is_overall else w.say("{n} on the rest", n=n)
    text = w.say(
        "On those it is right {there} times in 100 ({range}), against {rest}.",
        there=view.figure(there),
        range=view.plausibly(there),
        rest=f"{rest} ({view.plausibly(elsewhere)})",
    )
    thin = w.say_n("That rests on only {n} {case}.", "That rests on only {n} {cases}.", there.n)
    return f"{text} {thin}" if there.n < THIN_FIGURE else text


def too_many_to_review(view: View) -> str:
    return view.words.say("They are too many to leave to a person.")


def conformal_split(view: View, facts: Abstention | Intervals) -> str:
    """Which cases calibrated the conformal prediction, and which checked its coverage."""
    w = view.words
    sizes = {"set": w.number(facts.calibration_cases), "checked": w.number(facts.checked_cases)}
    if facts.halved:
        return w.say(
            "The method is calibrated on a random {set} of the {cases}, and checked on the other "
            "{checked}.",
            **sizes,
        )
    return w.say(
        "The method is calibrated on {set} separate {cases}, and checked on the {checked} audited.",
        **sizes,
    )
