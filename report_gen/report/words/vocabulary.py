"""The names of metrics, checks, statuses and reasons."""

from typing import NamedTuple

from report_gen.declarations import CHECKS, METRICS, multiclass
from report_gen.declarations.kinds import Message, Nature
from report_gen.report.words.language import Words, capitalised, plain


class MetricName(NamedTuple):
    plain: str
    technical: str


def metric_name(w: Words, metric: str) -> MetricName:
    declared = METRICS[metric]
    is_own = metric == "base_rate" and w.task == "binary"
    own = capitalised(plain(w.nouns.happened or "")) if is_own else ""
    return MetricName(own or _name(w, metric, declared.name), w.translate(declared.technical))


def check_name(w: Words, code: str) -> str:
    return _name(w, code, CHECKS[code].name)


def _name(w: Words, key: str, declared: Message) -> str:
    return w.translate(multiclass.NAMES.get(key, declared) if w.task == "multiclass" else declared)


def nature_name(w: Words, nature: Nature) -> str:
    return {
        "fault": w.say("fault"),
        "limit": w.say("limit"),
        "trade-off": w.say("trade-off"),
        "change": w.say("change"),
        "unexplained": w.say("unexplained"),
    }[nature]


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
        "withheld": w.say("withheld"),
        "no-cases": w.say("no {cases}"),
        "no-positives": w.say("no {positives}"),
        "no-negatives": w.say("no {negatives}"),
        "no-yeses": w.say("no yeses"),
        "one-class": w.say("one outcome"),
        "no-other-group": w.say("no other group"),
        "no-like-cases": w.say("no other {cases} with such scores"),
        "too-few-positives": w.say("too few"),
        "too-few-calibration-cases": w.say("too few"),
        "no-calibration-cases": w.say("too few"),
        "needs-earlier-months": w.say("needs earlier months"),
        "needs-both-sides": w.say("not observed"),
        "needs-overlapping-scores": w.say("set by the score"),
        "needs-outcomes": w.say("needs outcomes"),
        "needs-reference": w.say("needs a reference"),
        "needs-tolerance": w.say("needs a tolerance"),
        "mean-near-zero": w.say("amounts near 0"),
        "needs-class-probability": w.say("needs a probability"),
        "never-chosen": w.say("never chosen"),
        "needs-score": w.say("needs a score"),
        "needs-probability": w.say("needs a probability"),
    }.get(reason, w.say("not available"))
