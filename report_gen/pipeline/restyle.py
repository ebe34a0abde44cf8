"""The look of a report, which can change without changing a figure."""

import base64
import mimetypes
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from report_gen.errors import SettingsError
from report_gen.results import Audit
from report_gen.settings import Settings, Translation, load_settings

LARGEST_LOGO = 2_000_000
_LOOK = ("language", "short", "organisation", "accent", "paper", "nouns", "labels", "translations")


def read_logo(settings: Settings) -> str | None:
    if not settings.logo:
        return None
    path = Path(settings.logo)
    kind = mimetypes.guess_type(path)[0]
    if kind not in ("image/png", "image/jpeg", "image/svg+xml"):
        raise SettingsError(f"The logo, {path}, must be a PNG, JPEG or SVG file.")
    try:
        if path.stat().st_size > LARGEST_LOGO:
            raise SettingsError(f"The logo, {path}, is over 2 MB. Save a smaller copy.")
        return f"data:{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"
    except OSError as error:
        raise SettingsError(f"Cannot read the logo, {path}: {error.strerror}.") from None


def restyled(
    audit: Audit, given: Mapping[str, Any], config: str | os.PathLike[str] | None = None
) -> tuple[Audit, Settings]:
    """The audit with the new look, and the settings that say where and how to write it."""
    stored = audit.settings
    settings = load_settings(given, config, base=stored)
    look = {key: getattr(settings, key) for key in _LOOK}
    spoken, wanted = (s.language.partition("_")[0] for s in (stored, settings))
    if spoken != wanted and settings.nouns == stored.nouns:
        # The nouns are words of the run's language, so they cannot stand in another's sentences.
        own = Translation(nouns=stored.nouns, labels=stored.labels)
        look |= {"nouns": Settings().nouns, "translations": {spoken: own} | settings.translations}
    restyled = replace(audit, settings=replace(stored, **look))
    return replace(restyled, logo=read_logo(settings) or audit.logo), settings
