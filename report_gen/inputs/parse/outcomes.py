"""Outcomes and predictions become yes, no, blank or not known yet."""

import re
from dataclasses import dataclass

import numpy as np

from report_gen import arrow
from report_gen.errors import DataError, SettingsError
from report_gen.inputs.parse.cells import Cells, Distinct
from report_gen.inputs.parse.text import NULL_MARKS, fold, listed, quoted, tidy
from report_gen.settings import Settings
from report_gen.stats.arrays import Flags, Ints

NO, YES, EMPTY, UNKNOWN = range(4)
_MOST_SPELLINGS = 1000
_YES_NO = {
    **dict.fromkeys(("true", "yes", "si", "verdadero", "t", "y", "s"), "1"),
    **dict.fromkeys(("false", "no", "falso", "f", "n"), "0"),
}


@dataclass(frozen=True)
class ParsedOutcomes:
    states: Ints
    """NO, YES, EMPTY or UNKNOWN in each row."""
    classes: dict[str, int]
    """The state of each value that is a yes or a no, by its key."""
    positive: str
    negative: str | None


@dataclass(frozen=True)
class _Values:
    found: Distinct
    keys: list[str]
    """One for each distinct text; empty for a blank."""
    spellings: dict[str, str]
    """The commonest spelling of each key that is neither blank nor unknown, commonest key first."""

    def rows_outside(self, keys: set[str]) -> Flags:
        outside = np.array([key in self.spellings and key not in keys for key in self.keys])
        return outside[self.found.codes]

    def states(self, classes: dict[str, int]) -> Ints:
        states = [classes.get(key, UNKNOWN if key else EMPTY) for key in self.keys]
        return np.array(states, np.int8)[self.found.codes]


def answer_key(text: str) -> str:
    """The same for `Sí`, `TRUE`, `1` and `1.0`."""
    key = fold(text)
    if number := re.fullmatch(r"\+?(-?\d+)(?:[.,]0*)?(?:e[-+]?0+)?", key):
        return number[1].lstrip("0") or "0"
    return _YES_NO.get(key, key)


def read_outcomes(cells: Cells, settings: Settings) -> ParsedOutcomes:
    values = _values(cells, settings)
    spellings = values.spellings
    positive = "1" if settings.positive is None else answer_key(settings.positive)
    if len(spellings) > 2:
        likeliest = sorted(spellings, key=lambda key: (key != positive, key not in ("0", "1")))
        raise cells.fault(
            values.rows_outside(set(likeliest[:2])),
            f"is a third outcome: the column has {listed(list(spellings.values()))}. Correct or "
            "remove the row, or name each value that means not known yet with --unknown.",
        )
    if not {*spellings, positive} <= {"0", "1"}:
        _check_positive(cells, spellings, positive, settings)
    classes = {key: YES if key == positive else NO for key in spellings}
    negative = next((text for key, text in spellings.items() if key != positive), None)
    return ParsedOutcomes(
        values.states(classes), classes, spellings.get(positive, positive), negative
    )


def read_predictions(cells: Cells, outcomes: ParsedOutcomes, settings: Settings) -> Ints:
    """In the outcome's own words, or else as yes and no."""
    values = _values(cells, settings)
    options = (outcomes.classes, {"0": NO, "1": YES})
    classes = max(options, key=lambda classes: len(values.spellings.keys() & classes))
    if (wrong := values.rows_outside(set(classes))).any():
        raise cells.fault(
            wrong,
            f"is not a decision: the column has {listed(list(values.spellings.values()))}. "
            "--prediction takes the outcome's two values, or 1 and 0. Name a value that means no "
            "decision with --unknown, and give a column of scores as --score.",
        )
    return values.states(classes)


def _check_positive(
    cells: Cells, spellings: dict[str, str], positive: str, settings: Settings
) -> None:
    seen = listed(sorted(spellings.values()))
    if settings.positive is None and len(spellings) == 1:
        raise DataError(f"{cells.title} is always {seen}. An audit needs both outcomes.")
    if settings.positive is None:
        raise SettingsError(f"{cells.title} has {seen}. Say which is the yes, with --positive.")
    if spellings and positive not in spellings:
        raise SettingsError(
            f"--positive {quoted(settings.positive)} never occurs in {cells.title}, "
            f"which has {seen}."
        )


def _values(cells: Cells, settings: Settings) -> _Values:
    found = cells.distinct()
    if len(found.texts) > _MOST_SPELLINGS:
        raise cells.fault(
            ~arrow.is_among(found.texts, ["", "0", "1"])[found.codes],
            f"is one of {len(found.texts):,} different values, where a yes or a no is needed. "
            "Is this the right column?",
        )
    texts = [tidy(text) for text in found.texts.to_pylist()]
    keys = [answer_key(text) for text in texts]
    unknown = {"", *map(answer_key, settings.unknown)}
    # `None` beside `Fraud` is an outcome; beside a yes and a no it is an empty cell.
    real = {key for key, text in zip(keys, texts, strict=True) if text not in NULL_MARKS} - unknown
    if len(real) >= 2 or (real <= {"0", "1"} and settings.positive not in NULL_MARKS):
        keys = [key if key in real | unknown else "" for key in keys]
    rows = found.totals(np.broadcast_to(1.0, len(cells)) if cells.rows is None else cells.rows)
    spellings: dict[str, str] = {}
    for _, text, key in sorted(zip(-rows, texts, keys, strict=True)):
        if key not in unknown:
            spellings.setdefault(key, text)
    return _Values(found, keys, spellings)
