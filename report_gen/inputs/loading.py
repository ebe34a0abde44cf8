"""Read a table of cases with known outcomes, and clean it."""

import datetime
import hashlib
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any, Literal

import msgspec
import numpy as np
import pyarrow as pa

from report_gen.cases import Loaded, Rows
from report_gen.errors import SettingsError
from report_gen.inputs.cleaning import clean
from report_gen.inputs.sources import File, file_of
from report_gen.inputs.table import Features, Wanted, open_for, read_table
from report_gen.results import GroupIdentity
from report_gen.settings import Settings, today

Role = Literal["data", "calibration", "train"]

_UNUSED = {
    "data": (),
    "calibration": ("prediction", "challenger", "search", "date"),
    "train": ("prediction", "challenger", "search", "date", "score"),
}
# Calibration rows need their clusters: taken as independent, they would promise too much.
_OPTIONAL = {
    "data": (),
    "calibration": ("id", "count", "group"),
    "train": ("id", "count", "group", "cluster"),
}


def load(
    source: Any,
    settings: Settings,
    *,
    role: Role = "data",
    known: Sequence[GroupIdentity] = (),
    features: Features = (),
    text_features: Collection[str] = (),
    day: datetime.date | None = None,
) -> Loaded:
    """`source` is a path or a frame. Groups take the labels and bands that they have in `known`.

    `day` stands in for today, which settles `last-month` and what --outcome-lag holds back.
    """
    if not settings.outcome:
        raise SettingsError("Name the column that says what really happened, with --outcome.")
    wanted, optional = _wanted(settings, role), _OPTIONAL[role]
    source = file_of(source)
    needed = [(option, name) for option, name in wanted if option not in optional]
    opened = open_for(source, settings, needed, features)
    with ThreadPoolExecutor(1) as pool:
        digest = pool.submit(source.fingerprint) if isinstance(source, File) else None
        table = read_table(
            opened,
            settings,
            wanted,
            optional=optional,
            features=features,
            text_features=text_features,
        )
        loaded = clean(table, settings, day or today(), role, known)
    pa.default_memory_pool().release_unused()
    mark = digest.result() if digest else _fingerprint(loaded.rows)
    return replace(loaded, ledger=msgspec.structs.replace(loaded.ledger, fingerprint=mark))


def _fingerprint(rows: Rows) -> str:
    """For a table that is no file."""
    digest = hashlib.sha256(repr([(g.name, g.labels) for g in rows.groups]).encode())
    columns = [rows.outcome, rows.count, rows.score, rows.prediction, rows.challenger]
    for values in (*columns, *(group.codes for group in rows.groups)):
        if values is not None:
            digest.update(np.ascontiguousarray(values).data)
    return digest.hexdigest()


def _wanted(settings: Settings, role: Role) -> Wanted:
    single = ("outcome", "score", "prediction", "challenger", "count", "cluster", "date")
    several = {"group": settings.groups, "id": settings.ids, "search": settings.search}
    named = [(option, getattr(settings, option)) for option in single]
    named += [(option, name) for option, names in several.items() for name in names]
    unused = {*_UNUSED[role], *(["score"] if settings.model else [])}
    return [(option, name) for option, name in named if name and option not in unused]
