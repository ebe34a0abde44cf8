"""Comparisons in, findings out."""

from report_gen.checks.judging import judge

__all__ = ["judge"]
