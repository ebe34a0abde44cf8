"""From a source to the columns that the settings name."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from report_gen.errors import DataError, SettingsError
from report_gen.inputs.clean.features import typed_features
from report_gen.inputs.parse.cells import Cells
from report_gen.inputs.parse.names import positions_of
from report_gen.inputs.parse.text import quoted
from report_gen.inputs.roles import ROLES, Wanted, named_in
from report_gen.inputs.sources import Source, open_source
from report_gen.inputs.sources.base import Hints
from report_gen.inputs.suggest.guessing import hint
from report_gen.results.ledger import Join
from report_gen.settings import Settings
from report_gen.stats.arrays import Flags, Ints

if TYPE_CHECKING:
    import pandas as pd

Features = Sequence[str] | Literal["all"]


@dataclass(frozen=True)
class RowCounts:
    """How many of the user's rows stand behind each of an engine's tallies."""

    rows: Ints
    repeats: Ints
    """Further rows, which only repeat a case."""


@dataclass(frozen=True)
class RawTable:
    """Columns as they were read, by option. Cleaning takes them out, to free their text."""

    name: str
    title: str
    rows: int
    columns: dict[str, list[Cells]]
    features: pd.DataFrame | None = None
    row_counts: RowCounts | None = None
    joins: tuple[tuple[Join, Flags], ...] = ()
    """Each joined file, and the rows that it lacks."""

    def peek(self, option: str) -> Cells | None:
        return self.columns[option][0] if option in self.columns else None

    def pop(self, option: str) -> Cells | None:
        return self.columns.pop(option)[0] if option in self.columns else None

    def take(self, rows: Ints) -> RawTable:
        """Leaves this table without columns."""
        columns = {
            option: [cells.take(rows) for cells in self.columns.pop(option)]
            for option in list(self.columns)
        }
        features = None if self.features is None else self.features.iloc[rows]
        row_counts = self.row_counts and RowCounts(
            self.row_counts.rows[rows], self.row_counts.repeats[rows]
        )
        return replace(
            self,
            rows=len(rows),
            columns=columns,
            features=features,
            row_counts=row_counts,
            joins=tuple((join, unmatched[rows]) for join, unmatched in self.joins),
        )

    @property
    def user_rows(self) -> Ints:
        """How many of the user's rows each of these is."""
        return self.row_counts.rows if self.row_counts else np.broadcast_to(np.int64(1), self.rows)

    def own_rows(self, among: Flags) -> int:
        """How many of the user's rows these are, without the repeats that an engine found."""
        return int(
            self.row_counts.rows[among].sum() if self.row_counts else np.count_nonzero(among)
        )


def open_for(data: Any, settings: Settings, wanted: Wanted, features: Features) -> Source:
    names = {name for _, name in wanted} | set(() if features == "all" else features)
    return open_source(data, settings, names)


def read_table(
    source: Source,
    settings: Settings,
    wanted: Wanted,
    *,
    optional: Collection[str] = (),
    features: Features = (),
    text_features: Collection[str] = (),
) -> RawTable:
    """Reads the columns that the settings name.

    The columns of `optional` options are read where the source has them.
    """
    places = locate_all(source, settings, wanted, optional)
    feature_places = _locate_features(source, settings, features)
    frame = source.frame(list(feature_places.values())) if features else None
    positions = {place for _, _, place in places}
    if frame is None:
        positions.update(feature_places.values())
    order = sorted(positions) or [0]
    as_written = {place for option, _, place in places if not ROLES[option].is_number(settings)}
    hints = Hints(
        varied={place for option, _, place in places if ROLES[option].is_varied},
        numbers=positions - as_written - {*feature_places.values()},
    )
    values = dict(zip(order, source.read(order, hints), strict=True))
    rows = len(values[order[0]])
    if not rows:
        raise DataError(f"{source.title} has a header but no rows. Export it again.")

    def cells(name: str, place: int) -> Cells:
        column = Cells(name, values[place], source.title, source.place)
        is_parsed = place in hints.numbers and column.is_numeric
        return replace(column, written=partial(source.written, place)) if is_parsed else column

    columns: dict[str, list[Cells]] = {}
    for option, name, place in places:
        columns.setdefault(option, []).append(cells(name, place))
    if frame is not None:
        frame.columns = [
            label if str(label) == name else name
            for label, name in zip(frame.columns, feature_places, strict=True)
        ]
    elif features:
        untyped = [cells(name, place) for name, place in feature_places.items()]
        frame = typed_features(untyped, rows, settings, source.dialect, text_features)
    return RawTable(source.name, source.title, rows, columns, frame)


def locate_all(
    source: Source, settings: Settings, wanted: Wanted, optional: Collection[str]
) -> list[tuple[str, str, int]]:
    return [
        (option, name, locate(source, settings, option, name))
        for option, name in wanted
        if option not in optional or positions_of(name, source.header)
    ]


def locate(source: Source, settings: Settings, option: str, name: str) -> int:
    places = positions_of(name, source.header)
    if not places:
        advice = hint(source, settings, option, name)
        flag = option.replace("_", "-")
        raise SettingsError(f"{source.title} has no column {quoted(name)} (--{flag}). {advice}")
    if len(places) > 1:
        numbers = " and ".join(str(place + 1) for place in places)
        raise DataError(
            f"{source.title} has the column {quoted(name)} more than once: columns {numbers}. "
            "Rename or remove all but one."
        )
    return places[0]


def _locate_features(source: Source, settings: Settings, features: Features) -> dict[str, int]:
    if features == "all":
        named = named_in(settings, lambda role: not role.may_be_feature)
        taken = {place for name in named for place in positions_of(name, source.header)}
        found = {
            name: place
            for place, name in enumerate(source.header)
            if name.strip() and place not in taken and name not in source.not_features
        }
        if len(set(source.header)) == len(source.header):
            return found
        features = list(found)
    return {name: locate(source, settings, "feature", name) for name in features}
