"""Where a stored audit differs from the same audit computed again."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from report_gen.results import At, Group

Json = dict[str, Any]

_NOT_COMPUTED = ("format", "version", "name", "date", "settings", "logo")
_LISTS = ("estimates", "findings")


class Difference(NamedTuple):
    key: str
    """`estimates.<analysis>.<metric>.<field>`, `findings.<code>.<field>`, or for anything else
    its path in `audit.json`, without list positions. The field of a whole entry that only one
    side has, or of a figure that is now withheld, is `absent`."""
    group: Group
    at: At
    sentence: str

    @property
    def columns(self) -> set[str]:
        """Those of its group, and the one that it sums up or leaves out."""
        return {*self.group, *(str(self.at[k]) for k in ("column", "without") if k in self.at)}


def differences(stored: Json, fresh: Json) -> Iterator[Difference]:
    """Compares what was stored. Keys and kinds of figure that only `fresh` has are additions."""
    for part in _LISTS:
        yield from _in_entries(part, stored[part], fresh[part])
    for key, value in stored.items():
        if key not in (*_LISTS, *_NOT_COMPUTED):
            yield from _in_values(value, fresh.get(key), key, key, {})


def _in_entries(part: str, stored: list[Json], fresh: list[Json]) -> Iterator[Difference]:
    then = {_identity(entry): entry for entry in stored}
    now = {_identity(entry): entry for entry in fresh}
    for identity, entry in then.items():
        if entry != (again := now.get(identity)):
            if again and (entry.get("kind"), again.get("kind")) == ("estimate", "unavailable"):
                again = None
            key = _key(part, entry) + ("" if again else ".absent")
            yield from _in_values(entry, again, key, _label(entry), entry)
    # A kind of entry that the run has for other groups was deleted from it, not added since.
    kinds = {(kind, len(group)) for kind, group in then}
    for (kind, group), entry in now.items():
        if (kind, group) not in then and (kind, len(group)) in kinds:
            key = f"{_key(part, entry)}.absent"
            yield from _in_values(None, entry, key, _label(entry), entry)


def _identity(entry: Json) -> tuple[object, frozenset[object]]:
    kind = entry.get("analysis") or entry["code"], entry["metric"], frozenset(entry["at"].items())
    return kind, frozenset(entry["group"].items())


def _key(part: str, entry: Json) -> str:
    kind = entry.get("code") or f"{entry['analysis']}.{entry['metric']}"
    return f"{part}.{kind}"


def _label(entry: Json) -> str:
    place = [f"{key}={value}" for key, value in (*entry["group"].items(), *entry["at"].items())]
    kind = entry.get("analysis") or entry["code"]
    return f"{kind} {entry['metric']} ({', '.join(place) or 'all cases'})"


def _in_values(stored: Any, fresh: Any, key: str, place: str, owner: Json) -> Iterator[Difference]:
    if isinstance(stored, list) and isinstance(fresh, list):
        then, now = dict(enumerate(stored)), dict(enumerate(fresh))
        for index in then | now:
            yield from _in_values(then.get(index), now.get(index), key, f"{place} {index}", owner)
    elif isinstance(stored, dict) and isinstance(fresh, dict):
        owner = stored if "group" in stored else owner
        for name, value in stored.items():
            yield from _in_values(value, fresh.get(name), f"{key}.{name}", f"{place} {name}", owner)
    elif not _same(stored, fresh):
        sentence = f"{place}: {_shown(stored)} in the run, {_shown(fresh)} now."
        yield Difference(key, owner.get("group", {}), owner.get("at", {}), sentence)


def _same(stored: object, fresh: object) -> bool:
    if isinstance(stored, float) and isinstance(fresh, int | float):
        # Another processor may round the last digits differently.
        return math.isclose(stored, fresh, rel_tol=1e-9, abs_tol=1e-12)
    return stored == fresh


def _shown(value: object) -> str:
    return (
        "absent" if value is None else "present" if isinstance(value, dict | list) else f"{value}"
    )
