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
    title: str
    owner: str = ""
    when: str = ""
    label: str
    headline: str
    trend: str = ""
    rules: str = ""
    cause: str = ""
    action: str

    @property
    def rank(self) -> tuple[int, bool, bool]:
        """The row's sort key, worst first.

        Within a verdict, an unmet rule comes first, and then what is getting worse.
        """
        return (
            get_args(RowVerdict).index(self.verdict),
            self.exit_code != 4,
            self.direction != "worse",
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
