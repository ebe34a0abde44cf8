"""The record of what went into a run folder and what came out."""

import datetime
import platform
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path
from typing import Self

import msgspec

from report_gen.errors import DataError, SettingsError
from report_gen.publish import checksums
from report_gen.publish.folders import AUDIT, DIGEST
from report_gen.results import Audit
from report_gen.settings import Settings
from report_gen.version import __version__

MANIFEST = "manifest.json"
NOTICE = (
    "The manifest detects changes. It is not a signature: "
    "whoever can edit the folder can edit the manifest too."
)
_LIBRARIES = ("numpy", "scipy", "pyarrow", "pandas", "scikit-learn", "matplotlib", "weasyprint")
_MOST_LISTED = 10
_LEFT_BY_FILE_MANAGERS = (".DS_Store", "Thumbs.db", "desktop.ini")


class Input(msgspec.Struct, frozen=True):
    name: str
    sha256: str


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    format: int = 1
    notice: str = NOTICE
    name: str
    period: str | None
    date: datetime.date
    redrawn: bool = False
    """Drawn from another run's `audit.json`, not from the data."""
    inputs: dict[str, Input]
    """By role: data, calibration, train, model, reference, join 1, join 2 ..."""
    earlier: dict[str, str]
    """The run folders of earlier months that the audit could read, and their `audit.json`."""
    outputs: dict[str, str]
    report_digest: str
    figures_digest: str
    settings: Settings
    versions: dict[str, str]

    def to_json(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self)) + b"\n"

    @classmethod
    def load(cls, folder: Path) -> Self:
        try:
            return msgspec.json.decode((folder / MANIFEST).read_bytes(), type=cls)
        except FileNotFoundError:
            raise DataError(
                f"{folder} has no {MANIFEST}, so it is no run folder, or cannot be checked. "
                "Name the folder of one run, or restore its manifest."
            ) from None
        except OSError as error:
            raise DataError(f"Cannot read {folder / MANIFEST}: {error.strerror}.") from None
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise DataError(f"{folder / MANIFEST} is not a whole manifest: {error}.") from None

    def changes_in(self, folder: Path) -> list[str]:
        """One sentence for each file that is missing, altered or added."""
        present = {path.name for path in folder.iterdir()} - {MANIFEST, *_LEFT_BY_FILE_MANAGERS}
        changes = [f"{name} was added." for name in sorted(present - self.outputs.keys())]
        return self.damage_in(folder) + changes

    def damage_in(self, folder: Path, names: Iterable[str] | None = None) -> list[str]:
        """One sentence for each of these outputs, by default all, that is missing or altered."""
        damage = []
        for name in self.outputs if names is None else names:
            try:
                if not checksums.matches(folder / Path(name).name, self.outputs[name]):
                    damage.append(f"{name} was changed.")
            except FileNotFoundError:
                damage.append(f"{name} is missing.")
            except OSError as error:
                damage.append(f"{name} cannot be read: {error.strerror}.")
        return damage

    def disagreements(self, audit: Audit) -> list[str]:
        """One sentence for each fact that the manifest and its audit record differently."""
        data = self.inputs.get("data")
        agreed = {
            "name": self.name == audit.name,
            "period": self.period == audit.data.period,
            "date": self.date == audit.date,
            "settings": self.settings == audit.settings,
            "data fingerprint": data is not None and data.sha256 == audit.data.fingerprint,
        }
        return [f"They differ in the {what}." for what, same in agreed.items() if not same]


def refuse_changes(heading: str, changes: list[str], remedy: str = "") -> None:
    """Raises `DataError` with the first few of `changes`, if there are any."""
    if changes:
        more = len(changes) - _MOST_LISTED
        listed = changes[:_MOST_LISTED] + ([f"... and {more:,} more."] if more > 0 else [])
        raise DataError("\n".join([heading, *(f"  {line}" for line in listed), remedy]).rstrip())


def installed_versions() -> dict[str, str]:
    versions = {"report-gen": __version__, "python": platform.python_version()}
    return versions | {library: metadata.version(library) for library in _LIBRARIES}


def refuse_run_folder(target: Path) -> None:
    """Refuses a target inside a run folder, however deep: it would fail that run's `verify`."""
    target = target.resolve()
    for folder in (target, *target.parents):
        if (folder / MANIFEST).is_file() and any((folder / n).is_file() for n in (AUDIT, DIGEST)):
            raise SettingsError(f"{folder} is a run folder, which never changes. Write elsewhere.")
