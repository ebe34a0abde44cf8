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
from report_gen.cases import Loaded
from report_gen.errors import DataError
from report_gen.inputs import limits
from report_gen.inputs.clean import bands, period, unknown
from report_gen.inputs.clean.cleaning import clean
from report_gen.inputs.clean.period import Calendar, Span
from report_gen.inputs.outcomes.task import settle_task
from report_gen.inputs.parse.dates import read_days
from report_gen.inputs.parse.text import listed
from report_gen.inputs.roles import ROLES, Request
from report_gen.inputs.sources import Engine
from report_gen.inputs.warehouse import averaging
from report_gen.inputs.warehouse.averaging import Averaging
from report_gen.inputs.warehouse.effects import largest_effects
from report_gen.inputs.warehouse.fitting import Fitted, fit
from report_gen.inputs.warehouse.query import (
    GroupingKeys,
    Query,
    as_they_are,
    band_key,
    month_keys,
    presence_key,
    weight_presence_key,
)
from report_gen.inputs.warehouse.tables import NamedColumns, to_table, with_values
from report_gen.results import GroupIdentity, Ledger
from report_gen.results.ledger import Spike
from report_gen.scoring import DEFAULT_THRESHOLD
from report_gen.settings import Settings

_ROWS_THAT_SHOW_THE_TASK = 20_000
_FROM_THE_DAYS = ("rows_read", "rows_outside_period", "first_day", "last_day", "missing_days")


def load_tallied(
    source: Engine, places: Sequence[tuple[str, str, int]], request: Request
) -> Loaded:
    """Has an engine tally a table, and cleans the tallies.

    `places` are an option, the column that it names, and where that is in the header.
    """
    columns, positions = {}, {}
    for number, (option, name, place) in enumerate(places):
        is_one_of_several = isinstance(getattr(request.settings, ROLES[option].setting), tuple)
        alias = f"{option}_{number}" if is_one_of_several else option
        columns[alias], positions[alias] = (option, name), place
    job = _Job(source, columns, request)
    query = Query.of(source.select(positions), job.in_engine("identifier"))
    return job.with_task(query).load(query)


@dataclass(frozen=True)
class _Job:
    source: Engine
    columns: NamedColumns
    request: Request
    span: Span | None = None

    @property
    def settings(self) -> Settings:
        return self.request.settings

    def named(self, *options: str) -> list[str]:
        return [alias for alias, (option, _) in self.columns.items() if option in options]

    def in_engine(self, way: str) -> list[str]:
        return self.named(*(option for option, role in ROLES.items() if role.in_engine == way))

    def with_task(self, query: Query) -> "_Job":
        """By the first rows. Where those look like yes and no, the whole tallies have the say."""
        said = as_they_are(self.named("outcome", "prediction", "score"))
        head = query.head(min(_ROWS_THAT_SHOW_THE_TASK, limits.TALLIES))
        if not said or (first := head.tallies(said)) is None:
            return self
        task = settle_task(to_table(first, self.columns, self.source), self.request)
        return self if task == "binary" else replace(self, request=replace(self.request, task=task))

    def load(self, query: Query) -> Loaded:
        ids, job, by_day = self.named("id"), self, None
        if has_repeats := bool(ids and query.count_shared(ids, {})):
            query = query.once_each(ids)
        for alias in self._varied(query):
            query = self._without_codes(query, alias)
        if query.has_days:
            days = self._fit(query, self._choosing_keys(query)).tallies
            job = replace(self, span=self._span(days))
            by_day = job._clean(days, is_survey=True).ledger
            query = query.within(job.span.stretches()) if job.span else query
        if has_repeats:
            job._refuse_conflicts(query, ids)
        return job._load_period(query, by_day)

    def _load_period(self, query: Query, by_day: Ledger | None) -> Loaded:
        query, banded, spikes = self._bands(query)
        keys = self._by_month(query, as_they_are(self.columns.keys() - self.named("id")))
        keys |= {alias: band_key(alias, identity.edges or ()) for alias, identity in banded.items()}
        fitted = self._fit(query, dict(sorted(keys.items())), *self._ways_to_shrink(query))
        loaded = self._clean(_with_amounts(fitted.tallies, banded), banded=[*banded.values()])
        ledger = loaded.ledger
        if by_day and by_day.rows_audited != ledger.rows_audited:
            raise DataError(
                f"{self.source.title} changed while it was being read. Audit a copy that stays "
                "still, or a --period that has ended."
            )
        changed = {self.columns[alias][1] for alias in (*banded, *fitted.steps, *fitted.averaged)}
        ledger = msgspec.structs.replace(
            ledger,
            **{fact: getattr(by_day or ledger, fact) for fact in _FROM_THE_DAYS},
            spikes=(*spikes, *(spike for spike in ledger.spikes if spike.column not in changed)),
            engine=self.source.engine,
            rounding=largest_effects(loaded.rows, "score", fitted.steps),
            challenger_rounding=largest_effects(loaded.rows, "challenger", fitted.steps),
            averaged=tuple(self.columns[alias][1] for alias in fitted.averaged),
        )
        return replace(loaded, ledger=ledger)

    def _varied(self, query: Query) -> list[str]:
        """The columns of numbers whose values may be too many to tally."""
        aliases = self.in_engine("rounded")
        if self.request.task == "regression":
            aliases += self.named("outcome", "prediction")
        if self.request.task == "multiclass":
            aliases = [alias for alias in aliases if alias != "challenger"]
        return [alias for alias in aliases if alias in query.numeric]

    def _without_codes(self, query: Query, alias: str) -> Query:
        """The numbers of --unknown become blanks first, as rounding would hide them."""
        name = self.columns[alias][1]
        own, general = unknown.numbers_for(name, self.settings)
        if len(general):
            occurring, others = query.among(alias, general.tolist(), own.tolist())
            own = unknown.applicable(own, np.array(occurring), name, unknown.Extent(*others))
        return query.without(alias, own.tolist())

    def _span(self, by_day: pa.Table) -> Span | None:
        if (audited := period.chosen_period(self.settings, self.request.today)) is None:
            return None
        table = to_table(by_day, self.columns, self.source)
        cells = table.columns["date"][0]
        days = read_days(unknown.without_named(cells, self.settings), self.settings)
        calendar = Calendar.of(days, table.user_rows, self.request.today)
        return Span.of(calendar, audited, self.settings, cells.title)

    def _refuse_conflicts(self, query: Query, ids: list[str]) -> None:
        # With a period each month stands alone, as it would in a file of its own.
        if conflicts := query.count_shared(ids, month_keys() if self.span else {}):
            raise DataError(
                f"{self.source.title}: {conflicts:,} of the values of --id come twice, with "
                "different values in another column. If one customer or person can have several "
                "cases, use --cluster in place of --id. Otherwise add the --id column that tells "
                "the rows apart."
            )

    def _choosing_keys(self, query: Query) -> GroupingKeys:
        """What settles whether a row is audited, without the values that are many."""
        keys = as_they_are(self.named(*(key for key, role in ROLES.items() if role.chooses_rows)))
        classes = self.named("class_score")
        for alias in keys.keys() & self._varied(query):
            keys[alias] = presence_key(alias, 1 / len(classes) if alias in classes else None)
        if "weight" in self._varied(query):
            keys["weight"] = weight_presence_key()
        return keys

    def _by_month(self, query: Query, keys: GroupingKeys) -> GroupingKeys:
        if not query.has_days:
            return keys
        unripe = period.first_unripe_day(self.settings, self.request.today)
        undated = {name: key for name, key in keys.items() if name != "date"}
        return undated | month_keys(unripe if self.settings.outcome_lag else None)

    def _bands(self, query: Query) -> tuple[Query, dict[str, GroupIdentity], list[Spike]]:
        """The numeric group columns that the cleaning would cut into bands, and how."""
        found, spikes = {}, []
        for alias in (each for each in self.in_engine("banded") if each in query.numeric):
            name = self.columns[alias][1]
            asked, identity = bands.asked_for(name, self.settings), self.request.identity_of(name)
            is_data = self.request.table == "data"
            if is_data and (asked is False or (not asked and bands.is_named_as_code(name))):
                continue
            blanked = self._without_codes(query, alias)
            if is_data and not (identity and identity.edges):
                keys = self._by_month(query, self._choosing_keys(query) | as_they_are([alias]))
                fitted = self._fit(blanked, keys, {alias: 0})
                ledger = self._clean(fitted.tallies, is_survey=True).ledger
                identity = ledger.groups[0]
                spikes += [s for s in ledger.spikes if s.column == name and not fitted.steps]
            if identity and identity.edges:
                query, found[alias] = blanked, identity
        return query, found, spikes

    def _ways_to_shrink(self, query: Query) -> tuple[dict[str, float], Averaging]:
        """The scores that may be rounded, with their thresholds, and what may be averaged."""
        varied = [alias for alias in self._varied(query) if alias != "weight"]
        if self.request.table == "calibration" or not varied:
            return {}, Averaging()
        if self.request.task == "multiclass":
            return {}, averaging.of_class_scores(varied)
        if self.request.task == "regression":
            return {}, averaging.of_amounts(varied, self.settings.tolerance)
        threshold, second = self.settings.threshold, self.settings.challenger_threshold
        cuts = dict.fromkeys(sorted(varied), DEFAULT_THRESHOLD if threshold is None else threshold)
        if "challenger" in cuts and second is not None:
            cuts["challenger"] = second
        return cuts, Averaging()

    def _fit(
        self,
        query: Query,
        keys: GroupingKeys,
        cuts: Mapping[str, float] | None = None,
        averaged: Averaging | None = None,
    ) -> Fitted:
        if fitted := fit(query, keys, cuts or {}, averaged or Averaging()):
            return fitted
        raise DataError(self._too_many(query, keys))

    def _too_many(self, query: Query, keys: GroupingKeys) -> str:
        names = listed([name for alias, (_, name) in self.columns.items() if alias in keys], 12)
        texts = set(self.in_engine("rounded") + self.named("date")) - query.numeric
        remedies = {
            "--cluster needs a tally for each cluster: audit a sample of whole clusters.": (
                "cluster" in keys
            ),
            "--search needs a tally for each value: band its numbers first, or search a sample.": (
                keys.keys() & self.named("search")
            ),
            "Calibration scores are never rounded: give a sample of them.": (
                self.request.table == "calibration"
            ),
            "Each --class-score multiplies the tallies: audit a sample, or --prediction alone.": (
                self.named("class_score")
            ),
            "Store scores as numbers and dates as dates, not as text.": (
                texts - ({"date"} if query.has_days else set())
            ),
        }
        advice = [text for text, applies in remedies.items() if applies]
        return (
            f"{self.source.title} has too many combinations of {names} to fit the limit of "
            f"{limits.TALLIES:,} tallies. "
            + " ".join(advice or ["Audit fewer or coarser group columns at a time."])
        )

    def _clean(
        self, tallies: pa.Table, *, banded: Sequence[GroupIdentity] = (), is_survey: bool = False
    ) -> Loaded:
        request = replace(self.request, known=[*self.request.known, *banded], is_survey=is_survey)
        return clean(to_table(tallies, self.columns, self.source), request, self.span)


def _with_amounts(tallies: pa.Table, banded: Mapping[str, GroupIdentity]) -> pa.Table:
    """Each band's number becomes an amount inside it, which no --unknown would name."""
    for alias, identity in banded.items():
        assert identity.edges
        inside = np.nextafter(identity.edges, np.inf)
        amounts = np.array([np.nextafter(identity.edges[0], -np.inf), *inside])
        values = arrow.to_numpy(tallies[alias], float, np.nan)
        finite = np.isfinite(values)
        values[finite] = amounts[values[finite].astype(int)]
        tallies = with_values(tallies, alias, values)
    return tallies
