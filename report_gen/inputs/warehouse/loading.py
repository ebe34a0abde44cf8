"""Which tallies an audit needs.

Days and amounts have many values, which would multiply those of the score. So each is settled by
a small tally of its own, without the score, and the main tally holds only months and bands.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import msgspec
import numpy as np
import pyarrow as pa

from report_gen import arrow
from report_gen.cases import Loaded, Rows, positives_in
from report_gen.errors import DataError
from report_gen.inputs import limits
from report_gen.inputs.clean import period
from report_gen.inputs.clean.bands import is_named_as_code
from report_gen.inputs.clean.cleaning import clean
from report_gen.inputs.parse.text import listed
from report_gen.inputs.roles import Request
from report_gen.inputs.sources import Engine
from report_gen.inputs.warehouse.effects import largest_effects
from report_gen.inputs.warehouse.fitting import Fitted, fit
from report_gen.inputs.warehouse.query import (
    GroupingKeys,
    Query,
    as_they_are,
    band_key,
    month_keys,
    presence_key,
)
from report_gen.inputs.warehouse.tables import Columns, to_table
from report_gen.results import GroupIdentity, Ledger
from report_gen.results.ledger import Rounding, Steps
from report_gen.scoring import DEFAULT_THRESHOLD
from report_gen.settings import Settings

_SCORES = ("score", "challenger")
_CHOOSING = ("outcome", "prediction", "count", "date", *_SCORES)
"""The columns that settle whether a row is audited."""
_FROM_THE_DAYS = ("rows_read", "rows_outside_period", "first_day", "last_day", "missing_days")


def load_tallied(
    source: Engine,
    places: Sequence[tuple[str, str, int]],
    request: Request,
) -> Loaded:
    """`places` are an option, the column that it names, and where that is in the header."""
    columns, positions = {}, {}
    for number, (option, name, place) in enumerate(places):
        alias = (
            f"{option}_{number}" if option in ("group", "id", "search", "class_score") else option
        )
        columns[alias], positions[alias] = (option, name), place
    job = _Job(source, columns, request)
    query = Query.of(source.select(positions), job.named("id", "cluster"))
    return job.load(query, request.known)


@dataclass(frozen=True)
class _Job:
    source: Engine
    columns: Columns
    request: Request

    @property
    def settings(self) -> Settings:
        return self.request.settings

    def named(self, *options: str) -> list[str]:
        return [alias for alias, (option, _) in self.columns.items() if option in options]

    def load(self, query: Query, known: Sequence[GroupIdentity]) -> Loaded:
        query, by_day = self._counted_once(query), None
        if query.has_days:
            by_day = self._clean(self._fit(query, self._choosing_keys(query)).tallies).ledger
            query = self._in_period(query)
        bands = self._bands(query, known)
        keys = self._by_month(query, as_they_are(self.columns.keys() - self.named("id")))
        keys |= {alias: band_key(alias, identity.edges or ()) for alias, identity in bands.items()}
        threshold = self.settings.threshold
        scores = query.numeric.intersection(_SCORES) if self.request.table == "data" else ()
        cuts = dict.fromkeys(sorted(scores), DEFAULT_THRESHOLD if threshold is None else threshold)
        if "challenger" in cuts and self.settings.challenger_threshold is not None:
            cuts["challenger"] = self.settings.challenger_threshold
        fitted = self._fit(query, dict(sorted(keys.items())), cuts)
        loaded = self._clean(_with_amounts(fitted.tallies, bands), [*known, *bands.values()])
        return replace(loaded, ledger=self._completed(loaded, fitted, by_day))

    def _counted_once(self, query: Query) -> Query:
        ids = self.named("id")
        if not ids or not query.count_shared(ids, {}):
            return query
        query = query.once_each(ids)
        # With a period each month stands alone, as it would in a file of its own.
        within = month_keys() if query.has_days and self.settings.period else {}
        if conflicts := self._in_period(query).count_shared(ids, within):
            raise DataError(
                f"{self.source.title}: {conflicts:,} of the values of --id come twice, with "
                "different values in another column. If one customer or person can have several "
                "cases, use --cluster in place of --id. Otherwise add the --id column that tells "
                "the rows apart."
            )
        return query

    def _in_period(self, query: Query) -> Query:
        audited = period.chosen_period(self.settings, self.request.today)
        if audited is None or not query.has_days:
            return query
        return query.between((audited - 11).first_day, (audited + 1).first_day)

    def _choosing_keys(self, query: Query) -> GroupingKeys:
        scores = query.numeric.intersection(_SCORES)
        return as_they_are(self.named(*_CHOOSING)) | {name: presence_key(name) for name in scores}

    def _by_month(self, query: Query, keys: GroupingKeys) -> GroupingKeys:
        if not query.has_days:
            return keys
        unripe = period.first_unripe_day(self.settings, self.request.today)
        undated = {name: key for name, key in keys.items() if name != "date"}
        return undated | month_keys(unripe if self.settings.outcome_lag else None)

    def _bands(self, query: Query, known: Sequence[GroupIdentity]) -> dict[str, GroupIdentity]:
        """The numeric group columns that the cleaning would cut into bands, and how."""
        earlier, found = {identity.column: identity for identity in known}, {}
        for alias in self.named("group"):
            name = self.columns[alias][1]
            identity = earlier.get(name)
            if identity is None and alias in query.numeric and not is_named_as_code(name):
                keys = self._by_month(query, self._choosing_keys(query) | as_they_are([alias]))
                (identity,) = self._clean(self._fit(query, keys, {alias: 0}).tallies).ledger.groups
            if identity and identity.edges and alias in query.numeric:
                found[alias] = identity
        return found

    def _fit(
        self, query: Query, keys: GroupingKeys, cuts: Mapping[str, float] | None = None
    ) -> Fitted:
        if fitted := fit(query, keys, cuts or {}):
            return fitted
        raise DataError(self._too_many(query, keys))

    def _too_many(self, query: Query, keys: GroupingKeys) -> str:
        names = listed([name for alias, (_, name) in self.columns.items() if alias in keys], 12)
        texts = [alias for alias in self.named("date", *_SCORES) if alias not in query.numeric]
        remedies = {
            "--cluster needs a tally for each cluster: audit a sample of whole clusters.": (
                "cluster" in keys
            ),
            "--search needs a tally for each value: band its numbers first, or search a sample.": (
                keys.keys() & self.named("search")
            ),
            "Calibration scores are never rounded: give a sample of them.": self.request.table
            != "data",
            "Store scores as numbers and dates as dates, not as text.": (
                set(texts) - ({"date"} if query.has_days else set())
            ),
        }
        advice = [text for text, applies in remedies.items() if applies]
        return (
            f"{self.source.title} has too many combinations of {names} to fit the limit of "
            f"{limits.TALLIES:,} tallies. "
            + " ".join(advice or ["Audit fewer or coarser group columns at a time."])
        )

    def _clean(self, tallies: pa.Table, known: Sequence[GroupIdentity] = ()) -> Loaded:
        table = to_table(tallies, self.columns, self.source)
        return clean(table, replace(self.request, known=known))

    def _completed(self, loaded: Loaded, fitted: Fitted, by_day: Ledger | None) -> Ledger:
        rows, ledger = loaded.rows, loaded.ledger
        if by_day and by_day.rows_audited != ledger.rows_audited:
            raise DataError(
                f"{self.source.title} changed while it was being read. Audit a copy that stays "
                "still, or a --period that has ended."
            )
        rounding, challenger_rounding = (
            _rounding(rows, name, fitted.steps[name]) if name in fitted.steps else None
            for name in _SCORES
        )
        return msgspec.structs.replace(
            ledger,
            **{fact: getattr(by_day or ledger, fact) for fact in _FROM_THE_DAYS},
            engine=self.source.engine,
            rounding=rounding,
            challenger_rounding=challenger_rounding,
        )


def _rounding(rows: Rows, name: str, steps: Steps) -> Rounding | None:
    """An audited row may lack the challenger's score."""
    scored = rows.take(~np.isnan(getattr(rows, name)))
    if positives_in(scored).all() or not positives_in(scored).any():
        return None
    return largest_effects(scored, getattr(scored, name), steps)


def _with_amounts(tallies: pa.Table, bands: Mapping[str, GroupIdentity]) -> pa.Table:
    """Each band's number becomes an amount inside it."""
    for alias, identity in bands.items():
        assert identity.edges
        amounts = np.array([np.nextafter(identity.edges[0], -np.inf), *identity.edges])
        values = arrow.to_numpy(tallies[alias], float, np.nan)
        finite = np.isfinite(values)
        values[finite] = amounts[values[finite].astype(int)]
        tallies = tallies.drop_columns(alias).append_column(alias, arrow.from_numpy(values))
    return tallies
