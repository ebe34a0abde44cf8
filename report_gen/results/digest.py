"""Several models' audits in one list, as plain data that round-trips through `digest.json`."""

import datetime
from typing import Literal, get_args

import msgspec

from report_gen.settings import Settings

RowVerdict = Literal["fault", "failed", "unsure", "uneven", "sound"]
"""A model's verdict, or that it has none."""
Standing = Literal["fault", "unmet", "failed", "late", "unsure", "uneven", "sound"]
"""Where the digest's summary counts a model. Worst first."""
Failure = Literal["data", "settings", "changed", "locked", "stopped", "program", "late"]
_RULE_NOT_MET = 4


class ModelRow(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One model. `title` and what follows it are in the digest's language."""

    name: str
    verdict: RowVerdict
    period: str | None = None
    exit_code: int = 0
    """What auditing this model alone exits with."""
    failure: Failure | None = None
    reason: str | None = None
    """Why it failed, or which days an incomplete period lacks."""
    run: str | None = None
    """The name of its run folder."""
    reports: dict[str, str] = {}
    """Its full report in the digest's folder, by format."""
    direction: str | None = None
    unfit: bool = False
    """It cannot be used as it is."""
    new_fault: bool = False
    title: str
    owner: str = ""
    when: str = ""
    label: str
    headline: str
    trend: str = ""
    short_trend: str = ""
    rules: str = ""
    unmet: str = ""
    """Which rules are not met, or undecided."""
    cause: str = ""
    action: str

    @property
    def misses_a_rule(self) -> bool:
        return self.exit_code == _RULE_NOT_MET

    @property
    def standing(self) -> Standing:
        if self.misses_a_rule and self.verdict != "fault":
            return "unmet"
        return "late" if self.failure == "late" else self.verdict

    @property
    def rank(self) -> tuple[int, ...]:
        """The row's sort key, worst first.

        Within a verdict, an unfit model comes first, then a drop, an unmet rule and a new fault.
        Those that failed alike stay together.
        """
        return (
            get_args(RowVerdict).index(self.verdict),
            get_args(Failure).index(self.failure) if self.failure else 0,
            not self.unfit,
            self.direction != "worse",
            not self.misses_a_rule,
            not self.new_fault,
        )


class Digest(msgspec.Struct, frozen=True, kw_only=True):
    format: int = 1
    version: str
    name: str
    period: str | None
    date: datetime.date
    settings: Settings
    logo: str | None = None
    models: list[ModelRow]

    def to_json(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self)) + b"\n"
