"""A correction written out for SQL and for a spreadsheet. Names and labels stay text in both."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import pairwise

from report_gen.results import Group, Ledger
from report_gen.results.ledger import BLANK
from report_gen.results.questions.causes import Correction
from report_gen.results.questions.remedies import Formula

_TYPED = re.compile(r"[-+]?[\d.,]+|true|false|\d{4}-\d\d-\d\d", re.IGNORECASE)
"""A label that a database may hold as a number, a truth value or a day."""


def formula_of(correction: Correction, score: str, sign: int, ledger: Ledger) -> Formula:
    """The correction as SQL and as a spreadsheet formula.

    `score` names the column, and `sign` turns it so that higher means yes.
    """
    sql, sheet = (kind(ledger).corrected(correction, score, sign) for kind in (Sql, Spreadsheet))
    return Formula(sql, f"={sheet}")


class Syntax(ABC):
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    @abstractmethod
    def column(self, name: str) -> str: ...

    @abstractmethod
    def cases(self, branches: Sequence[tuple[str, str]], otherwise: str) -> str:
        """The value of the first branch whose condition holds."""

    @abstractmethod
    def all_of(self, conditions: Sequence[str]) -> str: ...

    @abstractmethod
    def is_among(self, column: str, spellings: Sequence[str], *, typed: bool) -> str:
        """The one spelling `BLANK` stands for an empty cell."""

    @abstractmethod
    def is_between(self, column: str, low: float | None, high: float | None) -> str: ...

    def in_group(self, group: Group) -> str:
        return self.all_of([self._has_label(*pair) for pair in group.items()])

    def corrected(self, correction: Correction, score: str, sign: int) -> str:
        x = self.column(score) if sign > 0 else f"(-{self.column(score)})"
        if self._ledger.task != "regression":
            return self._probability(correction, x)
        amount, least = self._linear(correction, x, 1), correction.floor
        falls = any(min(t.level, t.slope + 1) < 0 for t in correction.terms) or correction.knots
        if least is None or not falls:
            return amount
        return self.cases([(f"{amount} < {least:g}", f"{least:g}")], amount)

    def _probability(self, correction: Correction, x: str) -> str:
        if floor := correction.floor:
            most = math.log((1 - floor) / floor)
            ends = [(f"{x} < {floor!r}", _number(-most)), (f"1 - {x} < {floor!r}", _number(most))]
            x = self.cases(ends, f"LN({x} / (1 - {x}))")
        return f"1 / (1 + EXP(-({self._linear(correction, x, bool(floor))})))"

    def _linear(self, correction: Correction, x: str, slope: float) -> str:
        """`slope` times x, with the terms and the curve."""
        levels = [self._term(term.group, term.level) for term in correction.terms if term.level]
        slopes = [self._term(t.group, t.slope) for t in correction.terms if t.group and t.slope]
        slope += sum(term.slope for term in correction.terms if not term.group)
        if slopes:
            levels.append(f"({_sum([_number(slope), *slopes])}) * {x}")
        elif slope:
            levels.append(x if slope == 1 else f"{_number(slope)} * {x}")
        if correction.knots:
            levels.append(self._curve(correction, x))
        return _sum(levels)

    def _term(self, group: Group, value: float) -> str:
        return (
            self.cases([(self.in_group(group), _number(value))], "0") if group else _number(value)
        )

    def _curve(self, correction: Correction, x: str) -> str:
        points = list(zip(correction.knots, correction.heights, strict=True))
        branches = [(f"{x} <= {points[0][0]!r}", _number(points[0][1]))]
        for (start, low), (end, high) in pairwise(points):
            rise = f"{_number((high - low) / (end - start))} * ({_sum([x, repr(-start)])})"
            branches.append((f"{x} <= {end!r}", _sum([_number(low), rise])))
        # Multiplying keeps a missing score missing.
        return self.cases(branches, f"{_number(points[-1][1])} + 0 * {x}")

    def _has_label(self, name: str, label: str) -> str:
        identity = next(each for each in self._ledger.groups if each.column == name)
        column, edges = self.column(name), identity.edges or ()
        if edges and (band := identity.labels.index(label)) <= len(edges):
            low, high = (None, *edges, None)[band : band + 2]
            return self.is_between(column, low, high)
        merged = (m.spellings for m in self._ledger.merges if (m.column, m.label) == (name, label))
        spellings = list(dict.fromkeys(text.strip() for text in next(merged, (label,))))
        typed = all(_TYPED.fullmatch(each) for each in identity.labels if each != BLANK)
        return self.is_among(column, spellings, typed=typed or bool(edges))


class Sql(Syntax):
    """Standard SQL, as PostgreSQL, DuckDB, Snowflake and SQLite read it."""

    def column(self, name: str) -> str:
        return '"' + name.replace('"', '""') + '"'

    def cases(self, branches: Sequence[tuple[str, str]], otherwise: str) -> str:
        listed = " ".join(f"WHEN {condition} THEN {value}" for condition, value in branches)
        return f"CASE {listed} ELSE {otherwise} END"

    def all_of(self, conditions: Sequence[str]) -> str:
        return " AND ".join(conditions)

    def is_among(self, column: str, spellings: Sequence[str], *, typed: bool) -> str:
        if list(spellings) == [BLANK]:
            return f"{column} IS NULL" if typed else f"COALESCE(TRIM({column}), '') = ''"
        cell, texts = column if typed else f"TRIM({column})", list(map(self._text, spellings))
        return f"{cell} = {texts[0]}" if len(texts) == 1 else f"{cell} IN ({', '.join(texts)})"

    def is_between(self, column: str, low: float | None, high: float | None) -> str:
        return self.all_of(_bounds(column, low, high))

    @staticmethod
    def _text(text: str) -> str:
        """Some databases read a backslash as an escape, which would end the text early."""
        doubled = text.replace("'", "''")
        return (
            "'" + re.sub(r"[\\\x00-\x1f]", lambda c: f"' || CHR({ord(c[0])}) || '", doubled) + "'"
        )


class Spreadsheet(Syntax):
    """For a column of an Excel table, with the functions' English names."""

    def column(self, name: str) -> str:
        return "[@[" + re.sub(r"([\[\]#'@])", r"'\1", name) + "]]"

    def cases(self, branches: Sequence[tuple[str, str]], otherwise: str) -> str:
        opened = "".join(f"IF({condition}, {value}, " for condition, value in branches)
        return opened + otherwise + ")" * len(branches)

    def all_of(self, conditions: Sequence[str]) -> str:
        return conditions[0] if len(conditions) == 1 else f"AND({', '.join(conditions)})"

    def is_among(self, column: str, spellings: Sequence[str], *, typed: bool) -> str:
        """TRIM also turns a number into text, and shortens inner runs of spaces."""
        texts = dict.fromkeys(" ".join(text.split()).replace('"', '""') for text in spellings)
        tests = [f'TRIM({column}) = "{text}"' for text in texts]
        return tests[0] if len(tests) == 1 else f"OR({', '.join(tests)})"

    def is_between(self, column: str, low: float | None, high: float | None) -> str:
        """An empty cell would count as 0, and text as more than any number."""
        return self.all_of([f"ISNUMBER({column})", *_bounds(column, low, high)])


def _bounds(column: str, low: float | None, high: float | None) -> list[str]:
    ends = (">=", low), ("<", high)
    return [f"{column} {sign} {end:.15g}" for sign, end in ends if end is not None]


def _number(value: float) -> str:
    return f"{value:.10g}"


def _sum(terms: Sequence[str]) -> str:
    signed = (f" - {term[1:]}" if term.startswith("-") else f" + {term}" for term in terms[1:])
    return terms[0] + "".join(signed) if terms else "0"
