"""Where two audits differ, in lines that a person reads."""

import math
from collections.abc import Iterator
from typing import Any

import msgspec

from report_gen.results import Audit

_NOT_FIGURES = ("version", "name", "date", "settings", "logo")


def comparable(audit: Audit) -> dict[str, Any]:
    """The audit as plain values, with each figure and finding under a name that a person reads."""
    values = msgspec.json.decode(audit.to_json())
    del values["data"]["source"]  # a file may be renamed
    named = {_label(entry): entry for entry in values.pop("estimates") + values.pop("findings")}
    return named | {key: value for key, value in values.items() if key not in _NOT_FIGURES}


def own_month(audit: Audit) -> dict[str, Any]:
    figures = msgspec.json.decode(msgspec.json.encode(audit.estimates))
    return {_label(figure): figure for figure in figures if figure["analysis"] != "history"}


def _label(entry: dict[str, Any]) -> str:
    place = [f"{key}={value}" for key, value in (entry["group"] | entry["at"]).items()]
    kind = entry.get("analysis") or entry["code"]
    return f"{kind} {entry['metric']} ({', '.join(place) or 'all cases'})"


def differences(stored: Any, fresh: Any, place: str = "") -> Iterator[str]:
    if isinstance(stored, list) and isinstance(fresh, list):
        stored, fresh = dict(enumerate(stored)), dict(enumerate(fresh))
    if isinstance(stored, dict) and isinstance(fresh, dict):
        for key in stored | fresh:
            yield from differences(stored.get(key), fresh.get(key), f"{place} {key}".lstrip())
    elif not _same(stored, fresh):
        yield f"{place}: {_shown(stored)} in the run, {_shown(fresh)} now."


def _same(stored: object, fresh: object) -> bool:
    if isinstance(stored, float) and isinstance(fresh, float):
        # Another processor may round the last digits differently.
        return math.isclose(stored, fresh, rel_tol=1e-9, abs_tol=1e-12)
    return stored == fresh


def _shown(value: object) -> str:
    return (
        "absent" if value is None else "present" if isinstance(value, dict | list) else f"{value}"
    )
