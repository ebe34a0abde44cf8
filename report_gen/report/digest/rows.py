"""What the digest says of one model, and of all of them together."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple, get_args

from report_gen.report.blocks import Headline, Trend
from report_gen.report.document import Document
from report_gen.report.words.language import Words, plain
from report_gen.results import Audit
from report_gen.results.digest import Digest, Failure, ModelRow, Standing
from report_gen.results.verdict import UNUSABLE, grounds
from report_gen.settings import Settings

_MOST_NAMED = 2
_TONES: dict[str, Literal["alarm", "calm"]] = {"fault": "alarm", "unmet": "alarm", "sound": "calm"}


class Summary(NamedTuple):
    title: str
    when: str
    scope: str
    verdict: Headline
    """The count of the worst models. Its detail is the two lists that follow, as one text."""
    news: list[str]
    rest: str
    """What introduces the further counts, where there are several."""
    others: list[str]
    """The further counts. With the headline's, they take in every model once."""


def audited_row(document: Document) -> ModelRow:
    """A model's row, in page one's own words, so that it holds for any kind of model."""
    front, audit = document.front, document.view.audit
    trend, (verdict, *rules) = front.trend, front.verdicts
    return ModelRow(
        name=audit.name,
        verdict=audit.verdict,
        period=audit.data.period,
        exit_code=audit.exit_code,
        direction=trend.direction,
        unfit=audit.verdict == "fault" and not set(UNUSABLE).isdisjoint(grounds(audit)),
        new_fault=audit.verdict == "fault" and trend.fault_since == (audit.data.period or ""),
        title=document.title,
        owner=plain(audit.settings.owner or ""),
        when=document.when,
        label=front.label,
        headline=verdict.headline,
        trend=verdict.detail,
        short_trend=_short_trend(document.view.words, trend, audit),
        rules=" ".join(rule.headline for rule in rules),
        unmet=" ".join(rule.detail for rule in rules) if audit.exit_code else "",
        cause=front.cause,
        action=front.action,
    )


def failed_row(name: str, own: Settings, language: str, failure: Failure) -> ModelRow:
    w = Words(Settings(language=language, translations=own.translations))
    mend = w.say("Model team: put this right, and run the audit again.")
    headline, action = {
        "late": (
            w.say("Its data has not arrived."),
            w.say("Data team: deliver it, and run the audit again."),
        ),
        "data": (
            w.say("Its data could not be audited as it is."),
            w.say("Data team: put this right, and run the audit again."),
        ),
        "settings": (w.say("Its settings are wrong, or do not fit its data."), mend),
        "changed": (w.say("Its stored audit is missing, or was changed afterwards."), mend),
        "locked": (
            w.say("Another audit of it was running."),
            w.say("Model team: run the digest again when that one ends."),
        ),
        "stopped": (w.say("The audit took too long, and was stopped."), mend),
        "program": (w.say("The audit broke off."), mend),
    }[failure]
    return ModelRow(
        name=name,
        verdict="failed",
        failure=failure,
        title=plain(w.own.name or name),
        owner=plain(own.owner or ""),
        label=w.say("Late") if failure == "late" else w.say("Not audited"),
        headline=headline,
        action=action,
    )


def _short_trend(w: Words, trend: Trend, audit: Audit) -> str:
    overall = {
        "better": w.say("Better than before"),
        "worse": w.say("Worse than before"),
        "same": w.say("No change shown"),
        "too-early": w.say("Too early, but maybe worse")
        if trend.may_be_worse
        else w.say("Too early for a trend"),
        "first": w.say("First report"),
    }[trend.direction]
    if trend.fault_since is None or audit.verdict != "fault":
        return overall
    age = w.say("Seen since {month}", month=w.month(trend.fault_since, short=True))
    age = w.say("Newly found") if trend.fault_since == audit.data.period else age
    # Beside a fault, "no change" would read as comfort.
    return f"{age} · {overall}" if trend.direction == "worse" or trend.may_be_worse else age


def summary(w: Words, digest: Digest) -> Summary:
    title = plain(w.own.name or digest.settings.name or w.say("All models"))
    when = w.month(digest.period) if digest.period else w.day(digest.date)
    rows = sorted(digest.models, key=lambda row: get_args(Standing).index(row.standing))
    alike = [list(each) for _, each in groupby(rows, lambda row: row.standing)]
    worst, *others = (_counted(w, each, named=len(alike) > 1) for each in alike)
    total = w.say_n("{n} model in all.", "{n} models in all.", len(rows))
    news = list(_news(w, rows))
    verdict = Headline(worst, " ".join([*news, *others]), _TONES.get(rows[0].standing, "unsure"))
    rest = w.say("Of the other {n} models:", n=w.number(len(rows) - len(alike[0])))
    return Summary(title, when, total, verdict, news, rest * (len(others) > 1), others)


def told_together(rows: Sequence[ModelRow]) -> list[list[ModelRow]]:
    """Each model by itself, except that those which failed alike share one explanation."""
    runs = groupby(enumerate(rows), lambda each: each[1].failure or each[0])
    return [[row for _, row in run] for _, run in runs]


def _news(w: Words, rows: Sequence[ModelRow]) -> Iterator[str]:
    """What the counts do not say, by name."""

    def named(holds: Callable[[ModelRow], bool]) -> str:
        titles = [row.title for row in rows if holds(row)]
        return w.listed(titles, _MOST_NAMED) if titles else ""

    if names := named(lambda row: row.unfit):
        yield w.say("Not fit for use: {names}.", names=names)
    if names := named(lambda row: row.direction == "worse" and not row.unfit):
        yield w.say("Worse than before: {names}.", names=names)
    if names := named(lambda row: row.new_fault and not row.unfit and row.direction != "worse"):
        yield w.say("A fault is newly found in {names}.", names=names)
    if names := named(lambda row: row.misses_a_rule and row.standing == "fault"):
        yield w.say("An approval rule is also missed by {names}.", names=names)


def _counted(w: Words, rows: Sequence[ModelRow], *, named: bool) -> str:
    """How many models have one standing. If `named`, a few are named too."""
    n = len(rows)
    sentence = {
        "fault": w.say_n("{n} model has a fault.", "{n} models have a fault.", n),
        "unmet": w.say_n(
            "{n} model misses an approval rule.", "{n} models miss an approval rule.", n
        ),
        "failed": w.say_n("{n} model could not be audited.", "{n} models could not be audited.", n),
        "late": w.say_n(
            "{n} model is still waiting for its data.",
            "{n} models are still waiting for their data.",
            n,
        ),
        "unsure": w.say_n("{n} model cannot be judged yet.", "{n} models cannot be judged yet.", n),
        "uneven": w.say_n(
            "{n} model is uneven, has changed or rests on a waiver.",
            "{n} models are uneven, have changed or rest on a waiver.",
            n,
        ),
        "sound": w.say_n("{n} model shows no fault.", "{n} models show no fault.", n),
    }[rows[0].standing]
    if named and n <= _MOST_NAMED:
        return f"{sentence.removesuffix('.')}: {w.listed([row.title for row in rows])}."
    return sentence
