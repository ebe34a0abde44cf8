"""Prints the page. Page one is tightened until it fits its one sheet."""

import contextlib
import io
from dataclasses import replace
from pathlib import Path
from typing import Any

from report_gen.errors import ReportGenError
from report_gen.report.document import Document
from report_gen.report.fitting import fits
from report_gen.report.html import fill
from report_gen.resources import ASSETS

try:
    with contextlib.redirect_stdout(io.StringIO()):  # it prints a banner before it fails
        import weasyprint
except OSError:
    raise ReportGenError(
        "Writing a PDF needs Pango. On Debian or Ubuntu: apt-get install libpango-1.0-0 "
        "libpangoft2-1.0-0 libharfbuzz-subset0. On macOS: brew install pango. "
        "--format html needs neither."
    ) from None
from weasyprint.urls import URLFetcher, URLFetcherResponse

_FONTS = {f"font:{path.name}": path for path in (ASSETS / "fonts").glob("*.ttf")}


class _OwnAssets(URLFetcher):  # type: ignore[misc]
    """Serves the bundled fonts and inline images. No file or address is ever read."""

    def __init__(self) -> None:
        super().__init__(allowed_protocols=["data"])

    def fetch(self, url: str, headers: Any = None) -> Any:
        if url in _FONTS:
            return URLFetcherResponse(url, _FONTS[url].read_bytes())
        return super().fetch(url, headers)


def to_pdf(document: Document, templates: Path | None = None) -> bytes:
    for front in fits(document):
        page = fill("report.html", replace(document, front=front), templates, medium="print")
        printed = weasyprint.HTML(string=page, url_fetcher=_OwnAssets()).render()
        if not any("front-end" in sheet.anchors for sheet in printed.pages[1:]):
            break
    pdf: bytes = printed.write_pdf()
    return pdf
