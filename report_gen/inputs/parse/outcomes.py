"""The different answers in a column of outcomes or predictions, however each is spelt."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

import numpy as np

from report_gen import arrow
from report_gen.inputs.parse.cells import Cells, Distinct
from report_gen.inputs.parse.text import NULL_MARKS, fold, tidy
from report_gen.settings import Settings
from report_gen.stats.arrays import Flags, Ints

EMPTY, UNKNOWN = -1, -2
MOST_SPELLINGS = 1000
_YES_NO = {
    **dict.fromkeys(("true", "yes", "si", "verdadero", "t", "y", "s"), "1"),
    **dict.fromkeys(("false", "no", "falso", "f", "n"), "0"),
}


@dataclass(frozen=True)
class Answers:
    cells: Cells
    found: Distinct
    keys: list[str]
    """One for each distinct text; empty for a blank."""
    spellings: dict[str, str]
    """The commonest spelling of each key that is neither blank nor unknown, commonest key first."""

    def rows_outside(self, keys: Collection[str]) -> Flags:
        outside = np.array([key in self.spellings and key not in keys for key in self.keys])
        return outside[self.found.codes]

    def coded(self, codes: Mapping[str, int]) -> Ints:
        """Each row's code by its key, or `EMPTY` or `UNKNOWN`."""
        own = [codes[k] if k in self.spellings else UNKNOWN if k else EMPTY for k in self.keys]
        return np.array(own, np.int16).take(self.found.codes)


def class_key(text: str) -> str:
    """The same for `Fraud` and `FRAUD`, and for `1` and `1.0`."""
    key = fold(text)
    if number := re.fullmatch(r"\+?(-?\d+)(?:[.,]0*)?(?:e[-+]?0+)?", key):
        return number[1].lstrip("0") or "0"
    return "0" if re.fullmatch(r"-?0(?:[.,]0*)?e[-+]?\d+", key) else key


def answer_key(text: str) -> str:
    """The same for `Sí`, `TRUE`, `1` and `1.0`."""
    key = class_key(text)
    return _YES_NO.get(key, key)


def read_answers(
    cells: Cells,
    settings: Settings,
    key_of: Callable[[str], str] = answer_key,
    classes: Collection[str] = (),
) -> Answers:
    """Reads a column of outcomes or predictions into its distinct answers.

    `classes` are keys that count as answers, even where they look like an empty cell.
    """
    found = cells.distinct()
    if len(found.texts) > MOST_SPELLINGS:
        raise cells.fault(
            ~arrow.is_among(found.texts, ["", "0", "1"])[found.codes],
            f"is one of {len(found.texts):,} different values, where a yes, a no or a class is "
            "needed. Is this the right column? A probability goes in --score. For amounts, give "
            "--task regression.",
        )
    texts = [tidy(text) for text in found.texts.to_pylist()]
    keys = [key_of(text) for text in texts]
    unknown = {"", *map(key_of, settings.unknown)}
    # `None` beside `Fraud` is an outcome; beside a yes and a no it is an empty cell.
    real = {key for key, text in zip(keys, texts, strict=True) if text not in NULL_MARKS} - unknown
    if len(real) >= 2 or (real <= {"0", "1"} and settings.positive not in NULL_MARKS):
        keys = [key if key in real | unknown or key in classes else "" for key in keys]
    rows = found.totals(np.broadcast_to(1.0, len(cells)) if cells.rows is None else cells.rows)
    spellings: dict[str, str] = {}
    for _, text, key in sorted(zip(-rows, texts, keys, strict=True)):
        if key not in unknown:
            spellings.setdefault(key, text)
    return Answers(cells, found, keys, spellings)
