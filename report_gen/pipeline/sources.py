from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

from report_gen.errors import SettingsError
from report_gen.settings import Settings
from report_gen.settings.options import SIDE_INPUTS

Progress = Callable[[str, int, int], None]
"""Hears what is being done, how many steps are finished, and how many there are."""


def no_progress(task: str, done: int, total: int) -> None:
    pass


@dataclass(frozen=True)
class Sources:
    """What an audit reads. Each is a path, a URL or the object itself."""

    data: Any
    calibration: Any = None
    train: Any = None
    model: Any = None
    reference: Any = None
    joins: tuple[Any, ...] = ()
    challenger: Any = None
    """A fitted model. `Settings.challenger` is then its name, and no column."""

    @classmethod
    def named_in(cls, settings: Settings) -> Self:
        if settings.data is None:
            raise SettingsError("Name the table to audit: report-gen run DATA --outcome ...")
        beside = {key: getattr(settings, key) for key in SIDE_INPUTS}
        return cls(settings.data, **beside, joins=settings.joins)
