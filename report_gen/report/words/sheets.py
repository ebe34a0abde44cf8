"""The workbook's names for analyses, their figures, and what a figure is `at`."""

from report_gen.report.view import View
from report_gen.report.words.language import Words


def analysis_name(w: Words, analysis: str) -> tuple[str, str]:
    """A sheet's name, and a line that says what is on it."""
    if w.task == "multiclass" and analysis == "selection":
        return w.say("Selection"), w.say("Which classes it chooses.")
    return {
        "performance": (w.say("Groups"), w.say("The figures of each group.")),
        "ranking": (w.say("Ranking"), w.say("Pairs within one group, and across two groups.")),
        "calibration": (w.say("Calibration"), w.say("What happened at each level of the score.")),
        "by_outcome": (w.say("By actual amount"), w.say("The estimates at each level of it.")),
        "confusion": (w.say("Confusions"), w.say("Which classes it takes for which.")),
        "thresholds": (w.say("Cut-offs"), w.say("What each choice of cut-offs would give.")),
        "gains": (w.say("Gains"), w.say("What each tenth of the ranking adds.")),
        "budgets": (w.say("Budgets"), w.say("What a larger or smaller budget would find.")),
        "abstention": (w.say("Don't know"), w.say("How often the model gives no answer.")),
        "stability": (w.say("Retraining"), w.say("The figures over repeated splits.")),
        "ablation": (w.say("Without a column"), w.say("The model, refitted without a column.")),
        "specialists": (w.say("Own models"), w.say("One model a group, against the shared one.")),
        "selection": (w.say("Selection"), w.say("Who gets a yes, over every decided {case}.")),
        "grades": (w.say("Grades"), w.say("The figures of each grade.")),
        "challenger": (w.say("Second model"), w.say("The second model, against the current one.")),
        "reference": (w.say("Reference"), w.say("The figures that the audit is compared with.")),
        "drift": (w.say("Drift"), w.say("How far the scores and each input have moved.")),
        "estimated": (
            w.say("Estimates"),
            w.say("What to expect before outcomes, if the scores mean what they did."),
        ),
        "later": (w.say("Later months"), w.say("What it answers, before outcomes are known.")),
        "history": (w.say("Months"), w.say("The figures of each month.")),
        "search": (w.say("Weak spots"), w.say("The figures of the half that confirmed each spot.")),
    }.get(analysis, (analysis, ""))


def place_name(w: Words, key: str) -> str:
    return {
        "column": w.say("By column"),
        "bin": w.say("Level of the score"),
        "grade": w.say("Grade"),
        "rule": w.say("Cut-offs"),
        "budget": w.say("Budget"),
        "bar": w.say("Kind of bar"),
        "class": w.say("Outcome"),
        "predicted": w.say("Answer"),
        "without": w.say("Without"),
        "model": w.say("Model"),
        "period": w.say("Month"),
        "switch": w.say("A switch would move"),
    }.get(key, key)


def place_value(view: View, key: str, value: str | int) -> str | int:
    w = view.words
    if isinstance(value, int) or key in ("period", "grade", "predicted"):
        return value
    if key == "class" and w.task == "multiclass":
        return value
    if key in ("column", "without"):
        return w.labels.get(value, value)
    return {
        "current": w.say("as today"),
        "observed": w.say("aiming at the target"),
        "assured": w.say("assuring the target"),
        "as_many_yeses": w.say("one, with as many yeses"),
        "even": w.say("one a group, evened out"),
        "to_yes": w.say("from no to yes"),
        "to_no": w.say("from yes to no"),
        "earns_most": w.say("the one that earns most"),
        "half_false_positives": w.say("one that halves the {false_alarms}"),
        "half_false_negatives": w.say("one that halves the misses"),
        "single": w.say("one for all"),
        "per_group": w.say("one for each group"),
        "per_class": w.say("one for each outcome"),
        "positive": w.say("{positives}"),
        "negative": w.say("{negatives}"),
        "own": w.say("its own"),
        "shared": w.say("the shared one"),
    }.get(value, value)
