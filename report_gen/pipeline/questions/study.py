"""What a question is handed, and what it hands back."""

import datetime
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, get_args

from report_gen.analyses.core.measured import Measured
from report_gen.analyses.history.period_sums import Watched
from report_gen.cases import Cases
from report_gen.declarations.kinds import KINDS, ScoreKind, offered_by
from report_gen.pipeline.history.stored_runs import StoredRuns
from report_gen.pipeline.history.watches import watched
from report_gen.pipeline.scored import AuditInput
from report_gen.pipeline.sources import Progress
from report_gen.results import Audit
from report_gen.results.disclosure import Fold
from report_gen.settings import Settings
from report_gen.settings.protected import protected_columns


@dataclass(frozen=True)
class Study:
    """Everything that is known before any figure is computed."""

    scored: AuditInput
    settings: Settings
    earlier: StoredRuns
    """The stored runs of other periods."""
    day: datetime.date
    progress: Progress
    folds: tuple[Fold, ...] = ()

    @property
    def cases(self) -> Cases:
        """The cases of a yes/no model, for a question that needs `binary`."""
        assert isinstance(self.scored.cases, Cases)
        return self.scored.cases

    @cached_property
    def watched(self) -> Watched:
        """Collects the sums that the history needs. Without one, they are only stored."""
        compared = self.scored.ledger.period or self.settings.reference
        return watched(self.scored.cases, self.scored.population, self.folds, rough=not compared)

    @property
    def columns(self) -> tuple[str, ...]:
        """The group, searched and feature columns."""
        cases, modelled = self.scored.cases, self.scored.modelled
        features = modelled.facts.features if modelled else ()
        return (*(column.name for column in cases.groups), *cases.search, *features)

    @property
    def protected(self) -> tuple[str, ...]:
        return protected_columns(self.settings, self.columns)

    def offers(self, need: str) -> bool:
        """Whether the study meets a question's need.

        A need is a task (which implies outcomes), `outcomes`, a kind of score or an option.
        """
        scoring, has_outcomes = self.scored.cases.scoring, self.scored.cases.outcome is not None
        if need in KINDS:
            return has_outcomes and scoring.task == need
        if need in get_args(ScoreKind):
            return need in offered_by(scoring.kind)
        return has_outcomes if need == "outcomes" else bool(getattr(self.settings, need))


@dataclass(frozen=True)
class Answer:
    measured: Measured = field(default_factory=Measured)
    """Its comparisons are judged together with those of every other question."""
    facts: object = None
    """Stored in the field of `Audit` that has the question's key."""
    conclude: Callable[[Audit], Audit] | None = None
    """Completes the audit once the findings are known, after the questions before this one."""


class Question(NamedTuple):
    key: str
    needs: tuple[str, ...]
    """It is asked where the study offers all of these: see `Study.offers`."""
    measure: Callable[[Study], Answer]
    waits: bool = False
    """It is measured alone, after the others, which may be measured side by side in threads."""
    is_slow: bool = False
    """It is begun first, so that no thread is left to finish it alone."""
