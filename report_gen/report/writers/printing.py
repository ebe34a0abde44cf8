"""The step from HTML to PDF, which another process can take. Only that one loads WeasyPrint."""

import datetime
import re
from typing import Any


def print_html(
    page: str, figures: tuple[bytes, datetime.date] | None, *, must_fit: bool
) -> tuple[bytes, list[str]]:
    """The PDF and WeasyPrint's warnings. It is empty where page one must fit, and does not."""
    from report_gen.report.writers import archival
    from report_gen.report.writers.printer import complaints, typesetter

    with complaints() as records, typesetter(pdf_variant=archival.VARIANT) as lay_out:
        printed = lay_out(page)
        pdf = b"" if must_fit and _spills(printed) else archival.write(printed, figures)
    messages = (re.sub(r"data:\S{40,}", "data:…", record.getMessage()) for record in records)
    return pdf, list(dict.fromkeys(messages))


def warm_up() -> None:
    """Loads WeasyPrint, and what it loads only on its first page."""
    print_html("<table><td>.</table>", None, must_fit=False)


def _spills(printed: Any) -> bool:
    return any("front-end" in sheet.anchors for sheet in printed.pages[1:])
