"""Several models' audits in one list, as plain data that round-trips through `digest.json`."""

import datetime
from typing import Literal, get_args

import msgspec

from report_gen.settings import Settings

RowVerdict = Literal["fault", "failed", "unsure", "uneven", "sound"]
"""A model's verdict, or that it has none. Worst first."""
Failure = Literal["late", "data", "settings", "changed", "locked", "stopped", "program"]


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
    def rank(self) -> tuple[int, ...]:
        """The row's sort key, worst first.

        Within a verdict, an unfit model comes first, then a drop, an unmet rule and a new fault.
        """
        return (
            get_args(RowVerdict).index(self.verdict),
            not self.unfit,
            self.direction != "worse",
            self.exit_code != 4,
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
