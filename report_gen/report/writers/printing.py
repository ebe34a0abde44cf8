"""The steps that another process can take, so that only it loads matplotlib and WeasyPrint."""

import datetime
import re
from importlib import import_module
from typing import Any

from report_gen.report.charts.canvas import Chart


def draw_chart(chart: Chart, ink: str) -> bytes:
    from report_gen.report.charts.svg import to_svg

    return to_svg(chart, ink)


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
    """Loads both libraries, and what WeasyPrint loads only on its first page."""
    import_module("report_gen.report.charts.svg")
    print_html("<table><td>.</table>", None, must_fit=False)


def _spills(printed: Any) -> bool:
    return any("front-end" in sheet.anchors for sheet in printed.pages[1:])
