"""Failures that a user can act on. Each message names the cause and the remedy."""

import re
from collections.abc import Iterable


class ReportGenError(Exception):
    """A fault in the program or the machine, and the base of every other error."""

    exit_code = 1


class SettingsError(ReportGenError, ValueError):
    """Wrong options or settings, a missing column among them."""

    exit_code = 2


class DataError(ReportGenError, ValueError):
    """The data cannot be audited."""

    exit_code = 3


class LateDataError(DataError):
    """The data for the period has not arrived."""


class MailError(ReportGenError):
    """The report was written, but not delivered."""

    exit_code = 6


class AlreadyRunningError(ReportGenError):
    exit_code = 75


def first_exit_code(codes: Iterable[int]) -> int:
    """The one to exit with, where several apply."""
    return min(codes, key=(1, 2, 3, 75, 4, 5, 6, 0).index, default=0)


def without_passwords(message: str) -> str:
    """The message, less the password of any URL in it.

    A database URL typed where a file belongs would be repeated back, into cron's mail.
    """
    message = re.sub(r"(:/+[^:/\s]*:)\S+@", r"\1***@", message)
    return re.sub(r"(?i)([?&]password=)[^&\s]+", r"\1***", message)


def first_line(text: str) -> str:
    """A library's error as one sentence. Later lines hold a query, or a stack of calls."""
    return text.strip().partition("\n")[0][:300].rstrip(". ") + "."
