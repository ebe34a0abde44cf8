"""WeasyPrint, loaded without a trace, kept from files and addresses, and listened to."""

import gc
import io
import logging
import ssl
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

from PIL import ImageFile

from report_gen.errors import ReportGenError
from report_gen.resources import ASSETS

_loads_truncated_images = ImageFile.LOAD_TRUNCATED_IMAGES
try:
    # Without Pango it prints a banner, and without HarfBuzz's subsetter it warns.
    with redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        import weasyprint
        from weasyprint.text.fonts import FontConfiguration
        from weasyprint.urls import URLFetcher, URLFetcherResponse
except OSError:
    raise ReportGenError(
        "Writing a PDF needs Pango, which is not installed.\n"
        "Debian or Ubuntu: apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0\n"
        "macOS: brew install pango\n"
        "The other formats work without it: --format html,xlsx"
    ) from None
finally:
    ImageFile.LOAD_TRUNCATED_IMAGES = _loads_truncated_images  # the import sets it for everyone

_FONTS = {f"font:{path.name}": path for path in (ASSETS / "fonts").glob("*.ttf")}
_ONE_AT_A_TIME = threading.Lock()


class _OwnAssets(URLFetcher):  # type: ignore[misc]
    """Serves the bundled fonts and `data:` URIs. No other file or address is ever read."""

    def __init__(self) -> None:
        unused = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # the default one loads certificates
        super().__init__(allowed_protocols=["data"], ssl_context=unused)

    def fetch(self, url: str, headers: Any = None) -> Any:
        if url in _FONTS:
            return URLFetcherResponse(url, _FONTS[url].read_bytes())
        if not url.startswith("data:"):
            raise ValueError("a report reads no file or address; embed it as a data: URI")
        return super().fetch(url, headers)


@contextmanager
def typesetter(**options: Any) -> Iterator[Callable[[str], Any]]:
    """Turns HTML into a `weasyprint.Document`, which can be written until the block ends."""
    fonts, fetcher = FontConfiguration(), _OwnAssets()
    was_collecting = gc.isenabled()
    gc.disable()  # the boxes all live to the end, and searching them for garbage is slow
    try:
        yield lambda page: weasyprint.HTML(string=page, url_fetcher=fetcher).render(
            fonts, **options
        )
    finally:
        if was_collecting:
            gc.enable()
        fonts.__del__()  # all that removes its temporary folder, and a collector may never call it


def attachment(content: bytes, **details: Any) -> Any:
    return weasyprint.Attachment(file_obj=io.BytesIO(content), url_fetcher=_OwnAssets(), **details)


@contextmanager
def complaints() -> Iterator[list[logging.LogRecord]]:
    """Takes over WeasyPrint's warnings, which are its only sign of a spoilt page."""
    records: list[logging.LogRecord] = []

    def keep(record: logging.LogRecord) -> bool:
        records.append(record)
        return False

    logger = logging.getLogger("weasyprint")
    with _ONE_AT_A_TIME:
        level, disabled = logger.level, logger.disabled
        logger.setLevel(logging.WARNING)
        logger.disabled = False
        logger.addFilter(keep)
        try:
            yield records
        finally:
            logger.removeFilter(keep)
            logger.disabled = disabled
            logger.setLevel(level)
