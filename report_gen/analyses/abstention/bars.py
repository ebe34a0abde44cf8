"""When does the model not know? Bars are set on calibration cases and checked on the others."""

import numpy as np
from msgspec.structs import replace

from report_gen.analyses.abstention.sets import SetCounts, states
from report_gen.analyses.core.comparisons import to_comparisons
from report_gen.analyses.core.coverage import (
    CHECK,
    TOO_FEW,
    checked_grouping,
    coverage_gaps,
    set_apart,
    untested_coverage,
)
from report_gen.analyses.core.grouping import Grouping, whole
from report_gen.analyses.core.measured import Measured, Values
from report_gen.analyses.core.tallies import Tallies
from report_gen.analyses.cutoffs.disclosure import disclosable, in_tiny_groups
from report_gen.cases import Cases, Column
from report_gen.results import At, Comparison, Figure
from report_gen.results.questions.abstention import (
    CLASSES,
    ENOUGH_PER_GROUP,
    Abstention,
    Bar,
    Shortfall,
)
from report_gen.results.questions.cutoffs import FEWEST_TO_SET
from report_gen.stats import conformal
from report_gen.stats.arrays import Flags, Floats, Ints, code_type, divide, pick
from report_gen.stats.quantiles import Ordered, fewest_for_coverage


def abstention(
    cases: Cases, calibration: Cases | None, coverage: float
) -> tuple[Measured, Abstention | None]:
    if cases.scoring.kind != "probability":
        return Measured([], untested_coverage(cases, "needs-probability")), None
    setting, checked, facts = set_apart(cases, calibration, coverage)
    if facts.shortfall:
        return Measured([], untested_coverage(cases)), facts
    study = _Study(setting, checked, coverage, _tiny_rows(setting, calibration or cases))
    measured, facts = study.overall(), replace(facts, bar=study.bar, neglected=study.neglected)
    if study.bar is None:
        measured.comparisons = untested_coverage(cases)
        return measured, replace(facts, shortfall=study.shortfall(fewest_for_coverage(coverage)))
    for column in cases.groups:
        figures, has_enough = study.by_group(column)
        measured += figures
        if has_enough:
            facts = replace(facts, enough_per_group=(*facts.enough_per_group, column.name))
    return measured, facts


def _tiny_rows(setting: Cases, whole_table: Cases) -> Flags | None:
    """The calibration rows whose score is that of a case in a tiny group of their table."""
    assert setting.score is not None and whole_table.score is not None
    tiny = in_tiny_groups(whole_table)
    if tiny is None:
        return None
    return np.isin(setting.score, np.setdiff1d(whole_table.score[tiny], whole_table.score[~tiny]))


class _Calibration:
    """The cases that set the bars, from the least surprising to the most."""

    def __init__(self, cases: Cases, coverage: float, tiny: Flags | None) -> None:
        assert cases.score is not None
        surprise = conformal.surprise(cases.score, cases.positive)
        # Each class is in order already, and a stable sort then only has to merge the two.
        runs = np.append(np.flatnonzero(~cases.positive), np.flatnonzero(cases.positive)[::-1])
        self._order = runs.take(np.argsort(surprise.take(runs), kind="stable"))
        self._surprise, self._count = surprise.take(self._order), pick(cases.count, self._order)
        self._weight = None if cases.weight is None else cases.weight[self._order]
        self._tiny = None if tiny is None else tiny[self._order][::-1]
        self.cases, self._coverage = cases, coverage

    def bars(self, codes: Ints, size: int) -> Values:
        ordered = Ordered(self._surprise, self._count, codes.take(self._order), size, self._weight)
        why = np.where(ordered.sizes, TOO_FEW, "no-calibration-cases")
        bars = conformal.bars(ordered, self._coverage)
        if size > 1:
            bars[ordered.sizes < FEWEST_TO_SET] = np.nan
        if self._tiny is not None:
            bars = disclosable(bars, 1 - self._surprise[::-1], self._tiny)
        return Values(bars, ordered.sizes.astype(float), None, why.tolist())

    def group_bars(self, name: str, grouping: Grouping) -> Values:
        """Groups are matched by label."""
        size = len(grouping)
        place = {group[name]: code for code, group in enumerate(grouping.groups)}
        codes = np.full(len(self.cases), size, code_type(size + 1))
        for column in self.cases.groups:
            if column.name == name:
                places = [place.get(label, size) for label in column.labels]
                codes = np.array(places, codes.dtype).take(column.codes)
        bars, n, _, why = self.bars(codes, size + 1)
        return Values(bars[:size], n[:size], None, why[:size])


class _Study:
    """The single bar, the bar per class, and which of them to use."""

    def __init__(self, setting: Cases, checked: Cases, coverage: float, tiny: Flags | None) -> None:
        self._calibration, self._checked = _Calibration(setting, coverage, tiny), checked
        self._promise = coverage
        self._bars = {
            "single": self._calibration.bars(np.zeros(len(setting), np.int8), 1),
            "per_class": self._calibration.bars(setting.positive.astype(np.int8), 2),
        }
        possible = [name for name, bars in self._bars.items() if not np.isnan(bars.value).any()]
        self._states = {name: states(checked, *self._pair(name)) for name in possible}
        tallies = Tallies(checked, whole(checked))
        self._overall = {name: SetCounts(tallies, state) for name, state in self._states.items()}
        own = SetCounts(Tallies(setting, whole(setting)), states(setting, *self._pair("single")))
        self._own_coverage = own.rate("coverage")
        self.neglected = _neglected([own, self._overall["single"]], coverage)
        self.bar: Bar | None = "single"
        if self.neglected:
            self.bar = "per_class" if "per_class" in possible else None

    def shortfall(self, needed: int) -> Shortfall:
        bars, sizes, _, _ = self._bars["per_class"]
        lacking = np.where(np.isnan(bars), sizes, np.inf).argmin()
        present = int(sizes[lacking])
        return Shortfall(max(needed, FEWEST_TO_SET, present + 1), present, CLASSES[lacking])

    def overall(self) -> Measured:
        single = self._overall["single"]
        figures = single.figure("bar", self._bars["single"], {"bar": "single"})
        bars, n, _, why = self._bars["per_class"]
        for i, name in enumerate(CLASSES):
            values = Values(bars[[i]], n[[i]], None, why[i])
            figures += single.figure("bar", values, {"bar": "per_class", "class": name})
        for name, answers in self._overall.items():
            figures += answers.figures({"bar": name}) + answers.class_figures({"bar": name})
        return Measured(figures, self._compare(self._overall[self.bar]) if self.bar else [])

    def by_group(self, audited: Column) -> tuple[Measured, bool]:
        """The sets under a bar for each group, and whether every group has cases enough for one."""
        assert self.bar is not None
        tallies = Tallies(self._checked, checked_grouping(audited, self._checked))
        shown = dict.fromkeys(("single", self.bar))
        answers = {name: SetCounts(tallies, self._states[name]) for name in shown}
        figures = [f for name in shown for f in answers[name].figures({"bar": name})]
        bars = self._calibration.group_bars(audited.name, tallies.grouping)
        figures += self._with_own_bars(tallies, bars, audited.name)
        enough = bars.n.min() / self._own_coverage.design_effect[0] >= ENOUGH_PER_GROUP
        usable = self.bar == "single" and len(bars.n) > 1 and not np.isnan(bars.value).any()
        return Measured(figures, self._compare(answers[self.bar])), bool(enough and usable)

    def _with_own_bars(self, tallies: Tallies[Cases], bars: Values, column: str) -> list[Figure]:
        """A group without a bar of its own keeps the one in use."""
        assert self.bar is not None
        codes, is_without = tallies.grouping.codes, np.isnan(bars.value)
        state = states(self._checked, bars.value, bars.value, codes)
        if is_without.any():
            state = np.where(is_without[codes], self._states[self.bar], state)
        at: At = {"bar": "per_group"}
        answers = SetCounts(tallies, state)
        total = SetCounts(self._overall["single"].tallies, state).figures(at | {"column": column})
        return answers.figure("bar", bars, at) + answers.figures(at) + total

    def _compare(self, answers: SetCounts) -> list[Comparison]:
        assert self.bar is not None
        covered, shares = answers.rate("coverage"), None
        if self.bar == "per_class":
            classes = [answers.rate("coverage", name).mass for name in CLASSES]
            shares = divide(classes, covered.mass, 0.5).T
        sizes = self._bars[self.bar].n.astype(int)
        gaps = coverage_gaps(covered, self._own_coverage, self._promise, sizes, shares)
        return to_comparisons(answers.tallies, *CHECK, [gaps])

    def _pair(self, name: str) -> tuple[Floats, Floats]:
        """The bar for no, and that for yes."""
        bars: Floats = self._bars[name].value
        return bars[:1], bars[-1:]


def _neglected(samples: list[SetCounts], promise: float) -> str | None:
    for answers in samples:
        for name in reversed(CLASSES):
            if answers.rate("coverage", name).value[0] < promise / 2:
                return name
    return None
