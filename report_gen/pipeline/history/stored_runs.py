"""Runs of earlier periods: which revision of each is alike enough to compare with."""

import logging
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

from msgspec.structs import replace

from report_gen.errors import ReportGenError
from report_gen.inputs.parse.text import fold
from report_gen.pipeline.history.carrying import known_identity, slimmed
from report_gen.pipeline.scored import AuditInput
from report_gen.results import Audit, GroupIdentity, Scoring
from report_gen.results.period import Period
from report_gen.results.questions.history import MONTHS_SHOWN, Mismatch
from report_gen.settings import Settings

log = logging.getLogger("report_gen")


class Revision(Protocol):
    """One stored run, not yet read."""

    @property
    def period(self) -> str: ...
    def open(self) -> Audit: ...


@dataclass(frozen=True)
class Chosen:
    run: Audit
    difference: Mismatch | None
    """Why no revision of its period can be compared, if none can."""


class StoredRuns:
    """Opens a run only when it is asked for, and keeps only what a comparison needs of it."""

    def __init__(
        self,
        revisions: Sequence[Revision],
        settings: Settings,
        period: Period | None,
        reference: Any = None,
    ) -> None:
        """`revisions` are oldest first. `reference` is the source that --reference names."""
        self._settings, self._reference = settings, reference
        self._revisions: dict[str, list[Revision]] = defaultdict(list)
        self._opened: dict[int, Audit | None] = {}
        earlier, shorter = set(), set()
        for revision in revisions:
            own = Period.parse(revision.period)
            self._revisions[revision.period].append(revision)
            if period and own.unit == period.unit and own < period:
                earlier.add(revision.period)
            elif settings.date and (period is None or own.months < period.months):
                shorter.add((-own.months, revision.period))
        self.periods = sorted(earlier)
        self._latest_shorter = max(shorter)[1] if shorter else None
        oldest = str(period - (MONTHS_SHOWN - 1)) if period else ""
        self.recent = [name for name in self.periods if name >= oldest] or self.periods[-1:]
        """The periods in the window or, after a long pause, the last one before it."""

    @cached_property
    def reference(self) -> Audit | None:
        """The run that --reference names, where it names no table."""
        if not names_a_run(self._reference):
            return None
        from report_gen.publish.archive import open_run

        return slimmed(open_run(Path(self._reference).expanduser()))

    def known_groups(self) -> tuple[GroupIdentity, ...]:
        """The latest bands and labels of each column. Those of a reference run prevail.

        A first quarter takes the bands of its months, or the slivers between the two sets of bands
        would follow by subtraction.
        """
        runs = [self._likeliest(period) for period in self.recent]
        known: dict[str, GroupIdentity] = {}
        if not runs and self._latest_shorter and (part := self._likeliest(self._latest_shorter)):
            known = {identity.column: identity for identity in part.data.groups if identity.edges}
        for run in filter(None, (*runs, self.reference)):
            for identity in run.data.groups:
                if latest := known_identity(run, identity, known.get(identity.column)):
                    known[identity.column] = latest
        return tuple(known.values())

    def chosen(self, period: str, scored: AuditInput) -> Chosen | None:
        """The latest revision that can be compared: a trial with other options displaces none."""
        best: tuple[tuple[bool, ...], Chosen] | None = None
        for run in self._latest_first(period):
            difference = difference_of(run, scored, self._settings) or _other_side(run, scored)
            fit = (not difference, *_fit(run, self._settings))
            if best is None or fit > best[0]:
                best = fit, Chosen(run, difference)
            if all(fit):
                break
        return best[1] if best else None

    def _likeliest(self, period: str) -> Audit | None:
        """As `chosen`, but by the options alone, since the table is not read yet."""
        first = None
        for run in self._latest_first(period):
            if _same_options(run.settings, self._settings) and all(_fit(run, self._settings)):
                return run
            first = first or run
        return first

    def _latest_first(self, period: str) -> Iterator[Audit]:
        """A period's revisions, up to one that cannot be read: older ones may be stale."""
        for place, revision in enumerate(reversed(self._revisions[period])):
            if id(revision) not in self._opened:
                last = next(filter(None, reversed(self._opened.values())), None)
                self._opened[id(revision)] = None
                try:
                    self._opened[id(revision)] = slimmed(revision.open(), last)
                except ReportGenError as error:
                    what = f"An earlier revision of {period}" if place else period
                    log.warning("%s is left out of the history. %s", what, error)
            if (run := self._opened[id(revision)]) is None:
                return
            yield run


def names_a_run(source: Any) -> bool:
    """Whether --reference is a run folder or its audit, and not a table."""
    if not isinstance(source, str | os.PathLike):
        return False
    path = Path(source).expanduser()
    if path.is_dir():
        return any((path / name).exists() for name in ("audit.json", "manifest.json"))
    if path.suffix.lower() != ".json" or not path.is_file():
        return False
    with path.open("rb") as file:
        return b"".join(file.read(64).split()).startswith(b'{"format":')


def difference_of(run: Audit, scored: AuditInput, settings: Settings) -> Mismatch | None:
    then, now = run.settings, scored.ledger
    # Left to the default, 1, true and yes are one answer, however an export spells it.
    both_default = then.positive is None and settings.positive is None
    same_yes = both_default or _same(run.data.positive, now.positive)
    same_outcome = same_yes and _same(then.outcome, settings.outcome)
    if run.data.has_outcomes and now.has_outcomes and not same_outcome:
        return "outcome"
    by_model = scored.modelled is not None and scored.modelled.facts.own_decisions
    moves = bool(run.scoring.top or (by_model and run.model and run.model.own_decisions))
    if _rule(run.scoring, moves) != _rule(scored.cases.scoring, moves):
        return "threshold"
    if not _same(then.prediction, settings.prediction):
        return "threshold"
    if (then.cluster is None) != (settings.cluster is None):
        return "cluster"
    return None if (then.weight is None) == (settings.weight is None) else "weight"


def _other_side(run: Audit, scored: AuditInput) -> Mismatch | None:
    """`outcome` where the two know outcomes on different sides of the threshold."""
    both_known = run.data.has_outcomes and scored.ledger.has_outcomes
    differ = run.data.outcomes_only_for != scored.ledger.outcomes_only_for
    return "outcome" if both_known and differ else None


def _rule(scoring: Scoring, moves: bool) -> Scoring:
    """The decision rule, less a threshold that `moves`, as under --top or a model's decisions."""
    return replace(scoring, threshold=None) if moves else scoring


def _same(first: str | None, second: str | None) -> bool:
    return fold(first or "") == fold(second or "")


def _same_options(then: Settings, now: Settings) -> bool:
    names = "threshold", "top", "lower_is_positive", "bands", "no_bands"
    return _same(then.outcome, now.outcome) and all(
        getattr(then, name) == getattr(now, name) for name in names
    )


def _fit(run: Audit, settings: Settings) -> tuple[bool, ...]:
    """What makes one comparable revision better than another, the weightiest first."""
    then = run.settings
    return (
        run.data.has_outcomes,
        _same(then.score, settings.score) and then.model_version == settings.model_version,
        run.data.missing_days is None,
        set(map(fold, then.groups)) >= set(map(fold, settings.groups)),
    )
