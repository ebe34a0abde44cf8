"""What passes from one period's audit into another's, and under which labels.

A group of under five cases passes nothing on, not even its label.
"""

from collections.abc import Iterable, Iterator, Sequence
from sys import intern
from typing import TypeVar

from msgspec.structs import replace

from report_gen.declarations import CHECKS
from report_gen.inputs.parse.text import fold
from report_gen.results import (
    FEWEST_SHOWN,
    At,
    Audit,
    Estimate,
    Figure,
    Finding,
    Group,
    GroupIdentity,
    Ledger,
)
from report_gen.results.figures import GroupKey, group_key
from report_gen.results.ledger import BLANK
from report_gen.results.questions.history import Followed
from report_gen.results.questions.history_sums import GroupSums, PeriodSums

AnyGrouped = TypeVar("AnyGrouped", Figure, Finding, Followed, GroupSums)

_MOST_COMBINATIONS = 200
_NOWHERE: At = {}


def slimmed(run: Audit, other: Audit | None = None) -> Audit:
    """A stored run without what no comparison reads, so that a year of them fits in memory.

    It shares the reference of the `other` slimmed run, where they carry the same one.
    """
    own = "performance" if run.data.has_outcomes else "selection"
    figures = [figure for figure in run.estimates if figure.analysis in (own, "calibration")]
    kept = carried(figures, run.findings, protected=run.format > 1)
    history = run.history and replace(run.history, sums=shown_sums(run.history.sums, kept))
    before, holder = other and other.history and other.history.reference, run
    if other and history and before and before.sums and before == history.reference:
        history, holder = replace(history, reference=before), other
    reference = [figure for figure in holder.estimates if figure.analysis == "reference"]
    return Audit(
        format=run.format,
        version=run.version,
        name=run.name,
        date=run.date,
        settings=run.settings,
        data=run.data,
        scoring=run.scoring,
        clusters=run.clusters,
        folds=run.folds,
        model=run.model,
        history=history,
        sums=run.sums and shown_sums(run.sums, kept),
        findings=to_follow(run.findings),
        estimates=[*_compact(f for f in figures if group_key(f.group) in kept), *reference],
    )


def to_follow(findings: Iterable[Finding]) -> list[Finding]:
    """Those that can open or close a finding, and one of each other kind to show that it ran."""
    kept: dict[object, Finding] = {}
    for finding in findings:
        settles = finding.status in ("flagged", "clear") and CHECKS[finding.code].followed
        kind = finding.code, *finding.group, *finding.at, finding.at.get("column"), finding.reason
        kept.setdefault(id(finding) if settles else kind, finding)
    return list(kept.values())


def _compact(figures: Iterable[Figure]) -> Iterator[Figure]:
    """The figures, sharing their groups and names, of which JSON gives each its own copy."""
    groups: dict[GroupKey, Group] = {}
    for figure in figures:
        yield replace(
            figure,
            analysis=intern(figure.analysis),
            metric=intern(figure.metric),
            group=groups.setdefault(group_key(figure.group), figure.group),
            at=figure.at or _NOWHERE,
        )


def carried(
    figures: Iterable[Figure], findings: Iterable[Finding] = (), *, protected: bool = True
) -> set[GroupKey]:
    """The groups whose figures may pass on: no tiny one, and only some of the combinations.

    Where tiny groups were not `protected` from subtraction, as in format 1, the smallest other
    group of their column stays behind too, and so do all combinations.
    """
    sizes = {
        group_key(figure.group): figure.n
        for figure in reversed(list(figures))
        if figure.metric == "cases" and isinstance(figure, Estimate) and not figure.at
    }
    tiny = {key for key, size in sizes.items() if key and size < FEWEST_SHOWN}
    largest = sorted(sizes.keys() - tiny, key=lambda key: (-sizes[key], sorted(key)))
    kept = {frozenset(), *(key for key in largest if len(key) == 1)}
    if tiny and not protected:
        smallest = {column: key for key in largest if len(key) == 1 for column, _ in key}
        return kept - {smallest.get(column) for key in tiny if len(key) == 1 for column, _ in key}
    flagged = {group_key(f.group) for f in findings if f.status == "flagged"}
    pairs = [key for key in largest if len(key) > 1]
    return kept.union(pairs[:_MOST_COMBINATIONS], flagged.intersection(pairs))


def shown_sums(sums: PeriodSums, kept: set[GroupKey]) -> PeriodSums:
    """A group with scores and no outcomes has no figures, and stays for its bins."""
    groups = (s for s in sums.groups if group_key(s.group) in kept or (s.bins and not s.sums))
    return replace(sums, groups=tuple(groups))


def known_identity(
    run: Audit, identity: GroupIdentity, older: GroupIdentity | None
) -> GroupIdentity | None:
    """A column's bands, and the latest label of each group. None where the column was blank."""
    seen = {figure.group.get(identity.column) for figure in run.estimates}
    bands = len(identity.edges) + 1 if identity.edges else 0
    pairs = enumerate(zip(identity.keys, identity.labels, strict=True))
    labels = {key: label for place, (key, label) in pairs if place < bands or label in seen}
    if labels.keys() <= {BLANK}:
        return None
    if older and older.edges == identity.edges:
        before = zip(older.keys, older.labels, strict=True)
        labels |= {key: label for key, label in before if key not in labels}
    return replace(identity, keys=tuple(labels), labels=tuple(labels.values()))


class Relabelling:
    """From a run's spellings to today's. Columns that are gone, or cut otherwise, are dropped."""

    def __init__(self, then: Ledger, now: Ledger) -> None:
        today = {fold(identity.column): identity for identity in now.groups}
        self._columns: dict[str, tuple[str, dict[str, str]]] = {}
        self._recut = set()
        for old in then.groups:
            new = today.get(fold(old.column))
            if new and new.edges == old.edges:
                labels = dict(zip(new.keys, new.labels, strict=True))
                pairs = zip(old.keys, old.labels, strict=True)
                self._columns[old.column] = new.column, {v: labels.get(k, v) for k, v in pairs}
            elif new:
                self._recut.add(old.column)
        self._same = all(
            (old, list(labels)) == (new, list(labels.values()))
            for old, (new, labels) in self._columns.items()
        )

    def of(self, entries: Iterable[AnyGrouped]) -> list[AnyGrouped]:
        return [
            entry
            if self._same
            else replace(entry, group=dict(map(self._renamed, entry.group.items())))
            for entry in entries
            if entry.group.keys() <= self._columns.keys()
        ]

    def of_sums(self, sums: PeriodSums, inputs: Sequence[str]) -> PeriodSums:
        """The sums under today's labels.

        `inputs` are the columns whose drift is measured today.
        """
        names = {fold(name): name for name in inputs}
        return replace(
            sums,
            groups=tuple(
                replace(s, sums={m: s.of(m) for m in s.sums}) for s in self.of(sums.groups)
            ),
            inputs=tuple(
                replace(column, column=names[fold(column.column)])
                for column in sums.inputs
                if fold(column.column) in names and column.column not in self._recut
            ),
        )

    def _renamed(self, part: tuple[str, str]) -> tuple[str, str]:
        column, labels = self._columns[part[0]]
        return column, labels.get(part[1], part[1])
