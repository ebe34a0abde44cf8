"""Amounts and errors in words: as percentages where those mean something, and else in units."""

from report_gen.declarations.regression import BY_ESTIMATE
from report_gen.report.view import View
from report_gen.results import At, Estimate, Group
from report_gen.results.figures import BINS
from report_gen.results.findings import Gap

_LEAST_PERCENTAGE = 0.005


def is_relative(view: View) -> bool:
    """Whether the amounts count up from zero. A percentage of a temperature means nothing."""
    mean, wape = view.estimate("mean_outcome"), view.estimate("wape")
    is_large = wape and not 0 < wape.value < _LEAST_PERCENTAGE
    return bool(mean and mean.value > 0 and is_large and view.estimate("relative_bias"))


def bias_metric(view: View) -> str:
    return "relative_bias" if is_relative(view) else "bias"


def error_metric(view: View) -> str:
    """The metric by which errors are told.

    Where most amounts are zero the error exceeds their mean, and a percentage would baffle.
    """
    wape = view.estimate("wape")
    return "wape" if is_relative(view) and wape and wape.value < 1 else "mae"


def outcome_name(view: View) -> str:
    return view.spoken(view.settings.outcome or "")


def amount(view: View, value: float, metric: str = "mean_outcome") -> str:
    """An amount for a sentence, with the currency where there is one."""
    return view.money(view.value(metric, value))


def size(view: View, metric: str, value: float) -> str:
    """A bias or an error without its sign, for "runs … low" and "is off by …"."""
    if metric in ("relative_bias", "wape"):
        return view.value("wape", abs(value))
    return amount(view, abs(value), metric).replace("+", "")


def in_percent(view: View, gap: Gap) -> bool:
    return is_relative(view) and 0 < (gap.magnitude or gap.reference) <= gap.reference * (1 + 1e-9)


def size_of_gap(view: View, gap: Gap) -> str:
    if in_percent(view, gap):
        return size(view, "relative_bias", gap.size / gap.reference)
    return size(view, "bias", gap.size)


def gap_of(view: View, group: Group, at: At | None = None) -> Gap | None:
    """A group's or a bin's plain bias, from its figures."""
    analysis = BY_ESTIMATE if at else "performance"
    bias, mean = (view.figures.estimate(m, group, analysis, at) for m in ("bias", "mean_outcome"))
    if not (bias and mean) or bias.low is None or bias.high is None:
        return None
    return Gap(mean.value + bias.value, mean.value, bias.value, bias.low, bias.high, 1, bias.n)


def likely(view: View, metric: str, low: float, high: float) -> str:
    return view.plausibly(Estimate("", {}, {}, metric, low, low, high, 0))


def bins_of(view: View, metric: str, analysis: str = BY_ESTIMATE) -> list[Estimate]:
    """One metric in each bin, from the lowest to the highest."""
    places: list[At] = [{"bin": number} for number in range(1, BINS + 1)]
    return list(filter(None, (view.figures.estimate(metric, {}, analysis, at) for at in places)))
