"""The tables that go with a model: the audited one, and its training and calibration rows."""

import datetime
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import msgspec

from report_gen import inputs
from report_gen.cases import Classes, Loaded, Rows
from report_gen.errors import SettingsError
from report_gen.inputs.parse.names import positions_of
from report_gen.inputs.table import Features
from report_gen.models.pooling import features_of
from report_gen.pipeline.sources import Sources
from report_gen.results import GroupIdentity, Ledger
from report_gen.results.refits import Unused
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
    incomplete: frozenset[str] = frozenset()

    def parts(self) -> dict[str, Rows]:
        names = "audited", "earlier", "calibration", "train", "everyone"
        return {name: rows for name in names if (rows := getattr(self, name))}

    def each(self, change: Callable[[str, Rows], Rows]) -> Self:
        changed: dict[str, Any] = {name: change(name, rows) for name, rows in self.parts().items()}
        return replace(self, **changed)

    def loaded(self) -> Loaded:
        return Loaded(self.audited, self.ledger, self.earlier, self.everyone, self.incomplete)

    def with_classes(self, labels: tuple[str, ...]) -> Self:
        """`labels` starts with those that the tables have."""

        def relabelled(_: str, rows: Rows) -> Rows:
            if not isinstance(rows.outcome, Classes):
                return rows
            return replace(rows, outcome=Classes(rows.outcome.codes, labels))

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
    data = inputs.load(
        sources.data, settings, known=known, day=day, features=features, text_features=text
    )
    known = data.ledger.groups
    beside: dict[str, Any] = {
        role: inputs.load(
            source, settings, role=role, known=known, features=features, text_features=text
        ).rows
        for role in ("calibration", "train")
        if (source := getattr(sources, role)) is not None
    }
    tables = Tables(data.ledger, data.rows, data.earlier, **beside)
    tables = replace(tables, everyone=data.everyone, incomplete=data.incomplete)
    return tables.each(lambda _, r: replace(r, features=features_of(r).rename(columns=str)))
