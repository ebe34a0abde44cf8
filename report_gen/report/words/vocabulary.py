"""The names of metrics, checks, statuses and reasons."""

from typing import NamedTuple

from report_gen.report.words.language import Words, capitalised, plain


class MetricName(NamedTuple):
    plain: str
    technical: str


def metric_name(w: Words, metric: str) -> MetricName:
    happened = capitalised(plain(w.nouns.happened or "")) or w.say("{Positives}")
    names = {
        "cases": (w.say("{Cases}"), ""),
        "base_rate": (happened, w.say("base rate")),
        "selection_rate": (w.say("Model says yes"), w.say("selection rate")),
        "accuracy": (w.say("Right answers"), w.say("accuracy")),
        "recall": (w.say("{Positives} found"), w.say("recall")),
        "precision": (w.say("Yeses that are right"), w.say("precision")),
        "false_positive_rate": (w.say("Wrong yes"), w.say("false positives")),
        "auc": (w.say("Pairs in order"), "AUC"),
        "ks": ("KS", ""),
        "gini": ("Gini", ""),
        "brier": (w.say("Brier score"), ""),
        "mean_score": (w.say("Mean score"), ""),
        "calibration_gap": (w.say("Predicted less actual"), w.say("calibration gap")),
        "true_positives": (w.say("Right yeses"), w.say("true positives")),
        "false_positives": (w.say("Wrong yeses"), w.say("false positives")),
        "false_negatives": (w.say("Wrong noes"), w.say("false negatives")),
        "true_negatives": (w.say("Right noes"), w.say("true negatives")),
    }
    return MetricName(*names.get(metric, (metric, "")))


def check_name(w: Words, code: str) -> str:
    return {
        "recall-gap": w.say("Fewer {positives} found"),
        "false-positive-gap": w.say("More wrong yeses"),
        "ranking-gap": w.say("Weaker ranking"),
        "calibration-gap": w.say("Scores too high or low"),
        "coverage-gap": w.say("Promise not kept"),
        "challenger-gap": w.say("Challenger ranks worse"),
        "weak-spot": w.say("Hidden weak spot"),
        "score-drift": w.say("Scores have shifted"),
        "performance-drop": w.say("Worse than earlier months"),
    }.get(code, code)


def status_name(w: Words, status: str) -> str:
    return {
        "flagged": w.say("flagged"),
        "clear": w.say("clear"),
        "inconclusive": w.say("cannot tell"),
        "not_applicable": w.say("does not apply"),
    }[status]


def reason_name(w: Words, reason: str) -> str:
    """Short enough to stand under a dash in a table."""
    return {
        "too-few-cases": w.say("too few"),
        "too-few-of-a-class": w.say("too few"),
        "too-few-clusters": w.say("too few clusters"),
        "no-cases": w.say("no {cases}"),
        "no-positives": w.say("no {positives}"),
        "no-negatives": w.say("no {negatives}"),
        "no-yeses": w.say("no yeses"),
        "one-class": w.say("one outcome"),
        "no-other-group": w.say("no other group"),
        "too-few-positives": w.say("too few"),
        "too-few-calibration-cases": w.say("too few"),
        "no-calibration-cases": w.say("too few"),
        "needs-earlier-months": w.say("needs earlier months"),
        "needs-score": w.say("needs a score"),
        "needs-probability": w.say("needs a probability"),
    }.get(reason, w.say("not available"))
