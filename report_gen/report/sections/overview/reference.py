"""The methods and the glossary of a yes/no model."""

from report_gen.report.blocks import Text
from report_gen.report.view import View
from report_gen.report.words.language import plain


def method(view: View) -> list[Text]:
    w, sizes = view.words, view.settings.sizes
    ranges = w.say(
        "Each range holds the true figure about 95 times in 100. Rates use Wilson's range, widened "
        "for very rare events; the AUC uses a score range with DeLong's variance. Nothing is "
        "resampled, so the same data always gives the same figures."
    )
    flags = w.say(
        "Each group is compared with the others of its column, given 10 {cases} on both sides: "
        "rates by Fisher's exact test, and ranking against the other groups' own AUCs. The chance "
        "of any false flag in the whole report is held to 5%. "
        "A gap must also matter: {auc} in 100 for ranking, and {rate} in 100 "
        "for the rest, or less for a rate near 0 or 100. Right answers and the share of yeses are "
        "not tested, as they follow how common {positives} are.",
        auc=w.score(100 * sizes.auc),
        rate=w.score(100 * sizes.rate),
    )
    return [Text(ranges, w.say("Ranges.")), Text(flags, w.say("Flags."))]


def glossary(view: View) -> list[Text]:
    w, kind = view.words, view.audit.scoring.kind
    entries = {
        w.say("{Positives}, {negatives}."): w.say(
            "The {cases} where {outcome} turned out to be {value}, and the rest.",
            outcome=view.column(view.settings.outcome or ""),
            value=plain(view.audit.data.positive or ""),
        ),
        w.say("Yes, no, cut-off."): w.say(
            "The model's answer. It says yes where its score reaches the cut-off."
        ),
        w.say("Likely."): w.say("The range in which the true figure probably lies."),
        w.say("{Positives} found (recall)."): w.say("Of the {positives}, those that got a yes."),
        w.say("{False_alarms} (false positive rate)."): w.say(
            "Of the {negatives}, those that got a yes."
        ),
    }
    if kind != "decision":
        entries[w.say("Pairs in order (AUC).")] = w.say(
            "Take one {positive} and one {negative} at random: how often the model ranks them the "
            "right way round. Also called its ranking. It does not depend on the cut-off."
        )
        entries[w.say("KS, Gini.")] = w.say(
            "Two more measures of ranking, 0 for chance and 1 for perfect. KS is the widest gap "
            "between the shares of {positives} and of {negatives} that any cut-off lets through. "
            "Gini is twice the AUC, less 1."
        )
    if kind == "probability":
        entries[w.say("Brier score.")] = w.say(
            "The mean squared distance between score and outcome. Lower is better."
        )
    return [Text(text, term) for term, text in entries.items()]
