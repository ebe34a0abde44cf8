"""Figures and their ranges as text, each on the scale that suits its metric."""

import math
from collections.abc import Iterable

from report_gen.declarations import METRICS
from report_gen.report.view.lookup import THIN_FIGURE, Lookup
from report_gen.results import Estimate

THIN = "*"
_LIKE_BASE_RATE = ("base_rate", "mean_score", "calibration_gap", "selection_rate")


class Formatting(Lookup):
    def scale(self, metric: str) -> int:
        """What a share is counted out of: 100, or more where it is rare overall."""
        metric = metric.removesuffix("_difference")
        if metric not in (*_LIKE_BASE_RATE, "false_positive_rate"):
            return 100
        overall = self.estimate("base_rate" if metric in _LIKE_BASE_RATE else metric)
        if overall is None or not 0 < overall.value < 0.05:
            return 100
        return 10_000 if overall.value < 0.005 else 1000

    def out_of(self, metric: str) -> str:
        return self.words.number(self.scale(metric))

    def value(self, metric: str, value: float) -> str:
        shown = METRICS[metric].unit
        if metric == "mean_score":
            if self.audit.scoring.kind not in ("probability", "class-probability"):
                return self.words.score(value)
            shown = "share"
        if shown == "count":
            return self.words.number(value)
        if shown in ("amount", "percent"):
            return self._sized(metric, value)
        if shown == "decimal":
            is_brier = metric == "brier"
            smallest = 0.01 if is_brier else 0.005
            return self.words.number(value, 4 if 0 < abs(value) < smallest else 2 + is_brier)
        return self.words.share(value, self.scale(metric), signed=shown == "points")

    def _sized(self, metric: str, value: float, extra_digits: int = 0) -> str:
        """An amount or a percentage, to the digits that the model's errors leave a meaning."""
        w, declared = self.words, METRICS[metric]
        sign = "+" if declared.better == "zero" and value > 0 else ""
        if declared.unit == "percent":
            value = round(value, 2 + (abs(value) < 0.0995) + extra_digits)
            return sign * bool(value) + w.percent(value)
        digits, error = 2 if declared.better == "zero" else 3, self.estimate("mae")
        if value and error and error.value and declared.better is None:
            digits = min(max(digits, math.ceil(math.log10(abs(value) / error.value)) + 1), 12)
        digits += extra_digits
        return sign + w.score(float(f"{value:.{digits}g}") if abs(value) >= 1000 else value, digits)

    def money(self, amount: str) -> str:
        """With the currency, where there is one."""
        currency = self.settings.currency
        return self.words.with_currency(amount, currency) if currency else amount

    def figure(self, estimate: Estimate) -> str:
        return self.value(estimate.metric, estimate.value)

    def span(self, estimate: Estimate) -> str:
        """`29–53`, for small print."""
        if estimate.low is None or estimate.high is None:
            return ""
        low, high = self._ends(estimate.metric, estimate.low, estimate.high)
        if estimate.low < 0 or high.startswith("+"):
            return self.words.say("{low} to {high}", low=low, high=high)
        return f"{low}–{high}"

    def plausibly(self, estimate: Estimate) -> str:
        """`likely 29 to 53`, for a sentence."""
        assert estimate.low is not None and estimate.high is not None
        low, high = self._ends(estimate.metric, estimate.low, estimate.high)
        return self.words.likely(low, high)

    def thin_note(self, figures: Iterable[str]) -> str:
        """What the asterisk means, if one of the figures has it. Starts with a space."""
        if any(figure.endswith(THIN) for figure in figures):
            return " " + self.words.say("*Rests on fewer than {n} {cases}.", n=THIN_FIGURE)
        return ""

    def _ends(self, metric: str, low: float, high: float) -> tuple[str, str]:
        """A narrow range gets a further decimal, as "9 to 9" would read as certainty."""
        ends = self.value(metric, low), self.value(metric, high)
        if ends[0] != ends[1] or low == high:
            return ends
        if METRICS[metric].unit in ("amount", "percent"):
            return self._sized(metric, low, 1), self._sized(metric, high, 1)
        is_decimal = METRICS[metric].unit == "decimal"
        scale, decimals = (
            (1, 3 if abs(low) >= 0.5 else 4) if is_decimal else (self.scale(metric), 1)
        )
        steps = scale * 10**decimals
        outward = math.floor(low * steps), math.ceil(high * steps)
        first, last = (self.words.number(end / 10**decimals, decimals) for end in outward)
        return first, last
