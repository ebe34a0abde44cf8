"""New rows without outcomes, for `report-gen decide`, which hands the whole table back."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from report_gen import arrow
from report_gen.cases import Classes, Column, Rows
from report_gen.declarations import Task
from report_gen.errors import SettingsError
from report_gen.inputs.clean.amounts import read_amounts, read_bounded, read_scores
from report_gen.inputs.clean.groups import Presence, read_groups
from report_gen.inputs.outcomes import binary, multiclass
from report_gen.inputs.parse.cells import Cells
from report_gen.inputs.parse.names import positions_of
from report_gen.inputs.parse.text import listed, quoted
from report_gen.inputs.roles import Request
from report_gen.inputs.sources import Source
from report_gen.inputs.table import Features, RawTable, open_for, read_table
from report_gen.results import GroupIdentity, Ledger
from report_gen.settings import Settings, today
from report_gen.stats.arrays import Flags, Floats

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Unlabelled:
    """Every array has one entry for each row of `source`."""

    source: Source
    """From a delimited file every column is text, as written."""
    rows: int
    score: Floats | None = None
    """NaN where blank; None where a model is to give the scores."""
    groups: tuple[Column, ...] = ()
    features: pd.DataFrame | None = None
    decision: Flags | None = None
    """A model's own yes or no, or that of --prediction, where the run went by that."""
    undecided: Flags | None = None
    """The rows in which --prediction is blank."""
    predicted: Classes | None = None
    """For several classes. The code is -1 where the model said nothing."""
    class_scores: Floats | None = None

    def as_rows(self) -> Rows:
        """Each row as one case."""
        once = np.broadcast_to(np.int64(1), self.rows)
        return Rows(
            outcome=None, count=once, score=self.score, prediction=self.decision, groups=self.groups
        )


def load_unlabelled(
    source: Any,
    settings: Settings,
    *,
    known: Sequence[GroupIdentity] = (),
    like: Ledger | None = None,
    groups: Sequence[str] = (),
    features: Features = (),
    text_features: Collection[str] = (),
) -> Unlabelled:
    """Reads new rows for `decide`.

    `groups` are the columns that the decision depends on. No row is left out or merged. `like` is
    the audited table's account, which gives the task and the classes.
    """
    task = like.task if like else "binary"
    wanted = [*(("group", name) for name in groups), *_said_in(settings, task)]
    opened = open_for(source, settings, wanted, features)
    opened.hold_order()
    table = read_table(opened, settings, wanted, features=features, text_features=text_features)
    request = Request(settings, today(), like=like)
    score = decision = undecided = predicted = class_scores = None
    if task == "multiclass" and not settings.model:
        score, predicted, class_scores = _classes(table, request)
    elif cells := table.pop("score"):
        is_amount = task == "regression"
        score = (
            read_bounded(cells, settings)
            if is_amount
            else read_scores(cells, settings, settings.threshold)
        )
    if task == "binary" and table.peek("prediction"):
        reading = binary.read(table, request, None)
        decision, undecided = reading.columns["prediction"], reading.faults["blank-prediction"]
    presence = Presence(table.user_rows, is_beside=True)
    identities = {identity.column: identity for identity in known}
    columns = tuple(
        read_groups(cells, presence, settings, identities.get(cells.name)).column
        for cells in table.columns.get("group", [])
    )
    new = Unlabelled(
        source=opened,
        rows=table.rows,
        score=score,
        decision=decision,
        undecided=undecided,
        predicted=predicted,
        class_scores=class_scores,
        groups=columns,
        features=table.features,
    )
    pa.default_memory_pool().release_unused()  # what parsing took is not otherwise given back
    return new


def _said_in(settings: Settings, task: Task) -> list[tuple[str, str]]:
    """The columns that hold what the model said of each row."""
    named: dict[str, Sequence[str | None]] = {"prediction": [settings.prediction]}
    if task == "regression":
        named = {} if settings.model else {"score": [settings.score or settings.prediction]}
    elif task == "multiclass":
        named = {} if settings.model else {"class_score": settings.class_scores, **named}
    elif not settings.model:
        named["score"] = [settings.score]
    return [(option, name) for option, names in named.items() for name in names if name]


def _classes(table: RawTable, request: Request) -> tuple[Floats | None, Classes, Floats | None]:
    """The probability of the predicted class, that class, and the probabilities of all."""
    reading = multiclass.read(table, request, None)
    predicted, matrix = reading.columns["predicted"], reading.columns.get("class_scores")
    assert request.like is not None
    if matrix is not None and (new := predicted.labels[len(request.like.classes) :]):
        raise SettingsError(
            f"The run has no class {quoted(new[0])}: it has {listed(request.like.classes)}. "
            "Name each --class-score column after its class, as in p_<class>."
        )
    blank = np.any(list(reading.faults.values()), axis=0)
    score = None
    if matrix is not None:
        score = np.where(blank, np.nan, matrix[np.arange(table.rows), predicted.codes])
    return score, Classes(np.where(blank, -1, predicted.codes), predicted.labels), matrix


def with_numbers(
    parts: Iterable[pa.Table], rows: Unlabelled, settings: Settings
) -> Iterator[pa.Table]:
    """The parts of the source, in which a text file's score and whole numbers become numbers.

    007 and 1.10 stay as written.
    """
    source, start = rows.source, 0
    if source.dialect is None:
        yield from parts
        return
    scores = {}
    for place in positions_of(settings.score, source.header) if settings.score else []:
        if (values := rows.score) is None:
            cells = Cells(source.header[place], source.read([place])[0], source.title, source.place)
            values = read_amounts(cells, settings)
        scores[place] = arrow.with_nulls(values)
    whole_numbers = _whole_number_columns(source)
    for part in parts:
        for place, name in enumerate(part.column_names):
            if place in scores:
                part = part.set_column(place, name, scores[place].slice(start, len(part)))
            elif place in whole_numbers:
                part = part.set_column(place, name, part.column(place).cast(pa.int64()))
        start += len(part)
        yield part


def _whole_number_columns(source: Source) -> set[int]:
    places, filled = set(range(len(source.header))), set()
    for part in source.parts():
        for place in list(places):
            matches = pc.match_substring_regex(part.column(place), r"^(0|-?[1-9]\d{0,14})$")
            if matches.null_count < len(matches):
                filled.add(place)
            if any(chunk.false_count for chunk in matches.chunks):
                places.remove(place)
        if not places:
            break
    return places & filled
