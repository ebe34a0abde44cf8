"""Identifiers and free text must never become the labels of a report."""

import re
from collections.abc import Collection, Mapping

from report_gen.errors import DataError
from report_gen.inputs import limits
from report_gen.inputs.parse.cells import Cells
from report_gen.results import FEWEST_SHOWN
from report_gen.results.questions.history import MONTHS_SHOWN

_FEWEST_CASES_OF_AN_IDENTIFIER = 20
_MOST_RARE_VALUES = 30
_MOST_RARE_PHRASES = 2
_FEWEST_OF_A_PHRASE = 10
"""In a column of many phrases, as one remark may be copied to several rows."""
_WITHOUT_SPACES = re.compile("[\u3040-\u30ff\u4e00-\u9fff]")
_WORDS_OF_A_PHRASE = 3
_WORDS_OF_A_SENTENCE = 6


def refuse_too_many(cells: Cells, values: int) -> None:
    if values > limits.GROUP_VALUES:
        raise DataError(
            f"{cells.title} has {values:,} different values, and the limit for a group column is "
            f"{limits.GROUP_VALUES:,}. It looks like an identifier: give it as --id or --cluster."
        )


def looks_like_identifier(values: int, cases: float) -> bool:
    return cases >= _FEWEST_CASES_OF_AN_IDENTIFIER and values > 0.9 * cases


def refuse_identifier(cells: Cells, cases_of: Mapping[str, float], known: Collection[str]) -> None:
    """Refuses a column that looks like an identifier or free text.

    `cases_of` gives the audited cases of each value but the blank.
    """
    values = sum(cases > 0 and key not in known for key, cases in cases_of.items())
    cases = sum(cases_of.values())
    if looks_like_identifier(values, cases):
        raise DataError(
            f"{cells.title} has {values:,} different values in {cases:,.0f} cases. It looks like "
            "an identifier or free text, not a group: leave it out, or give it as --id or "
            "--cluster."
        )


def private_values(cases_of: Mapping[str, float], months: int, *, is_open_ended: bool) -> set[str]:
    """The rare values of a column, where they look like names, identifiers or remarks.

    A value that could be one person's, repeated in each of the table's `months`, is rare too.
    """
    fewest = max(FEWEST_SHOWN, min(months, MONTHS_SHOWN) + 1)
    rare = {key for key, cases in cases_of.items() if cases < fewest}
    phrases = {
        key
        for key, cases in cases_of.items()
        if cases < max(fewest, _FEWEST_OF_A_PHRASE) and _words(key) >= _WORDS_OF_A_PHRASE
    }
    if len(phrases) > _MOST_RARE_VALUES:
        return rare | phrases
    is_open_ended |= (
        sum(not any(map(str.isdigit, key)) for key in rare) > _MOST_RARE_VALUES
        or sum(cases_of[key] <= 1 for key in rare) > max(_MOST_RARE_VALUES, 0.9 * len(rare))
        or len(phrases & rare) > _MOST_RARE_PHRASES
        or any(_words(key) >= _WORDS_OF_A_SENTENCE for key in rare)
    )
    return rare if is_open_ended else set()


def _words(text: str) -> int:
    """A mail address counts as a sentence, and Chinese or Japanese as a word for two signs."""
    if "@" in text:
        return _WORDS_OF_A_SENTENCE
    return max(len(text.split()), len(_WITHOUT_SPACES.findall(text)) // 2)
