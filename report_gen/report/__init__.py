"""An `Audit` becomes sentences, charts and files. Each format loads its libraries on use."""

from pathlib import Path
from typing import NamedTuple

from report_gen.results import Audit


class Letter(NamedTuple):
    subject: str
    body: str
    html: str
    """The body's twin."""


def render(audit: Audit, format: str, *, templates: Path | None = None) -> bytes:
    if format == "json":
        return audit.to_json()
    from report_gen.report.document import compose

    if format == "pdf":
        from report_gen.report.writers.pdf import to_pdf

        return to_pdf(compose(audit), templates)
    if format == "html":
        from report_gen.report.writers.html import to_html

        return to_html(compose(audit), templates).encode()
    if format == "xlsx":
        from report_gen.report.writers.workbook import to_workbook

        return to_workbook(compose(audit))
    from report_gen.report.writers.ticket import to_markdown

    return to_markdown(compose(audit)).encode()


def summary(audit: Audit) -> str:
    """Page one's verdict, causes and actions, as plain text."""
    from report_gen.report.document import compose
    from report_gen.report.writers.plain import to_summary

    return to_summary(compose(audit))


def letter(audit: Audit, *, correction: bool) -> Letter:
    from report_gen.report.document import compose
    from report_gen.report.writers.plain import to_letter

    return Letter(*to_letter(compose(audit), correction))


def notebook(audit: Audit) -> str:
    from report_gen.report.document import compose
    from report_gen.report.writers.html import to_notebook

    return to_notebook(compose(audit))
