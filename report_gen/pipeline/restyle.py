"""The look of a report, which can change without changing a figure."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from report_gen.results import Audit
from report_gen.settings import Settings, Translation, load_settings

_LOOK = ("language", "short", "accent", "paper", "nouns", "labels", "translations")
_WHOSE = ("organisation", "owner", "purpose", "model_version")
LOOK = (*_LOOK, *_WHOSE, "logo", "templates")


def read_logo(settings: Settings) -> str | None:
    if not settings.logo:
        return None
    from report_gen.inputs import logo  # Pillow is slow to load

    return logo.read_logo(Path(settings.logo))


def restyled(
    audit: Audit, given: Mapping[str, Any], config: str | os.PathLike[str] | None = None
) -> tuple[Audit, Settings]:
    """The audit with the new look, and the settings that say where and how to write it."""
    stored = audit.settings
    settings = load_settings(given, config, base=stored)
    look = {key: getattr(settings, key) for key in (*_LOOK, *_WHOSE)}
    spoken, wanted = (s.language.partition("_")[0] for s in (stored, settings))
    if spoken != wanted and settings.nouns == stored.nouns:
        # The nouns are words of the run's language, so they cannot stand in another's sentences.
        own = Translation(nouns=stored.nouns, labels=stored.labels)
        look |= {"nouns": Settings().nouns, "translations": {spoken: own} | settings.translations}
    restyled = replace(audit, settings=replace(stored, **look))
    return replace(restyled, logo=read_logo(settings) or audit.logo), settings
