"""Comparing spellings, and quoting them in messages."""

import re
import unicodedata
from collections.abc import Sequence

NULL_MARKS = ("NA", "NaN", "nan", "NULL", "null", "None", "<NA>", "NaT", "\\N")
"""How R, pandas and databases write an empty cell. In a group column they are labels."""

_INVISIBLE = re.compile("[\0\u00ad\u200b\u200e\u200f\u2060\ufeff]")
_LATIN_ACCENTS = re.compile("(?<=[a-zæø])[\u0300-\u036f]+")
_FULL_STOP = re.compile(r"(?<=[^\W\d])\.$")


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def fold(text: str) -> str:
    """The text without case, spare spaces, a final full stop and Latin accents.

    In other scripts a mark makes another word.
    """
    visible = _INVISIBLE.sub("", text)
    apart = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", visible).casefold())
    return _FULL_STOP.sub("", tidy(_LATIN_ACCENTS.sub("", apart)))


def words(name: str) -> list[str]:
    """The words of a column's name: `customerID` has two."""
    return re.findall(r"[^\W\d_]+|\d+", fold(re.sub("(?<=[a-z])(?=[A-Z])", " ", name)))


def has_word(name: str, among: str) -> bool:
    """Whether a column's name has one of these words, which are written with spaces between."""
    return not set(among.split()).isdisjoint(words(name))


def quoted(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(texts: Sequence[str], most: int = 8) -> str:
    shown = ", ".join(map(quoted, texts[:most]))
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most:,} more"
