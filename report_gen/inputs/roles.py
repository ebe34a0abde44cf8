"""Every kind of column, declared once. Reading, cleaning, engines and models follow from it."""

import datetime
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from report_gen.declarations import Task
from report_gen.results import GroupIdentity, Ledger
from report_gen.settings import Settings
from report_gen.settings.options import OPTIONS

TableKind = Literal["data", "reference", "calibration", "train"]
Parsing = Literal["task", "count", "weight", "keys", "day", "labels"]
"""`task` columns are read as the kind of outcome has them; `labels` once the audited rows are
known, as those choose the spellings and the bands."""
InEngine = Literal["exact", "rounded", "banded", "monthly", "identifier"]

_ALL: tuple[TableKind, ...] = ("data", "reference", "calibration", "train")
_BESIDE = _ALL[1:]


class Role(NamedTuple):
    """What a column is for."""

    setting: str
    """The key of `Settings` that names its column or columns."""
    field: str
    """Where `Rows` holds it."""
    parsed_as: Parsing
    required_in: tuple[TableKind, ...] = ("data",)
    optional_in: tuple[TableKind, ...] = ()
    """In any other table it is not read."""
    in_engine: InEngine = "exact"
    """What an engine groups the rows by."""
    may_be_feature: bool = False
    """Whether a model that takes every column gets this one."""
    chooses_rows: bool = False
    """Whether its value can leave a row out of the audit."""

    @property
    def option(self) -> str:
        """Its flag without the dashes, by which messages and `RawTable` know it."""
        return OPTIONS[self.setting].name or self.setting

    @property
    def is_varied(self) -> bool:
        """Nearly every row has a value of its own, so a dictionary would not pay."""
        return self.in_engine in ("rounded", "monthly", "identifier")

    def is_number(self, settings: Settings) -> bool:
        """Whether the options alone say that its column holds numbers, and not labels."""
        if self.setting == "challenger":
            return bool(settings.score or settings.task == "regression")
        is_amount = self.parsed_as == "task" and settings.task == "regression"
        return is_amount or self.in_engine == "rounded"

    def columns(self, settings: Settings) -> tuple[str, ...]:
        named = getattr(settings, self.setting)
        return named if isinstance(named, tuple) else (named,) * bool(named)


_SCORED = _ALL[:3]
_DECLARED = (
    Role("outcome", "outcome", "task", ("data", *_ALL[2:]), ("reference",), chooses_rows=True),
    Role("score", "score", "task", _SCORED, in_engine="rounded", chooses_rows=True),
    Role("prediction", "prediction", "task", _ALL[:2], ("calibration",), chooses_rows=True),
    Role("class_scores", "class_scores", "task", _SCORED, in_engine="rounded", chooses_rows=True),
    Role("lower", "lower", "task", optional_in=("reference",), in_engine="rounded"),
    Role("upper", "upper", "task", optional_in=("reference",), in_engine="rounded"),
    Role("challenger", "challenger", "task", in_engine="rounded"),
    Role("count", "count", "count", optional_in=_BESIDE, chooses_rows=True),
    Role("weight", "weight", "weight", optional_in=_BESIDE, in_engine="rounded", chooses_rows=True),
    # Calibration rows need their clusters: taken as independent, they would promise too much.
    Role(
        "cluster",
        "cluster",
        "keys",
        ("data", "calibration"),
        ("reference", "train"),
        in_engine="identifier",
        may_be_feature=True,
    ),
    Role("date", "month", "day", in_engine="monthly", may_be_feature=True, chooses_rows=True),
    Role("groups", "groups", "labels", ("data",), _BESIDE, "banded", may_be_feature=True),
    Role("grade", "grade", "labels", optional_in=("reference",)),
    Role("ids", "identity", "keys", ("data",), _BESIDE, "identifier", may_be_feature=True),
    Role("search", "search", "labels", optional_in=("reference",), may_be_feature=True),
)
ROLES = {role.option: role for role in _DECLARED}

Wanted = Sequence[tuple[str, str]]
"""Pairs of an option, such as `group`, and a column that it names."""


def named_in(settings: Settings, among: Callable[[Role], bool] = lambda role: True) -> list[str]:
    """The columns that the settings name."""
    return [name for role in _DECLARED if among(role) for name in role.columns(settings)]


@dataclass(frozen=True)
class Request:
    """Which of an audit's tables is being read, and what it must agree with."""

    settings: Settings
    today: datetime.date
    table: TableKind = "data"
    known: Sequence[GroupIdentity] = ()
    """Labels and bands to keep to."""
    like: Ledger | None = None
    """For a table beside the audited one: the account of that one."""
    task: Task | None = None
    """Where it is settled already."""
    is_survey: bool = False
    """Only the days or the bands are wanted, from tallies whose numbers are stand-ins."""

    @property
    def optional(self) -> set[str]:
        """The options whose columns this table may lack."""
        options = {role.option for role in _DECLARED if self.table in role.optional_in}
        has_stand_in = self.table == "data" and self.settings.reference
        return options | {"outcome"} if has_stand_in else options

    @property
    def wanted(self) -> Wanted:
        return [
            (role.option, name)
            for role in _DECLARED
            if self.table in (*role.required_in, *role.optional_in)
            and not (role.option == "score" and self.settings.model)
            for name in role.columns(self.settings)
        ]

    def identity_of(self, column: str) -> GroupIdentity | None:
        return next((known for known in self.known[::-1] if known.column == column), None)
