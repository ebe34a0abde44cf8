"""New rows without outcomes, for `report-gen decide`, which hands the whole table back."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from report_gen.cases import Column
from report_gen.inputs.clean.groups import read_groups
from report_gen.inputs.parse.names import positions_of
from report_gen.inputs.parse.numbers import read_numbers
from report_gen.inputs.sources import Dialect
from report_gen.inputs.table import Features, open_for, read_table
from report_gen.results import GroupIdentity
from report_gen.settings import Settings
from report_gen.stats.arrays import Flags, Floats

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Unlabelled:
    """Every array has one entry for each row of `table`."""

    table: pa.Table
    """All columns and rows, in order. From a delimited file every column is text, as written."""
    dialect: Dialect | None
    """None unless the source is a delimited file."""
    score: Floats | None
    """NaN where blank; None where a model is to give the scores."""
    groups: tuple[Column, ...]
    features: pd.DataFrame | None
    decision: Flags | None = None
    """A model's own yes or no, where the run went by that."""


def load_unlabelled(
    source: Any,
    settings: Settings,
    *,
    known: Sequence[GroupIdentity] = (),
    groups: Sequence[str] = (),
    features: Features = (),
    text_features: Collection[str] = (),
) -> Unlabelled:
    """`groups` are the columns that the decision depends on. No row is left out or merged."""
    wanted = [("group", name) for name in groups]
    if settings.score and not settings.model:
        wanted.append(("score", settings.score))
    opened = open_for(source, settings, wanted, features)
    table = read_table(opened, settings, wanted, features=features, text_features=text_features)
    score = table.pop("score")
    identities = {identity.column: identity for identity in known}
    return Unlabelled(
        table=opened.whole(),
        dialect=opened.dialect,
        score=None if score is None else read_numbers(score, settings),
        groups=tuple(
            read_groups(cells, np.ones(table.rows), settings, identities.get(cells.name)).column
            for cells in table.columns.get("group", [])
        ),
        features=table.features,
    )


def with_numbers(rows: Unlabelled, settings: Settings) -> pa.Table:
    """A text file's score and plain whole numbers become numbers. 007 and 1.10 stay as written."""
    table = rows.table
    if rows.dialect is None:
        return table
    score = positions_of(settings.score, table.column_names) if settings.score else []
    for place, name in enumerate(table.column_names):
        column = table.column(place)
        if place in score:
            table = table.set_column(place, name, pa.array(rows.score, from_pandas=True))
        elif pc.all(pc.match_substring_regex(column, r"^(0|-?[1-9]\d{0,14})$")).as_py():
            table = table.set_column(place, name, column.cast(pa.int64()))
    return table
