"""Read a table of cases with known outcomes, and clean it."""

import datetime
import hashlib
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any, Literal

import msgspec
import numpy as np
import pyarrow as pa

from report_gen.cases import Column, Loaded, Rows, positives_in
from report_gen.errors import SettingsError
from report_gen.inputs.clean.cleaning import clean
from report_gen.inputs.sources import Address, Engine, File, file_of
from report_gen.inputs.table import Features, Wanted, locate_all, open_for, read_table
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
    """`source` is a path, a URL or a frame. Groups take the labels and bands of `known`.

    `day` stands in for today, which settles `last-month` and what --outcome-lag holds back.
    """
    assert settings.outcome
    wanted, optional = _wanted(settings, role), _OPTIONAL[role]
    source, day = file_of(source), day or today()
    _check_address(source, settings, role)
    needed = [(option, name) for option, name in wanted if option not in optional]
    opened = open_for(source, settings, needed, features)
    if role != "data":
        opened.unnamed = f"The {role} table"
    if isinstance(opened, Engine):
        if features or role == "train":
            raise opened.keeps_its_rows("--model")
        with opened.running():
            from report_gen.inputs.warehouse.loading import load_tallied  # imports Narwhals

            places = locate_all(opened, settings, wanted, optional)
            loaded = load_tallied(opened, places, settings, day, role, known)
        return _marked(loaded, _fingerprint(loaded.rows))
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
        loaded = clean(table, settings, day, role, known)
    pa.default_memory_pool().release_unused()
    return _marked(loaded, digest.result() if digest else _fingerprint(loaded.rows))


def _check_address(source: Any, settings: Settings, role: Role) -> None:
    if role != "data" and isinstance(source, Address):
        raise SettingsError(f"--{role} takes a file, not a URL. Export those rows first.")
    if role == "data" and settings.table and not isinstance(source, Address):
        raise SettingsError("--table needs a database URL as DATA. For a workbook, use --sheet.")


def _marked(loaded: Loaded, fingerprint: str) -> Loaded:
    return replace(loaded, ledger=msgspec.structs.replace(loaded.ledger, fingerprint=fingerprint))


def _fingerprint(rows: Rows) -> str:
    """For a table that is no file."""
    digest = hashlib.sha256()
    columns: list[Any] = [
        positives_in(rows),
        rows.count,
        rows.score,
        rows.prediction,
        rows.challenger,
    ]
    columns += [*rows.groups, rows.cluster and rows.cluster.codes, rows.month]
    for column in (*columns, *rows.search.values(), *_hashed_features(rows)):
        if isinstance(column, Column):
            digest.update(repr((column.name, column.labels)).encode())
            column = column.codes
        if column is not None:
            digest.update(np.ascontiguousarray(column).data)
    return digest.hexdigest()


def _hashed_features(rows: Rows) -> Iterator[Any]:
    if rows.features is not None:
        from pandas.util import hash_pandas_object

        for _, values in rows.features.items():
            # As text, since a cell may hold a list, which has no hash.
            hashable = values.astype(str) if values.dtype == object else values
            yield hash_pandas_object(hashable, index=False).to_numpy()


def _wanted(settings: Settings, role: Role) -> Wanted:
    single = ("outcome", "score", "prediction", "challenger", "count", "cluster", "date")
    several = {"group": settings.groups, "id": settings.ids, "search": settings.search}
    named = [(option, getattr(settings, option)) for option in single]
    named += [(option, name) for option, names in several.items() for name in names]
    unused = {*_UNUSED[role], *(["score"] if settings.model else [])}
    return [(option, name) for option, name in named if name and option not in unused]
