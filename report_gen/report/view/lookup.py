"""An audit's figures and findings, by group."""

import datetime
from collections.abc import Iterable, Sequence
from functools import cached_property

from report_gen.report.words.language import Words
from report_gen.results import Audit, Estimate, FigureIndex, Finding, Group
from report_gen.results.figures import group_key
from report_gen.results.findings import check_key
from report_gen.results.questions.causes import Cause

MOST_ROWS, MOST_APPENDIX_ROWS = 12, 20
THIN_FIGURE = 30
"""A figure from fewer cases gets an asterisk."""


class Lookup:
    def __init__(self, audit: Audit) -> None:
        self.audit, self.settings = audit, audit.settings
        self.words = Words(audit.settings, audit.data.positive, audit.scoring.task)
        self.figures = FigureIndex(audit.estimates)
        self.columns = [identity.column for identity in audit.data.groups]
        self.flagged = sorted(
            (finding for finding in audit.findings if finding.status == "flagged"),
            key=lambda finding: (-round(finding.cases_harmed or 0), finding.p),
        )
        """Those that harm the most cases come first."""
        self._flagged = {check_key(finding): finding for finding in self.flagged}
        self._findings: dict[object, list[Finding]] = {}
        for finding in audit.findings:
            self._findings.setdefault(group_key(finding.group), []).append(finding)
        self._groups: dict[tuple[str, ...], list[Group]] = {}
        for figure in audit.estimates:
            if figure.metric == "cases" and figure.analysis == "performance":
                self._groups.setdefault(tuple(figure.group), []).append(figure.group)

    def estimate(self, metric: str, group: Group | None = None) -> Estimate | None:
        """A figure of `performance`. For the other analyses, ask `figures`."""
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

    def findings_of(self, cause: Cause) -> list[Finding]:
        """The findings that a cause explains, its own first."""
        return [self._flagged[check_key(key)] for key in cause.explains]

    def explained_by(self, causes: Iterable[Cause]) -> list[Finding]:
        return [finding for cause in causes for finding in self.findings_of(cause)]

    @cached_property
    def faults(self) -> list[Cause]:
        return [cause for cause in self.audit.causes if cause.nature == "fault"]

    @property
    def knows_training(self) -> bool:
        """Whether the audit could check that the model was not trained on these cases."""
        return bool(self.settings.train or (self.audit.model and self.audit.model.baseline))

    def waived_until(self, findings: Iterable[Finding]) -> datetime.date | None:
        """When the first of their waivers expires. None unless every finding is accepted."""
        approval = self.audit.approval
        waivers = [approval.waiver_of(finding) for finding in findings] if approval else []
        return min(w.expires for w in waivers if w) if waivers and all(waivers) else None

    def groups(self, *columns: str) -> list[Group]:
        return self._groups.get(columns, [])

    @cached_property
    def single_groups(self) -> list[Group]:
        return [group for column in self.columns for group in self.groups(column)]

    @cached_property
    def informative_groups(self) -> list[Group]:
        """The single groups for a further table. Of many, the tiny ones would show only noise."""
        flagged, every = [finding.group for finding in self.flagged], self.single_groups
        if len(every) <= MOST_APPENDIX_ROWS:
            return every
        return [g for g in every if self.count("cases", g) >= THIN_FIGURE or g in flagged]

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
