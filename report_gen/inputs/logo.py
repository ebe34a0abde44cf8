"""A logo file becomes a small `data:` URI, which `audit.json` keeps."""

import base64
import io
import re
import warnings
from pathlib import Path
from xml.etree import ElementTree

from PIL import Image, ImageOps

from report_gen.errors import SettingsError

_LARGEST_FILE, _LARGEST_SVG = 20_000_000, 200_000
_PIXELS = (600, 200)  # about 370 an inch, at the size it is shown
_SVG = "{http://www.w3.org/2000/svg}svg"
_OUTSIDE = re.compile(r"""url\(\s*+["']?+(?!#|data:)|@import""")


def read_logo(path: Path) -> str:
    try:
        if path.stat().st_size > _LARGEST_FILE:
            raise SettingsError(f"The logo, {path}, is over 20 MB. Save a smaller copy.")
        content = path.read_bytes()
    except OSError as error:
        raise SettingsError(f"Cannot read the logo, {path}: {error.strerror}.") from None
    if path.suffix.lower() == ".svg":
        _check_svg(path, content)
        kind = "svg+xml"
    else:
        kind, content = _shrunk(path, content)
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def _check_svg(path: Path, content: bytes) -> None:
    def refused(fault: str) -> SettingsError:
        return SettingsError(f"The logo, {path}, {fault}. Save it as a PNG.")

    if len(content) > _LARGEST_SVG:
        raise refused("is an SVG of over 200 KB")
    try:
        root = ElementTree.fromstring(content)
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise refused(f"is not a valid SVG file ({error})") from None
    if root.tag != _SVG:
        raise refused("is not a valid SVG file")
    if not (root.get("viewBox") or (root.get("width") and root.get("height"))):
        raise refused("does not state its size")
    if any(map(_points_outside, root.iter())):
        raise refused("uses another file or an address, which a report never reads")


def _points_outside(element: ElementTree.Element) -> bool:
    targets = (value for name, value in element.items() if name.endswith("href"))
    if not element.tag.endswith("}a") and any(not t.startswith(("#", "data:")) for t in targets):
        return True
    return any(map(_OUTSIDE.search, (element.text or "", *element.attrib.values())))


def _shrunk(path: Path, content: bytes) -> tuple[str, bytes]:
    """Saving anew also drops metadata, and CMYK, which an archival PDF in RGB cannot hold."""
    try:
        with warnings.catch_warnings(action="error", category=Image.DecompressionBombWarning):
            opened = Image.open(io.BytesIO(content), formats=["PNG", "JPEG"])
        kind, mode = ("png", "RGBA") if opened.format == "PNG" else ("jpeg", "RGB")
        image = ImageOps.exif_transpose(opened)
        if image.mode == "I;16":  # converting would clip it to white
            image = image.point(lambda grey: grey / 257)
        image = image.convert(mode)
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise SettingsError(
            f"The logo, {path}, has too many pixels. Save a smaller copy."
        ) from None
    except (OSError, SyntaxError, ValueError):
        raise SettingsError(f"The logo, {path}, is not a whole PNG, JPEG or SVG file.") from None
    image.thumbnail(_PIXELS, Image.Resampling.LANCZOS)
    image.info.clear()
    saved = io.BytesIO()
    image.save(saved, kind, quality=92)
    return kind, saved.getvalue()
