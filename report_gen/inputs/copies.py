"""Is an array one of the table's own columns, perhaps in another spelling or type?"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from report_gen.inputs.parse.outcomes import answer_key

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import NDArray

_MOST_SPELLINGS = 20
_ROWS_BEYOND_CHANCE = 20
_FIRST_LOOK = 100


def holds(frame: pd.DataFrame, name: str, values: pd.Series[Any], *, as_answers: bool) -> bool:
    """Whether the frame's column has these values.

    `as_answers` takes `True`, `1` and `yes` for one value.
    """
    if list(frame.columns).count(name) != 1:
        return False
    column, values = frame[name].reset_index(drop=True), values.reset_index(drop=True)
    if column.equals(values) or column.astype(object).equals(values.astype(object)):
        return True
    own, given = (_answers(each) if as_answers else None for each in (column, values))
    return own is not None and given is not None and np.array_equal(own, given)


def copies_of_outcome(frame: pd.DataFrame, outcome: pd.Series[Any]) -> list[str]:
    """The column that it is named after, and those that divide the cases just as it does."""
    answers = _answers(outcome) if len(outcome) >= _ROWS_BEYOND_CHANCE else None
    return [
        str(name)
        for name, column in frame.items()
        if (isinstance(name, str) and name == outcome.name)
        or (answers is not None and _divides_alike(column, answers))
    ]


def _divides_alike(column: pd.Series[Any], answers: NDArray[np.str_]) -> bool:
    import pandas as pd

    for rows in (_FIRST_LOOK, len(column)):  # the first rows rule out nearly every column
        if (own := _answers(column.head(rows))) is None:
            return False
        known = (own != "") & (answers[:rows] != "")
        pairs = pd.DataFrame({"own": own, "given": answers[:rows]})[known].drop_duplicates()
        if not (pairs["own"].is_unique and pairs["given"].is_unique):
            return False
    return bool(len(pairs) > 1 and 2 * known.sum() > (answers != "").sum())


def _answers(values: pd.Series[Any]) -> NDArray[np.str_] | None:
    """Each row's answer, empty for a blank. None where the values cannot be outcomes."""
    try:
        codes, distinct = values.factorize()
    except (TypeError, NotImplementedError):  # lists and records
        return None
    if len(distinct) > _MOST_SPELLINGS:
        return None
    return np.array([*(answer_key(str(value)) for value in distinct), ""], np.str_).take(codes)
