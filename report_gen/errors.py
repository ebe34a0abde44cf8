"""Failures that a user can act on. Each message names the cause and the remedy."""


class ReportGenError(Exception):
    """A fault in the program or the machine, and the base of every other error."""

    exit_code = 1


class SettingsError(ReportGenError, ValueError):
    """Wrong options or settings, a missing column among them."""

    exit_code = 2


class DataError(ReportGenError, ValueError):
    """The data cannot be audited."""

    exit_code = 3


class MailError(ReportGenError):
    """The report was written, but not delivered."""

    exit_code = 6


class AlreadyRunningError(ReportGenError):
    exit_code = 75


def first_line(text: str) -> str:
    """Of a library's error, as a sentence. Later lines hold a query, or a stack of calls."""
    return text.strip().partition("\n")[0][:300].rstrip(". ") + "."
