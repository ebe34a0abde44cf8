"""The appendix of a model of several classes: its groups, its methods and its glossary."""

from report_gen.declarations.multiclass import ACCURACY_GAP
from report_gen.report.blocks import Part, Text
from report_gen.report.sections.groups.pages import Layout, group_pages
from report_gen.report.sections.multiclass.sentences import in_brief
from report_gen.report.view import View

_OF_GROUPS = ("accuracy", "expected_accuracy", "macro_recall", "mean_confidence", "calibration_gap")


def reference_part(view: View) -> Part:
    return Part(method=_method(view), glossary=_glossary(view))


def groups_part(view: View) -> Part:
    w = view.words
    layout = Layout(
        (ACCURACY_GAP,),
        [metric for metric in _OF_GROUPS if view.columns or metric != "expected_accuracy"],
        w.say("Figures are out of 100, with their likely range (about 95%) underneath."),
        in_brief,
        w.say("no clear gap in right answers"),
        w.say("no large gap in right answers"),
        ("macro_precision", "log_loss"),
        w.say("Shares are out of 100, with their likely range."),
    )
    return group_pages(view, layout)


def _method(view: View) -> list[Text]:
    w = view.words
    ranges = w.say(
        "Each range holds the true figure about 95 times in 100. Rates use Wilson's range, means "
        "use Student's, and a class's AUC uses DeLong's variance. Nothing is resampled, so the "
        "same data always gives the same figures."
    )
    flags = w.say(
        "A group's accuracy is set against the other groups' recall of each class, weighted by "
        "this group's classes, with Fisher's exact test. That takes 10 {cases} on both sides. The "
        "chance of any false flag in the whole report is held to 5%. A gap must also matter: "
        "{rate} in 100, or less for a rate near 0 or 100.",
        rate=w.score(100 * view.settings.sizes.rate),
    )
    causes = w.say(
        "Faults are sought one at a time, by score tests of the confidence and of each class "
        "against the rest, overall and in each group. The strongest is fitted, with a temperature "
        "and a level for each class, and the rest are tested again. A gap belongs to a fault when "
        "correcting that fault accounts for over half of it."
    )
    texts = [Text(ranges, w.say("Ranges.")), Text(flags, w.say("Flags."))]
    return texts + [Text(causes, w.say("Causes."))] * _has_probabilities(view)


def _glossary(view: View) -> list[Text]:
    w = view.words
    entries = {
        w.say("Class."): w.say(
            "One of the values of {outcome}. The model's answer is the class that it picks.",
            outcome=view.column(view.settings.outcome or ""),
        ),
        w.say("Likely."): w.say("The range in which the true figure probably lies."),
        w.say("Recognised (recall)."): w.say(
            "Of the {cases} in a class, those that it puts there."
        ),
        w.say("Right when chosen (precision)."): w.say(
            "Of the {cases} that it puts in a class, those that belong there."
        ),
        w.say("Mean of the classes (macro)."): w.say(
            "The mean over the classes, rare or common. One that is never chosen has a "
            "precision of 0."
        ),
        w.say("Expected from its mix."): w.say(
            "The right answers that a group would get, were each class recognised as in the others."
        ),
    }
    if _has_probabilities(view):
        entries[w.say("Pairs in order (AUC).")] = w.say(
            "Take one {case} of a class and one of another: how often the first is given the "
            "higher probability of that class."
        )
        entries[w.say("Log loss.")] = w.say(
            "The mean of minus the logarithm of the probability given to the true class. Lower is "
            "better."
        )
        entries[w.say("Fault, limit, trade-off.")] = w.say(
            "A fault: the probabilities are wrong about some {cases}, and can be mended. A limit: "
            "they are honest, but know less there. A trade-off: one bar lands unevenly on groups "
            "that differ."
        )
    return [Text(text, term) for term, text in entries.items()]


def _has_probabilities(view: View) -> bool:
    return view.audit.scoring.kind == "class-probability"
