"""The methods and the glossary of a regression."""

from report_gen.report.blocks import Part, Text
from report_gen.report.view import View


def reference_part(view: View) -> Part:
    return Part(method=_method(view), glossary=_glossary(view))


def _method(view: View) -> list[Text]:
    w, sizes = view.words, view.settings.sizes
    ranges = w.say(
        "Each range holds the true figure about 95 times in 100. Means use Student's range; sizes "
        "of error use it on the log scale. With very long tails, a small group's ranges are too "
        "narrow. Nothing is resampled, so the same data always gives the same figures."
    )
    flags = w.say(
        "Errors tend to grow with the amount, so each is divided by the average error at its "
        "estimate. A group's bias must differ from zero and from the other groups'. Its errors "
        "must be larger both by their mean and by their ranks. The chance of any false flag in "
        "the whole report is held to 5%. A gap must also matter: a bias from {bias} of the average "
        "amount, and errors from {errors} larger.",
        bias=w.percent(sizes.rate),
        errors=w.percent(round(0.8 * sizes.relative, 4)),
    )
    causes = w.say(
        "Faults are sought one at a time, by score tests of each group's level and slope, and of "
        "a bend in all the estimates. The strongest is fitted by weighted least squares, and the "
        "rest are tested again. A gap belongs to a fault when correcting that fault closes over "
        "half of it."
    )
    return [
        Text(ranges, w.say("Ranges.")),
        Text(flags, w.say("Flags.")),
        Text(causes, w.say("Causes.")),
    ]


def _glossary(view: View) -> list[Text]:
    w = view.words
    entries = {
        w.say("Average error (MAE)."): w.say(
            "How far an estimate is from the actual amount on average, whether high or low."
        ),
        w.say("Typically off by (WAPE)."): w.say("That error, as a share of the average amount."),
        w.say("Runs high or low (bias)."): w.say(
            "The average estimate less the average actual amount. Errors that cancel leave none."
        ),
        w.say("Error at like amounts."): w.say(
            "A group's errors against those of all {cases} with estimates of the same size. A "
            "group whose amounts are merely larger stays at 1."
        ),
        w.say("RMSE, R²."): w.say(
            "RMSE is an average error that weighs large errors more. R² is the share of the "
            "squared error that the model saves, against always guessing the average. “Times as "
            "close” compares the RMSE of the two."
        ),
        w.say("Likely."): w.say("The range in which the true figure probably lies."),
        w.say("Fault, limit."): w.say(
            "A fault: the estimates lean one way for some {cases}, and can be mended. A limit: "
            "they are right on average, but scatter more."
        ),
    }
    return [Text(text, lead) for lead, text in entries.items()]
