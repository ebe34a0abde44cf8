"""Approval rules and waivers."""

import datetime

from report_gen.settings.table import Table


class Rule(Table, frozen=True):
    metric: str
    at_least: float | None = None
    at_most: float | None = None
    each: str | None = None


class Waiver(Table, frozen=True):
    reason: str
    by: str
    expires: datetime.date
