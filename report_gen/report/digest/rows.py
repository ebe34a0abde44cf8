"""What the digest says of one model, and of all of them together."""

from collections import Counter
from typing import Literal, NamedTuple

from report_gen.report.blocks import Headline
from report_gen.report.document import Document
from report_gen.report.words.language import Words, plain
from report_gen.results.digest import Digest, Failure, ModelRow
from report_gen.settings import Settings

_MOST_NAMED = 2
_TONES: dict[str, Literal["alarm", "calm"]] = {"fault": "alarm", "sound": "calm"}


class Summary(NamedTuple):
    title: str
    when: str
    scope: str
    verdict: Headline


def audited_row(document: Document) -> ModelRow:
    """A model's row, in page one's own words, so that it holds for any kind of model."""
    front, audit = document.front, document.view.audit
    verdict, *rules = front.verdicts
    return ModelRow(
        name=audit.name,
        verdict=audit.verdict,
        period=audit.data.period,
        exit_code=audit.exit_code,
        direction=front.direction,
        title=document.title,
        owner=plain(audit.settings.owner or ""),
        when=document.when,
        label=front.label,
        headline=verdict.headline,
        trend=verdict.detail,
        rules=" ".join(rule.headline for rule in rules),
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
        "data": (w.say("Its data could not be audited as it is."), mend),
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


def short_trend(w: Words, row: ModelRow) -> str:
    return {
        "better": w.say("Better than before"),
        "worse": w.say("Worse than before"),
        "same": w.say("No change shown"),
        "too-early": w.say("Too early for a trend"),
        "first": w.say("First report"),
    }.get(row.direction or "", "")


def summary(w: Words, digest: Digest) -> Summary:
    title = plain(w.own.name or digest.settings.name or w.say("All models"))
    when = w.month(digest.period) if digest.period else w.day(digest.date)
    count = Counter(row.verdict for row in digest.models)
    worst, *others = (_counted(w, verdict, n) for verdict, n in count.items())
    first = digest.models[0].verdict
    names = [row.title for row in digest.models if row.verdict == first]
    if first != "sound" and others and len(names) <= _MOST_NAMED:
        worst = f"{worst.removesuffix('.')}: {w.listed(names)}."
    if unmet := [row.title for row in digest.models if row.exit_code == 4]:
        others.append(w.say("Approval rules are not met: {names}.", names=w.listed(unmet, 3)))
    total = w.say_n("{n} model in all.", "{n} models in all.", len(digest.models))
    return Summary(
        title, when, total, Headline(worst, " ".join(others), _TONES.get(first, "unsure"))
    )


def _counted(w: Words, verdict: str, n: int) -> str:
    return {
        "fault": w.say_n("{n} model has a fault.", "{n} models have a fault.", n),
        "failed": w.say_n("{n} model could not be audited.", "{n} models could not be audited.", n),
        "unsure": w.say_n("{n} model cannot be judged yet.", "{n} models cannot be judged yet.", n),
        "uneven": w.say_n(
            "{n} model works, with reservations.", "{n} models work, with reservations.", n
        ),
        "sound": w.say_n("{n} model shows no fault.", "{n} models show no fault.", n),
    }[verdict]
