"""What a digest is asked for: its own settings, and those of each model."""

import os
import tomllib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from report_gen.errors import ReportGenError, SettingsError
from report_gen.pipeline.digest import FLAGS
from report_gen.publish.folders import stem_of
from report_gen.publish.manifest import Manifest
from report_gen.results import Audit
from report_gen.settings import Settings, load_settings
from report_gen.settings.options import OPTIONS

_LOOK = ("organisation", "logo", "accent", "paper", "templates", "translations")
USUAL_NAME = "digest"

Given = str | os.PathLike[str] | Audit


@dataclass(frozen=True)
class Item:
    """A model to audit by its `settings`, or one that was audited already."""

    name: str
    settings: Settings = field(default_factory=Settings)
    stored: Path | Audit | None = None
    error: ReportGenError | None = None
    """What is known to be wrong before it runs."""
    keys: tuple[str, ...] = ()
    """Those of a file that could not be loaded, which its error may quote."""


def plan(
    given: Sequence[Given], options: Mapping[str, Any], config: str | os.PathLike[str] | None
) -> tuple[list[Item], Settings]:
    """The digest's items, and its own settings.

    Only a mistake in the digest's own settings raises. One in an item becomes its row.
    """
    settings = load_settings(options, config)
    _check(settings)
    if not given:
        raise SettingsError("Name each model's audit.toml, or its run folder.")
    once = {id(one) if isinstance(one, Audit) else Path(one).resolve(): one for one in given}
    items = _apart([_item(one, settings) for one in once.values()], settings)
    if len(languages := {item.settings.language for item in items if not item.error}) == 1:
        settings = load_settings(options, config, base=Settings(language=languages.pop()))
    return items, settings


def _check(settings: Settings) -> None:
    for key, option in OPTIONS.items():
        if key not in (*FLAGS, *_LOOK, "mail") and getattr(settings, key) != option.default:
            raise SettingsError(f"A digest does not take {key}. Set it in each model's audit.toml.")
    if settings.send and not settings.mail:
        raise SettingsError("--send needs a [mail] table in the digest's --config file.")
    if settings.send_incomplete and not settings.send:
        raise SettingsError("--send-incomplete needs --send.")


def _item(given: Given, digest: Settings) -> Item:
    if isinstance(given, Audit):
        return Item(given.name, given.settings, given)
    path = Path(given)
    if path.suffix.lower() != ".toml":
        with suppress(ReportGenError):
            manifest = Manifest.load(path if path.is_dir() else path.parent)
            return Item(manifest.name, manifest.settings, path)
        return Item(path.resolve().name.removesuffix(".json"), stored=path)
    written = _as_written(path)
    unnamed = path.resolve().parent.name if path.stem == "audit" else path.stem
    name = str(written.get("name", "")).strip() or unnamed
    try:
        # A model's own `out` wins, as its earlier months are there.
        unless_set = Settings(out=digest.out, format=digest.format)
        forced = {"period": digest.period, "trust_model": digest.trust_model}
        settings = load_settings(forced, path, base=unless_set)
    except SettingsError as error:
        owned = Settings(owner=str(written.get("owner", "")))
        return Item(name, owned, error=error, keys=tuple(written))
    return Item(name, replace(settings, name=name, mail=None))


def _as_written(config: Path) -> dict[str, Any]:
    """The file's keys and values, even if one of them is wrong."""
    with suppress(OSError, ValueError):
        return tomllib.loads(config.read_text("utf-8-sig"))
    return {}


def _apart(items: list[Item], digest: Settings) -> list[Item]:
    """Two models under one name in one folder would be read as each other's earlier months."""

    def place(name: str, settings: Settings) -> tuple[Path, str]:
        return Path(settings.out).resolve(), stem_of(name).casefold()

    own, taken = place(digest.name or USUAL_NAME, digest), set()
    for index, item in enumerate(items):
        if item.stored or item.error:
            continue
        if (where := place(item.name, item.settings)) == own:
            raise SettingsError(f"A model is called {item.name}. Give the digest another --name.")
        if where in taken:
            error = SettingsError("Another model has this name, but for case or punctuation.")
            items[index] = Item(item.name, item.settings, error=error)
        taken.add(where)
    return items
