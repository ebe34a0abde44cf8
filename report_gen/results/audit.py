"""The whole audit, and its stored form."""

import datetime
from pathlib import Path
from typing import Self

import msgspec

from report_gen.declarations import ScoreKind, Task, task_of
from report_gen.errors import DataError, SettingsError
from report_gen.results.disclosure import Fold
from report_gen.results.figures import Figure
from report_gen.results.findings import Finding
from report_gen.results.ledger import Ledger
from report_gen.results.migrations import migrated
from report_gen.results.questions.abstention import Abstention
from report_gen.results.questions.approval import Approval
from report_gen.results.questions.causes import Cause, Correction
from report_gen.results.questions.challenger import Challenge
from report_gen.results.questions.cutoffs import CutOffs
from report_gen.results.questions.grades import Grades
from report_gen.results.questions.history import History
from report_gen.results.questions.history_sums import PeriodSums
from report_gen.results.questions.refits import ModelFacts
from report_gen.results.questions.remedies import Mark, Remedy
from report_gen.results.questions.validation import Validation
from report_gen.results.questions.weak_spots import Search
from report_gen.results.tasks.regression import Intervals
from report_gen.results.verdict import Verdict
from report_gen.settings import Settings

FORMAT = 2


class Scoring(msgspec.Struct, frozen=True):
    """How a score became a decision. No threshold: the decision was given."""

    kind: ScoreKind
    threshold: float | None
    lower_is_positive: bool = False
    top: str | None = None
    """`--top`. The threshold is then only that of these cases, and moves from month to month."""

    @property
    def task(self) -> Task:
        return task_of(self.kind)

    @property
    def sign(self) -> int:
        """Turns the user's score into one where higher means yes, and back."""
        return -1 if self.lower_is_positive else 1


class _Header(msgspec.Struct):
    format: int


class Audit(msgspec.Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    version: str
    name: str
    date: datetime.date
    verdict: Verdict = "unsure"
    """Set last, by `verdict_of`."""
    settings: Settings
    data: Ledger
    scoring: Scoring
    clusters: int | None = None
    pairs_skipped: tuple[tuple[str, str], ...] = ()
    """Pairs of columns with too many combinations to measure."""
    folds: tuple[Fold, ...] = ()
    """Cases that are counted with another group, as their own would follow by subtraction."""
    model: ModelFacts | None = None
    cutoffs: CutOffs | None = None
    abstention: Abstention | None = None
    intervals: Intervals | None = None
    challenger: Challenge | None = None
    search: Search | None = None
    grades: Grades | None = None
    validation: Validation | None = None
    history: History | None = None
    sums: PeriodSums | None = None
    """Of a run without a history, so that it can serve as a later run's reference."""
    approval: Approval | None = None
    protected: tuple[str, ...] = ()
    """The group, searched and feature columns that are about who people are."""
    causes: tuple[Cause, ...] = ()
    """In the report's order. Each flagged finding is in exactly one."""
    correction: Correction | None = None
    """The fitted terms, where a fault was found."""
    remedies: tuple[Remedy, ...] = ()
    mistakes: tuple[Mark, ...] | None = None
    """What marks the cases that it gets wrong. None without features or searched columns."""
    logo: str | None = None
    """A `data:` URI, so that the report can be drawn again from this alone."""
    findings: list[Finding]
    estimates: list[Figure]

    @property
    def exit_code(self) -> int:
        return self.approval.exit_code if self.approval else 0

    def to_json(self) -> bytes:
        return msgspec.json.encode(self) + b"\n"

    @classmethod
    def load(cls, run: Path) -> Self:
        """Open a run folder, or its `audit.json`."""
        path = run / "audit.json" if run.is_dir() else run
        try:
            stored = path.read_bytes()
            if (found := msgspec.json.decode(stored, type=_Header).format) > FORMAT:
                raise DataError(f"{path} has format {found}. Upgrade report-gen to open it.")
            return migrated(msgspec.json.decode(stored, type=cls))
        except OSError as error:
            raise SettingsError(f"Cannot read {path}: {error.strerror}.") from None
        except msgspec.DecodeError as error:
            raise DataError(f"{path} is not a whole audit.json: {error}.") from None
