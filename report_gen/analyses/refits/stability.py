"""Would it hold after retraining? The same figures and gaps, over repeated splits."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit

from report_gen.analyses.core.grouping import Grouping, by_column, whole
from report_gen.analyses.core.measured import Values, to_figures
from report_gen.analyses.core.tallies import Tallies
from report_gen.analyses.main_metric import measure_model
from report_gen.analyses.refits.retesting import can_retest, retest
from report_gen.cases import Scored
from report_gen.declarations import METRICS
from report_gen.results import FEWEST_SHOWN, Figure, Finding
from report_gen.results.findings import Gap, check_key
from report_gen.results.questions.refits import Repeat, Unusual
from report_gen.settings import Sizes
from report_gen.stats.arrays import Floats, divide


class Stability:
    """Takes the splits one at a time, and keeps only their figures."""

    def __init__(
        self, audited: Scored, columns: Sequence[str], findings: Sequence[Finding], decides: bool
    ) -> None:
        """Without `decides`, the decisions were given with the data, and no refit can make them."""
        self.splits = 0
        self._columns, self._decides = columns, decides
        self._audited = self._measured(audited)
        self._values: dict[tuple[int, str], list[Floats]] = {}
        self._findings = {
            check_key(finding): finding
            for finding in findings
            if (finding.status == "flagged" or finding.cases_to_settle)
            and can_retest(finding)
            and set(finding.group) <= set(columns)
            and (decides or METRICS[finding.metric].needs != "decision")
        }
        self._tested: Counter[object] = Counter()
        self._held: Counter[object] = Counter()

    def add(self, split: Scored) -> None:
        self.splits += 1
        for place, (tallies, measured) in enumerate(self._measured(split)):
            for metric, values in measured.items():
                aligned = _aligned(tallies.grouping, values, self._audited[place][0].grouping)
                self._values.setdefault((place, metric), []).append(aligned)
        for comparison in retest(split, self._findings.values()):
            key = check_key(comparison)
            if comparison.gaps and (finding := self._findings.get(key)):
                self._tested[key] += 1
                self._held[key] += all(_holds(finding, gap) for gap in comparison.gaps)

    def figures(self) -> list[Figure]:
        """Each metric's mean, lowest and highest over the splits.

        A figure's `n` is the number of splits in which it could be computed.
        """
        figures = []
        for (place, metric), rows in self._values.items():
            tallies, values = self._audited[place][0], np.array(rows)
            splits, mean, _ = _moments(values)
            summaries = {"mean": mean, "min": np.fmin.reduce(values), "max": np.fmax.reduce(values)}
            applies = metric != "auc" or tallies.cases.score is not None
            reason = "too-few-cases" if applies else "needs-score"
            for name, summary in summaries.items():
                figures += to_figures(
                    "stability", tallies, f"{metric}_{name}", Values(summary, splits, None, reason)
                )
        return figures

    def repeats(self) -> tuple[Repeat, ...]:
        return tuple(
            Repeat(finding.code, finding.group, finding.at, self._held[key], self._tested[key])
            for key, finding in self._findings.items()
        )

    def unusual(self, sizes: Sizes) -> tuple[Unusual, ...]:
        """Outside every split, and further from their mean than 19 in 20 new splits would be."""
        found = []
        for (place, metric), rows in self._values.items():
            (tallies, measured), values = self._audited[place], np.array(rows)
            audited, lower_is_better = measured[metric], METRICS[metric].better == "lower"
            splits, mean, deviation = _moments(values)
            usual = stdtrit(np.maximum(splits - 1, 1), 0.975) * deviation
            usual *= np.sqrt(1 + divide(1, splits))
            matters = (
                sizes.auc if metric == "auc" else sizes.rate * (mean if metric == "mae" else 1)
            )
            outside = (audited < np.fmin.reduce(values)) | (audited > np.fmax.reduce(values))
            far = outside & (np.abs(audited - mean) > np.maximum(usual, matters))
            found += [
                Unusual(
                    tallies.grouping.groups[i],
                    metric,
                    bool(audited[i] > mean[i]) != lower_is_better,
                )
                for i in np.flatnonzero(far)
            ]
        return tuple(found)

    def _measured(self, cases: Scored) -> list[tuple[Tallies[Scored], dict[str, Floats]]]:
        columns = [by_column(column) for column in cases.groups if column.name in self._columns]
        found = []
        for grouping in (whole(cases), *columns):
            tallies, measured = measure_model(cases, grouping)
            if not self._decides:
                measured.pop("recall", None)
            shown = tallies.size >= FEWEST_SHOWN
            found.append((tallies, {m: np.where(shown, v, np.nan) for m, v in measured.items()}))
        return found


def _holds(finding: Finding, gap: Gap) -> bool:
    """On the same side, and large enough to matter."""
    assert finding.gap is not None and finding.size_that_matters is not None
    return gap.size * finding.gap.size > 0 and abs(gap.size) >= finding.size_that_matters


def _aligned(grouping: Grouping, values: Floats, audited: Grouping) -> Floats:
    """One value for each audited group; NaN where these cases give none."""
    labels = (tuple(group.values()) for group in grouping.groups)
    by_label = dict(zip(labels, values.tolist(), strict=True))
    return np.array([by_label.get(tuple(group.values()), np.nan) for group in audited.groups])


def _moments(values: Floats) -> tuple[Floats, Floats, Floats]:
    """Over the splits that have a value: their number, mean and standard deviation."""
    splits = np.isfinite(values).sum(axis=0).astype(float)
    mean = divide(np.nansum(values, axis=0), splits)
    squares = np.nansum((values - mean) ** 2, axis=0)
    return splits, mean, np.sqrt(divide(squares, np.maximum(splits - 1, 0)))
