"""An audit as the sections look at it: figures and findings by group, and how to write them."""

import datetime
import math
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from string import digits

from report_gen.declarations import METRICS
from report_gen.report.words.language import NO_WORDS, YES_WORDS, Words, plain
from report_gen.report.words.names import shortened, shortened_apart, spoken
from report_gen.results import Audit, Estimate, FigureIndex, Finding, Group
from report_gen.results.figures import group_key
from report_gen.results.ledger import BLANK, RARE
from report_gen.results.verdict import FEW_CASES as FEW_CASES

THIN_FIGURE = 30
THIN, FOLDED = "*", "†"
MOST_ROWS, MOST_APPENDIX_ROWS = 12, 20
_LIKE_BASE_RATE = ("base_rate", "mean_score", "calibration_gap", "selection_rate")
_MEANINGLESS_ALONE = {"yes", "no", "si", "sí", "true", "false", "other", "otro", "none", "unknown"}


class View:
    def __init__(self, audit: Audit) -> None:
        self.audit, self.settings = audit, audit.settings
        self.words = Words(audit.settings, audit.data.positive)
        self.figures = FigureIndex(audit.estimates)
        self.columns = [identity.column for identity in audit.data.groups]
        self.flagged = sorted(
            (finding for finding in audit.findings if finding.status == "flagged"),
            key=lambda finding: (-round(finding.cases_harmed or 0), finding.p),
        )
        """Those that harm the most cases come first."""
        self._banded = {each.column for each in audit.data.groups if each.edges is not None}
        self._findings: dict[object, list[Finding]] = {}
        for finding in audit.findings:
            self._findings.setdefault(group_key(finding.group), []).append(finding)
        self._groups: dict[tuple[str, ...], list[Group]] = {}
        for figure in audit.estimates:
            if figure.metric == "cases" and figure.analysis == "performance":
                self._groups.setdefault(tuple(figure.group), []).append(figure.group)

    def estimate(self, metric: str, group: Group | None = None) -> Estimate | None:
        """Of `performance`. For the other analyses, ask `figures`."""
        return self.figures.estimate(metric, group)

    def count(self, metric: str = "cases", group: Group | None = None) -> int:
        """A count of `performance`. `cases` is the evidence, so it ignores sampling weights."""
        estimate = self.estimate(metric, group)
        if metric == "cases":
            estimate = estimate or self.figures.estimate(metric, group, "selection")
            return estimate.n if estimate else 0
        return round(estimate.value) if estimate else 0

    def mass(self, group: Group | None = None, analysis: str = "performance") -> float:
        """The cases that the rows stand for, which is more than `count` under sampling weights."""
        estimate = self.figures.estimate("cases", group, analysis)
        return estimate.value if estimate else self.count("cases", group)

    def labels(self, column: str) -> tuple[str, ...]:
        return next((each.labels for each in self.audit.data.groups if each.column == column), ())

    def findings(self, group: Group) -> list[Finding]:
        return self._findings.get(group_key(group), [])

    def finding(self, code: str, group: Group) -> Finding | None:
        return next((f for f in self.findings(group) if f.code == code and not f.at), None)

    def is_flagged(self, code: str, group: Group) -> bool:
        finding = self.finding(code, group)
        return finding is not None and finding.status == "flagged"

    def waived_until(self, findings: Iterable[Finding]) -> datetime.date | None:
        """None unless every one of them is accepted."""
        approval = self.audit.approval
        waivers = [approval.waiver_of(finding) for finding in findings] if approval else []
        return min(w.expires for w in waivers if w) if waivers and all(waivers) else None

    def groups(self, *columns: str) -> list[Group]:
        return self._groups.get(columns, [])

    @cached_property
    def single_groups(self) -> list[Group]:
        return [group for column in self.columns for group in self.groups(column)]

    @cached_property
    def combinations(self) -> list[Group]:
        return [group for key, groups in self._groups.items() if len(key) == 2 for group in groups]

    def shown(
        self, groups: Iterable[Group], most: int = MOST_ROWS, first: Sequence[Group] = ()
    ) -> list[Group]:
        """Those that must come `first`, the flagged and the largest, kept in their own order."""
        first = first[:most]

        def weight(group: Group) -> tuple[bool, float, int]:
            harms = (f.cases_harmed or 1 for f in self.findings(group) if f.status == "flagged")
            return group in first, max(harms, default=0), self.count("cases", group)

        groups = list(groups)
        kept = sorted(range(len(groups)), key=lambda i: weight(groups[i]), reverse=True)[:most]
        return [groups[index] for index in sorted(kept)]

    def column(self, column: str) -> str:
        """Its name, which says so where its numbers are cut into bands."""
        name = self.spoken(column)
        return self.words.say("{column} band", column=name) if column in self._banded else name

    def spoken(self, column: str) -> str:
        """Its name as words, for the middle of a sentence."""
        return _isolated(shortened(plain(self.words.labels.get(column) or spoken(column))))

    def label(self, group: Group, *, whole: bool = False) -> str:
        """For a table or a chart that already says which column it is about."""
        if not group:
            return self.words.say("All {cases}")
        if len(group) > 1:
            return self.name(group)
        (value,) = group.values()
        w = self.words
        text = {BLANK: w.say("(blank)"), RARE: w.say("(rare values)")}.get(value) or plain(value)
        text = text if whole else self._short_labels.get(value) or shortened(text)
        return _isolated(text) + FOLDED * self.has_folded(group)

    def has_folded(self, group: Group) -> bool:
        """Whether its figures take in the cases of a group that is too small to show."""
        return any(group.get(fold.column) == fold.into for fold in self.audit.folds)

    def folded_note(self) -> str:
        return FOLDED + self.words.say("Includes a few {cases} from groups too small to show.")

    def row_label(self, group: Group, *, named: bool = False) -> str:
        """For a chart with no table beside it to warn of a small group."""
        few = self.count("cases", group) < FEW_CASES
        label = self.name(group) if named else self.label(group)
        return f"{label} ({self.words.say('few')})" if few else label

    def thin_note(self, figures: Iterable[str]) -> str:
        """What the asterisk means, if one of the figures has it. Starts with a space."""
        if any(figure.endswith(THIN) for figure in figures):
            return " " + self.words.say("*Rests on fewer than {n} {cases}.", n=THIN_FIGURE)
        return ""

    def name(self, group: Group) -> str:
        """For a sentence. A value such as `1`, `No` or `< 25` brings its column's name along."""
        if len(group) > 1:
            return "\u00a0+\u00a0".join(
                self.name({column: value}) for column, value in group.items()
            )
        for column, value in group.items():
            if (answer := self._as_answer(column, value)) is not None:
                w, about = self.words, self.spoken(column)
                named = (
                    w.say("“{column}”", column=about)
                    if answer
                    else w.say("no “{column}”", column=about)
                )
                return named + FOLDED * self.has_folded(group)
            if not self._stands_alone(value):
                is_band = value == BLANK or value[0] in "<>≤≥" or bool(set(value) & set("–-"))
                return f"{self.spoken(column)}{' ' if is_band else ' = '}{self.label(group)}"
        return self.label(group)

    def full_name(self, group: Group) -> str:
        """For page one and other places where groups of several columns meet."""
        if len(group) == 1 and (label := self.label(group))[:1].isalpha():
            (value,) = group.values()
            if len(value) > 1 and value.lower() not in _MEANINGLESS_ALONE:
                return f"{label} ({self.column(*group)})"
        return self.name(group)

    def who(self, group: Group) -> str:
        """A group's cases to follow "for" or "among": "Fibre customers", "the Fibre group"."""
        w = self.words
        if not group:
            return w.say("all {cases}")
        if len(group) > 1:
            return w.say("{cases} in {name}", name=self.name(group))
        ((column, value),) = group.items()
        about, label = self.spoken(column), self.label(group)
        answer = self._as_answer(column, value)
        if value == BLANK:
            return w.say("{cases} with {column} blank", column=about)
        if answer:
            return w.say("{cases} with “{column}”", column=about)
        if answer is not None:
            return w.say("{cases} without “{column}”", column=about)
        if self._stands_alone(value) and len(value.split()) < 3 and not set(value) & set(digits):
            if w.nouns.cases:
                return w.say("{label} {cases}", label=label)
            return w.say("the {label} group", label=label)  # or "cases among cases"
        label = f"“{label}”" if value[0].isalpha() and len(value) > 1 else label
        return w.say("{cases} with {column} {label}", column=about, label=label)

    def scale(self, metric: str) -> int:
        """What a share is counted out of: 100, or more where it is rare overall."""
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
            if self.audit.scoring.kind != "probability":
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
            return sign + w.percent(round(value, 2 + (abs(value) < 0.0995) + extra_digits))
        digits, error = 2 if declared.better == "zero" else 3, self.estimate("mae")
        if value and error and error.value and declared.better is None:
            digits = min(max(digits, math.ceil(math.log10(abs(value) / error.value)) + 2), 12)
        digits += extra_digits
        return sign + w.score(float(f"{value:.{digits}g}") if abs(value) >= 1e4 else value, digits)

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
        return self.words.say("likely {low} to {high}", low=low, high=high)

    def _ends(self, metric: str, low: float, high: float) -> tuple[str, str]:
        """A narrow range gets a further decimal, as "9 to 9" would read as certainty."""
        ends = self.value(metric, low), self.value(metric, high)
        if ends[0] != ends[1] or low == high:
            return ends
        if METRICS[metric].unit in ("amount", "percent"):
            return self._sized(metric, low, 1), self._sized(metric, high, 1)
        is_decimal = METRICS[metric].unit == "decimal"
        scale, decimals = (1, 4) if is_decimal else (self.scale(metric), 1)
        steps = scale * 10**decimals
        outward = math.floor(low * steps), math.ceil(high * steps)
        first, last = (self.words.number(end / 10**decimals, decimals) for end in outward)
        return first, last

    @cached_property
    def _short_labels(self) -> dict[str, str]:
        return shortened_apart(self._label_uses)

    @cached_property
    def _label_uses(self) -> Counter[str]:
        return Counter(label for identity in self.audit.data.groups for label in identity.labels)

    def _as_answer(self, column: str, value: str) -> bool | None:
        """Whether a value says yes or no to its column. Among other codes, 1 says neither."""
        if (word := value.lower()) not in YES_WORDS | NO_WORDS:
            return None
        words = {label.lower() for label in self.labels(column)} - {BLANK}
        is_clear = words <= YES_WORDS | NO_WORDS or (len(word) > 1 and word.isalpha())
        return word in YES_WORDS if is_clear else None

    def _stands_alone(self, value: str) -> bool:
        letters = sum(character.isalpha() for character in value)
        is_word = (
            letters >= 2 + (not value[:1].isalpha()) and value.lower() not in _MEANINGLESS_ALONE
        )
        return is_word and self._label_uses[value] <= 1


def _isolated(text: str) -> str:
    """Keeps a right-to-left name from reordering the figures beside it."""
    if any(unicodedata.bidirectional(character) in ("R", "AL") for character in text):
        return f"\u2068{text}\u2069"
    return text
