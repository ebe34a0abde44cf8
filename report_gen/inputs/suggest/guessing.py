"""What each column is likely to be, from its name and values. Guesses are only ever proposed."""

import difflib
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from report_gen import arrow
from report_gen.errors import ReportGenError
from report_gen.inputs.clean.bands import is_named_as_code
from report_gen.inputs.parse.cells import Cells
from report_gen.inputs.parse.dates import read_days
from report_gen.inputs.parse.names import loose, positions_of
from report_gen.inputs.parse.numbers import read_numbers
from report_gen.inputs.parse.outcomes import answer_key
from report_gen.inputs.parse.text import NULL_MARKS, fold, has_word, listed, quoted, tidy
from report_gen.inputs.roles import named_in
from report_gen.inputs.sources import Source, open_source
from report_gen.settings import Settings
from report_gen.settings.protected import sounds_protected
from report_gen.stats.arrays import Floats, Ints

T = TypeVar("T")

_SAMPLE_CELLS = 1_000_000
_SAMPLE_COLUMNS = 500
MOST_LABELS = 30
CASE_HOLDERS = "dni ruc customer cliente account cuenta user usuario patient paciente"
_NAMES = {
    "outcome": "outcome target label actual truth true y result resultado real objetivo etiqueta "
    "churn churned default defaulted fraud fraude recid bought compro converted mora class baja",
    "score": "score prob proba probability probabilidad puntaje puntuacion propensity risk riesgo "
    "p pd pred predicted prediction prediccion hat",
    "prediction": "pred predicted prediction prediccion decision hat",
    "date": "date fecha day dia month mes period periodo time timestamp created",
    "group": "segment segmento sex sexo gender genero race raza ethnicity age edad region city "
    "ciudad country pais channel canal zona group grupo branch store sucursal tienda agencia",
    "weight": "weight weights wt wgt pw peso ponderador ponderacion expansion fnlwgt",
    "grade": "grade rating tier calificacion grado",
    "count": "count n cases casos rows freq frequency",
    "id": f"id uuid key {CASE_HOLDERS}",
}


@dataclass(frozen=True)
class Guess:
    key: str
    value: Any
    """A dictionary stands for several keys of one TOML table."""
    why: str
    is_set: bool = True
    """False for what only the user can know, which is written as a comment."""


@dataclass(frozen=True)
class Profile:
    """One column of a sample of the table."""

    name: str
    filled: int
    distinct: int
    answers: dict[str, str]
    """The spelling of each different answer, commonest first, where there are few."""
    numbers: Floats | None
    is_date: bool
    codes: Ints
    """Equal in the rows that have the same text, and -1 where blank."""
    by_row: Floats | None
    """`numbers`, with NaN for each blank."""

    def is_named(self, option: str) -> bool:
        return self.has_word(_NAMES[option]) or (option == "group" and sounds_protected(self.name))

    def has_word(self, among: str) -> bool:
        return has_word(self.name, among)

    @property
    def is_yes_no(self) -> bool:
        return self.answers.keys() >= {"0", "1"}

    @property
    def is_probability(self) -> bool:
        values = self.numbers
        return values is not None and self.distinct > 2 and 0 <= values.min() <= values.max() <= 1

    @property
    def is_identifier(self) -> bool:
        if self.is_date or (self.numbers is not None and np.any(self.numbers % 1)):
            return False
        if self.is_named("id") and (self.numbers is None or is_named_as_code(self.name)):
            return self.distinct > min(MOST_LABELS, 0.5 * self.filled)
        return self.numbers is None and self.distinct > max(20, 0.9 * self.filled)


def profiles(source: Source, settings: Settings) -> list[Profile]:
    columns = source.sample(max(1000, _SAMPLE_CELLS // len(source.header)))
    found = (
        _attempt(_profile, Cells(name.strip(), values, source.title, str), settings)
        for name, values in zip(source.header[:_SAMPLE_COLUMNS], columns, strict=False)
        if name.strip() and len(values) and len(positions_of(name, source.header)) == 1
    )
    return [profile for profile in found if profile and profile.distinct > 1]


def likeliest(option: str, columns: list[Profile], taken: Collection[str] = ()) -> list[Profile]:
    """The columns that could serve, best first."""
    taken = {loose(name) for name in taken}
    fit = _FITS.get(option, lambda column: 0)
    ranked = [c for c in columns if fit(c) > 0 and loose(c.name) not in taken]
    if option == "outcome" and not any(column.is_named(option) for column in ranked):
        ranked.reverse()  # outcomes tend to come last
    return sorted(ranked, key=fit, reverse=True)


def named_like(option: str, source: Source, settings: Settings) -> list[str]:
    """The columns without a role whose names suggest this one."""
    named = [name for name in source.header if has_word(name, _NAMES[option])]
    return [name for name in named if not positions_of(name, named_in(settings))]


def suggestion(source: Any, settings: Settings, option: str) -> str:
    """The table's columns, and the likeliest for a missing option. Empty if it cannot be read."""
    try:
        return hint(open_source(source, settings, named_in(settings)), settings, option)
    except ReportGenError:
        return ""


def hint(source: Source, settings: Settings, option: str, name: str | None = None) -> str:
    """A suggestion for a column that is missing.

    `name` is what the user wrote, and is not there.
    """
    names = {loose(column): column.strip() for column in source.header if column.strip()}
    near = [names[key] for key in difflib.get_close_matches(loose(name or ""), names, 3, 0.7)]
    if not near:
        columns = _attempt(profiles, source, settings) or []
        near = [column.name for column in likeliest(option, columns, named_in(settings))[:1]]
    listing = f"The columns are {listed(list(names.values()), 40)}."
    if not near:
        return listing
    flag = option.replace("_", "-")
    return f"{listing} The likeliest for --{flag} is {' or '.join(map(quoted, near))}."


def _attempt(read: Callable[[Any, Settings], T], what: Any, settings: Settings) -> T | None:
    try:
        return read(what, settings)
    except ReportGenError:
        return None


def _profile(cells: Cells, settings: Settings) -> Profile:
    found = cells.distinct().trimmed()
    filled = ~arrow.is_among(found.texts, ["", *NULL_MARKS])
    rows = found.totals(np.ones(len(cells)))[filled]
    distinct, answers = int(filled.sum()), dict[str, str]()
    if distinct <= 200:
        texts = found.texts.filter(arrow.from_numpy(filled)).to_pylist()
        distinct = len(set(map(fold, texts)))
        for _, text in sorted(zip(-rows, texts, strict=True)):
            answers.setdefault(answer_key(text), tidy(text))
    # An ambiguous column is still a number or a date. The audit will ask which.
    lenient = Settings(decimal=settings.decimal or ".", unknown=settings.unknown)
    numbers = by_row = _attempt(read_numbers, cells, lenient)
    is_named_as_date = has_word(cells.name, _NAMES["date"])
    # Dates are read one by one, so the first rows rule out a column of scores or identifiers.
    is_date = (numbers is None or is_named_as_date) and all(
        _has_days(part, settings) for part in (cells.take(np.arange(min(len(cells), 100))), cells)
    )
    if numbers is not None:
        numbers = numbers[~np.isnan(numbers)]
    codes = np.where(filled[found.codes], found.codes.astype(np.int64), -1)
    return Profile(cells.name, int(rows.sum()), distinct, answers, numbers, is_date, codes, by_row)


def _has_days(cells: Cells, settings: Settings) -> bool:
    return any(
        _attempt(read_days, cells, Settings(date_format=pattern)) is not None
        for pattern in (settings.date_format, "%d/%m/%Y", "%m/%d/%Y", "%y/%m/%d")
    )


def _as_outcome(column: Profile) -> float:
    named, values = column.is_named("outcome"), len(column.answers)
    if values != 2 and not (values in (3, 4) and (named or column.is_yes_no)):
        return 0
    against = column.is_named("prediction") or column.is_named("group")
    return 1 + 4 * named + 2 * column.is_yes_no + (values == 2) - 5 * against


def _as_score(column: Profile) -> float:
    if column.numbers is None or column.distinct < 3 or column.is_identifier:
        return 0
    if column.is_named("weight") and not column.is_named("score"):
        return 0
    return 3 * column.is_named("score") + 2 * column.is_probability


def _as_group(column: Profile) -> float:
    if column.is_date or column.is_identifier:
        return 0
    if column.numbers is not None:
        return 2 * column.is_named("group")
    few = column.distinct <= min(MOST_LABELS, column.filled / 5)
    return few * (1 + (not column.is_yes_no) + 2 * column.is_named("group"))


def _as_weight(column: Profile) -> float:
    return column.is_named("weight") and column.numbers is not None and column.numbers.min() >= 0


def _as_date(column: Profile) -> float:
    """A date of birth is not the day of the case."""
    return (column.is_date and not sounds_protected(column.name)) * (1 + column.is_named("date"))


def _as_identifier(column: Profile) -> float:
    return column.is_identifier * (1 + column.is_named("id"))


_FITS: dict[str, Callable[[Profile], float]] = {
    "outcome": _as_outcome,
    "score": _as_score,
    "challenger": _as_score,
    "prediction": lambda column: len(column.answers) == 2 and column.is_named("prediction"),
    "group": _as_group,
    "date": _as_date,
    "weight": _as_weight,
    "grade": lambda column: column.is_named("grade") and 3 <= column.distinct <= MOST_LABELS,
    "count": lambda column: column.numbers is not None and column.is_named("count"),
    "id": _as_identifier,
    "cluster": _as_identifier,
}
