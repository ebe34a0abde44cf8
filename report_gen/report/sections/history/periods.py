"""The periods and the reference in words, and the findings and figures that compare them."""

from collections.abc import Iterable, Sequence

from report_gen.declarations import METRICS
from report_gen.declarations.history import DRIFT, DROP
from report_gen.report.view import View
from report_gen.results import Estimate, Finding, Group
from report_gen.results.period import Period
from report_gen.results.questions.history import MONTHS_SHOWN, POOLED, History


def units(view: View) -> dict[str, str]:
    """{period} and {periods}, for a message: month, quarter or year."""
    w, period = view.words, view.audit.data.period
    one, many = {
        "month": (w.say("month"), w.say("months")),
        "quarter": (w.say("quarter"), w.say("quarters")),
        "year": (w.say("year"), w.say("years")),
    }[Period.parse(period).unit if period else "month"]
    return {"period": one, "periods": many}


def then(view: View, past: History, *, reference: bool) -> str:
    """Completes "worse than ...": "in earlier months", "when it was approved"."""
    w, periods = view.words, [month.period for month in past.earlier]
    if past.reference and (reference or not periods):
        if past.reference.source == "file":
            return w.say("in development")
        if past.reference.source == "run":
            return w.say("when it was approved")
        periods = list(past.reference.periods)
        if len(periods) > 1:
            return w.say("in its first {periods}", **units(view))
    if len(periods) == 1:
        return w.say("in {month}", month=w.month(periods[0]))
    return w.say("in earlier {periods}", **units(view))


def then_of(view: View, past: History, finding: Finding) -> str:
    """What a finding was compared with, in words.

    Only the drops and drifts of the score are also measured against the earlier periods.
    """
    of_earlier = finding.code in (DROP, DRIFT) and not {"against", "period"} & finding.at.keys()
    return then(view, past, reference=not of_earlier)


def reference_name(view: View, past: History) -> str:
    """The reference's name, for the head of a column or a row of a chart."""
    w, source = view.words, past.reference.source if past.reference else ""
    names = {"file": w.say("Development"), "run": w.say("Approved")}
    return names.get(source, w.say("At the start"))


def own_name(view: View, past: History) -> str:
    w, period = view.words, view.audit.data.period
    if past.reference and past.reference.source == "file":
        return w.say("Out of time")
    return w.month(period, short=True) if period else w.say("Now")


def calendar(view: View, past: History) -> list[str]:
    """The periods from the first compared to this one, the missing ones too."""
    if not past.earlier:
        return []
    window = [str(p) for p in Period.parse(view.audit.data.period or "").window(MONTHS_SHOWN)]
    return window[window.index(past.earlier[0].period) :]


def in_month(view: View, period: str, metric: str, group: Group) -> Estimate | None:
    return view.figures.estimate(metric, group, "history", {"period": period})


def current(view: View, metric: str, group: Group) -> Estimate | None:
    """This period's figure. Without outcomes, it is in the `selection` analysis."""
    return view.estimate(metric, group) or view.figures.estimate(metric, group, "selection")


def change_checks(view: View, group: Group, metric: str | None = None) -> list[Finding]:
    """The drops and drifts that apply to a group in the audited period, flagged or not."""
    return [
        finding
        for finding in view.findings(group)
        if finding.code in (DROP, DRIFT) and "period" not in finding.at
        if metric in (None, finding.metric) and finding.status != "not_applicable"
    ]


def flagged_among(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.status == "flagged"]


def one_of_each(findings: Sequence[Finding]) -> list[Finding]:
    """The first finding of each metric, as several comparisons show one change."""
    first: dict[str, Finding] = {}
    for finding in findings:
        first.setdefault(finding.metric, finding)
    return list(first.values())


def note_on_shares(view: View, metrics: Iterable[str]) -> str:
    w = view.words
    if any(METRICS[metric].unit in ("share", "points") for metric in metrics):
        return w.say("Shares are out of 100 unless marked. Each figure has its likely range.")
    return w.say("Each figure has its likely range.")


def lowered(text: str) -> str:
    """The text with a small first letter. A name in capitals, such as KS, stays."""
    return text if text[1:2].isupper() else text[:1].lower() + text[1:]


def over_periods(view: View, finding: Finding, sentence: str) -> str:
    """Says so where the sentence is about several periods together."""
    if POOLED not in finding.at:
        return sentence
    return view.words.say(
        "Over {n} {periods}: {sentence}",
        n=finding.at[POOLED],
        sentence=lowered(sentence),
        **units(view),
    )
