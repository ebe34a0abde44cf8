"""Where the report is mailed."""

from report_gen.settings.table import Table


class Mail(Table, frozen=True):
    host: str
    sender: str
    to: tuple[str, ...]
