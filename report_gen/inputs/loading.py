"""Read one of an audit's tables, and clean it."""

import datetime
import hashlib
import logging
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa

from report_gen.cases import Classes, Column, Loaded, Rows, array_of
from report_gen.errors import SettingsError
from report_gen.inputs.clean import bands
from report_gen.inputs.clean.cleaning import clean
from report_gen.inputs.joining import read_joined
from report_gen.inputs.outcomes.task import check_without_outcomes
from report_gen.inputs.parse.names import positions_of
from report_gen.inputs.roles import Request, TableKind
from report_gen.inputs.sources import Address, Engine, File, Source, file_of
from report_gen.inputs.suggest.guessing import named_like
from report_gen.inputs.table import Features, locate_all, open_for
from report_gen.results import GroupIdentity, Ledger
from report_gen.settings import Settings, today

log = logging.getLogger("report_gen")


def load(
    source: Any,
    settings: Settings,
    *,
    role: TableKind = "data",
    known: Sequence[GroupIdentity] = (),
    like: Ledger | None = None,
    joins: Sequence[Any] | None = None,
    features: Features = (),
    text_features: Collection[str] = (),
    day: datetime.date | None = None,
) -> Loaded:
    """Reads and cleans one table.

    `source` and each of `joins` is a path, a URL or a frame. Groups take the labels and bands of
    `known`. A table beside the audited one takes those, its task, its classes and its grades from
    `like`. `day` stands in for today, which settles `last-month` and what --outcome-lag holds back.
    """
    request = Request(settings, day or today(), role, like.groups if like else known, like)
    source, joins = file_of(source), settings.joins if joins is None else joins
    _check_options(source, request)
    needed = [pair for pair in request.wanted if pair[0] not in request.optional]
    opened = open_for(source, settings, needed, features)
    if role != "data":
        opened.unnamed = f"The {role} table"
    if role == "reference" and not settings.model:
        features = [name for name in features if positions_of(name, opened.header)]
    if isinstance(opened, Engine):
        loaded = _from_engine(opened, request, bool(features), bool(joins))
        fingerprint = _fingerprint(loaded.rows)
    else:
        with ThreadPoolExecutor(1) as pool:
            digest = pool.submit(source.fingerprint) if isinstance(source, File) else None
            table = read_joined(opened, joins, request, features, text_features)
            loaded = clean(table, request)
        pa.default_memory_pool().release_unused()
        fingerprint = digest.result() if digest else _fingerprint(loaded.rows)
    if role == "data":
        _review(loaded.ledger, settings, opened)
    _review_weights(loaded.rows, request, opened)
    return replace(loaded, ledger=msgspec.structs.replace(loaded.ledger, fingerprint=fingerprint))


def _check_options(source: Any, request: Request) -> None:
    settings, role = request.settings, request.table
    if role != "data" and isinstance(source, Address):
        raise SettingsError(f"--{role} takes a file, not a URL. Export those rows first.")
    if role == "data" and settings.table and not isinstance(source, Address):
        raise SettingsError("--table needs a database URL as DATA. For a workbook, use --sheet.")
    if role == "data":
        bands.check_options(settings)


def _from_engine(engine: Engine, request: Request, has_features: bool, has_joins: bool) -> Loaded:
    with engine.running():
        if has_features or request.table == "train":
            raise engine.keeps_its_rows("--model" if request.settings.model else "--feature")
        if has_joins and request.table == "data":
            raise SettingsError(
                f"--join reads files, and {engine.engine} hands over only tallies of "
                f"{engine.name or 'the table'}. Join the tables there, in a view, and audit that."
            )
        from report_gen.inputs.warehouse.loading import load_tallied  # imports Narwhals

        places = locate_all(engine, request.settings, request.wanted, request.optional)
        return load_tallied(engine, places, request)


def _review(ledger: Ledger, settings: Settings, source: Source) -> None:
    title = source.title
    if not ledger.has_outcomes:
        check_without_outcomes(settings, title)
    if not settings.outcome and (likely := named_like("outcome", source, settings)):
        log.warning(
            "Without --outcome, the audit cannot tell whether the model works. Is it %r?", likely[0]
        )
    for spike in ledger.spikes:
        log.warning(
            "%s has %.15g in column %r for %s cases, far from its other values. If that means not "
            "known, give --unknown '%s=%.15g'.",
            *(title, spike.value, spike.column, f"{spike.cases:,}", spike.column, spike.value),
        )


def _review_weights(rows: Rows, request: Request, source: Source) -> None:
    settings = request.settings
    for flag, name in (("--weight", settings.weight), ("--count", settings.count)):
        if name and request.table == "reference" and not positions_of(name, source.header):
            log.warning(
                "%s has no column %r (%s), so each of its rows stands for one case.",
                *(source.title, name, flag),
            )
    if rows.weight is not None and (share := rows.weight.max() / rows.mass.sum()) > 0.5:
        log.warning(
            "In %s, one case has %.0f%% of all the weight in %r, so the figures rest on it.",
            *(source.title, 100 * share, settings.weight),
        )


def _fingerprint(rows: Rows) -> str:
    """For a table that is no file."""
    digest = hashlib.sha256()
    for field, part in rows.parts():
        if isinstance(part, Column | Classes):
            digest.update(repr((getattr(part, "name", field), part.labels)).encode())
        if field != "identity":
            digest.update(np.ascontiguousarray(array_of(part)).data)
    for hashes in _hashed_features(rows):
        digest.update(np.ascontiguousarray(hashes).data)
    return digest.hexdigest()


def _hashed_features(rows: Rows) -> Iterator[Any]:
    if rows.features is not None:
        from pandas.util import hash_pandas_object

        for _, values in rows.features.items():
            # As text, since a cell may hold a list, which has no hash.
            hashable = values.astype(str) if values.dtype == object else values
            yield hash_pandas_object(hashable, index=False).to_numpy()
