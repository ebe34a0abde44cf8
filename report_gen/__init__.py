"""Audit a model group by group, and write a report for the business owner."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from report_gen.errors import DataError, ReportGenError, SettingsError
from report_gen.version import __version__

if TYPE_CHECKING:
    from report_gen.api import Result, audit, decide, digest, load

__all__ = [
    "DataError",
    "ReportGenError",
    "Result",
    "SettingsError",
    "__version__",
    "audit",
    "decide",
    "digest",
    "load",
]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `report-gen --help` does not wait for NumPy.
    if name in __all__:
        return getattr(import_module("report_gen.api"), name)
    raise AttributeError(f"module 'report_gen' has no attribute {name!r}")
