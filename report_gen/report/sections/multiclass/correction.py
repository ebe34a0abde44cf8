"""A correction of class probabilities, as a recipe that the model's team can follow."""

import math

from report_gen.report.blocks import Block, Heading, Text
from report_gen.report.sections.multiclass.names import quoted
from report_gen.report.view import View
from report_gen.results.questions.causes import Correction

_MOST_FACTORS = 12


def recipe(view: View, correction: Correction) -> list[Block]:
    w, steps = view.words, []
    sloped = [term for term in correction.terms if term.slope]
    if len(sloped) == 1:
        who, power = view.who(sloped[0].group), w.score(1 + sloped[0].slope, 4)
        steps.append(
            w.say("For {who}, raise each probability to the power {power}.", who=who, power=power)
        )
    elif sloped:
        changes = [
            w.say(
                "{change} for {who}",
                change=w.number(t.slope, 4, signed=True),
                who=view.who(t.group),
            )
            for t in sloped
        ]
        steps.append(
            w.say(
                "Raise each probability to a power of 1, to which add {changes}.",
                changes=w.listed(changes),
            )
        )
    for term in (term for term in correction.terms if term.levels):
        factors = [
            w.say(
                "{name} by {factor}", name=quoted(view, label), factor=w.score(math.exp(level), 4)
            )
            for label, level in term.levels.items()
        ]
        listed = w.listed(factors, _MOST_FACTORS)
        steps.append(
            w.say(
                "For {who}, multiply the probability of {factors}.",
                who=view.who(term.group),
                factors=listed,
            )
        )
    steps.append(w.say("Divide each {case}'s probabilities by their sum."))
    heading = Heading(w.say("The correction, for the model's team"))
    return [heading, *(Text(step, style="item") for step in steps)]
