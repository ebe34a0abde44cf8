"""The tables that go with a model: the audited one, and its training and calibration rows."""

import datetime
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import msgspec
import numpy as np

from report_gen import inputs
from report_gen.cases import Classes, Column, Loaded, Rows
from report_gen.errors import SettingsError
from report_gen.inputs.parse.names import positions_of
from report_gen.inputs.table import Features
from report_gen.models.training.pooling import features_of
from report_gen.pipeline.sources import Sources
from report_gen.results import GroupIdentity, Ledger
from report_gen.results.period import Period
from report_gen.results.questions.refits import Unused
from report_gen.settings import Settings


@dataclass(frozen=True)
class Tables:
    ledger: Ledger
    audited: Rows
    earlier: Rows | None = None
    calibration: Rows | None = None
    train: Rows | None = None
    everyone: Rows | None = None
    """`Loaded.everyone`."""
    reference: Rows | None = None
    reference_everyone: Rows | None = None
    reference_ledger: Ledger | None = None
    incomplete: frozenset[str] = frozenset()

    def parts(self) -> dict[str, Rows]:
        """Each table that is there and has rows, by the name of its field."""
        return {name: rows for name, rows in vars(self).items() if isinstance(rows, Rows) and rows}

    def each(self, change: Callable[[str, Rows], Rows]) -> Self:
        changed: dict[str, Any] = {name: change(name, rows) for name, rows in self.parts().items()}
        return replace(self, **changed)

    def loaded(self) -> Loaded:
        return Loaded(self.audited, self.ledger, self.earlier, self.everyone, self.incomplete)

    def loaded_reference(self) -> Loaded | None:
        if self.reference is None or self.reference_ledger is None:
            return None
        return Loaded(self.reference, self.reference_ledger, everyone=self.reference_everyone)

    def other_periods(self, rows: Rows) -> Iterator[tuple[str, Rows]]:
        """The rows of each period but the audited one."""
        if periods := self._periods(rows):
            for code in np.unique(periods.codes):
                if periods.labels[code] != self.ledger.period:
                    yield periods.labels[code], rows.take(periods.codes == code)

    def without_periods(self, rows: Rows, unwanted: Collection[str]) -> Rows:
        if not unwanted or not (periods := self._periods(rows)):
            return rows
        return rows.take(~np.isin(periods.labels, list(unwanted))[periods.codes])

    def leaving_out(self, periods: Collection[str]) -> Self:
        """Without these other periods."""
        earlier, everyone = (
            (rows and self.without_periods(rows, periods)) or None
            for rows in (self.earlier, self.everyone)
        )
        return replace(self, earlier=earlier, everyone=everyone)

    def _periods(self, rows: Rows) -> Column | None:
        audited = self.ledger.period
        return rows.periods(Period.parse(audited).unit) if audited else None

    def classes(self) -> tuple[str, ...]:
        """The audited table's, then any that only another table has."""
        outcomes = (rows.outcome for rows in self.parts().values())
        labels = (label for o in outcomes if isinstance(o, Classes) for label in o.labels)
        return tuple(dict.fromkeys([*self.ledger.classes, *labels]))

    def with_classes(self, labels: tuple[str, ...]) -> Self:
        """Every table's outcome under these labels, which start with `classes()`."""

        def relabelled(_: str, rows: Rows) -> Rows:
            if not isinstance(rows.outcome, Classes):
                return rows
            codes = np.array([labels.index(label) for label in rows.outcome.labels])
            return replace(rows, outcome=Classes(codes[rows.outcome.codes], labels))

        ledger = msgspec.structs.replace(self.ledger, classes=labels)
        return replace(self.each(relabelled), ledger=ledger)

    def columns_named(self, names: Iterable[str | None]) -> list[str]:
        """The features that these options mean, however they spell them."""
        header = list(features_of(self.audited).columns)
        return [header[place] for name in names if name for place in positions_of(name, header)]

    def roles(self, settings: Settings) -> dict[str, Unused]:
        """The columns that say which case a row is, rather than what it is like."""
        roles: dict[Unused, Sequence[str | None]] = {
            "identifier": settings.ids,
            "cluster": [settings.cluster],
            "date": [settings.date],
        }
        return {name: role for role, names in roles.items() for name in self.columns_named(names)}

    def keeping(self, features: Sequence[str]) -> Self:
        for role, rows in self.parts().items():
            if missing := [name for name in features if name not in features_of(rows)]:
                raise SettingsError(f"The --{role} rows lack the features {', '.join(missing)}.")
        return self.each(lambda _, rows: replace(rows, features=features_of(rows)[list(features)]))


def read_tables(
    sources: Sources,
    settings: Settings,
    known: Sequence[GroupIdentity],
    day: datetime.date | None,
    features: Features,
    text: Collection[str] = (),
) -> Tables:
    load = partial(
        inputs.load,
        settings=settings,
        joins=sources.joins,
        features=features,
        text_features=text,
        day=day,
    )
    data = load(sources.data, known=known)
    tables = Tables(
        data.ledger, data.rows, data.earlier, everyone=data.everyone, incomplete=data.incomplete
    )
    if sources.calibration is not None:
        tables = replace(
            tables, calibration=load(sources.calibration, role="calibration", like=data.ledger).rows
        )
    if sources.train is not None:
        tables = replace(tables, train=load(sources.train, role="train", like=data.ledger).rows)
    if sources.reference is not None:
        sample = load(sources.reference, role="reference", like=data.ledger)
        tables = replace(
            tables,
            reference=sample.rows,
            reference_everyone=sample.everyone,
            reference_ledger=sample.ledger,
        )
    return tables.each(lambda _, r: replace(r, features=features_of(r).rename(columns=str)))
