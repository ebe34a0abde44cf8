"""The accent as it can be used: legible on white, and never taken for a flag."""

import colorsys

FLAGGED = "#c2410c"
SLATE = "#3d4a5c"
_LEAST_CONTRAST = 5.0  # WCAG's 4.5, with a margin for the tinted boxes


def legible(colour: str) -> str:
    """The same hue, darkened as far as small text needs."""
    while 1.05 / (_luminance(colour) + 0.05) < _LEAST_CONTRAST:
        colour = "#" + bytes(int(channel * 0.97) for channel in _channels(colour)).hex()
    return colour


def for_marks(accent: str) -> str:
    """A red, orange or amber accent would make sound figures look flagged, so they go slate."""
    hue, saturation, _ = colorsys.rgb_to_hsv(*_channels(accent))
    is_warm = not 50 < hue * 360 < 335 and saturation > 0.3
    return SLATE if is_warm else legible(accent)


def tint(colour: str, white: float) -> str:
    return "#" + bytes(round(c + (255 - c) * white) for c in _channels(colour)).hex()


def _channels(colour: str) -> bytes:
    return bytes.fromhex(colour[1:])


def _luminance(colour: str) -> float:
    shares = (channel / 255 for channel in _channels(colour))
    red, green, blue = (s / 12.92 if s <= 0.04045 else ((s + 0.055) / 1.055) ** 2.4 for s in shares)
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)
