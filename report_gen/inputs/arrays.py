"""Arrays passed from Python in place of column names become columns of a new frame."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from report_gen.errors import DataError, SettingsError
from report_gen.inputs.copies import copies_of_outcome, holds
from report_gen.inputs.parse.names import positions_of
from report_gen.inputs.parse.outcomes import answer_key
from report_gen.inputs.parse.text import words
from report_gen.inputs.sources import Address, file_of, open_source
from report_gen.inputs.sources.frames import ADDED
from report_gen.inputs.suggest.guessing import named_in
from report_gen.inputs.table import read_table
from report_gen.settings import Settings

if TYPE_CHECKING:
    import pandas as pd

_SEVERAL = {"groups": "group", "ids": "id", "search": "search"}


def with_arrays(
    data: Any,
    arrays: Mapping[str, Any],
    *,
    positive: Any = None,
    settings: Settings | None = None,
    only_table: bool = False,
) -> tuple[Any, dict[str, Any]]:
    """Gives the table, and each option as column names. With no arrays, `data` comes back as it is.

    `settings` says how to read `data` where it is a path. `only_table` promises that no model and
    no second table needs its columns as they are, so a group may take the place of its namesake.
    """
    given = {option: _items(option, value) for option, value in arrays.items() if value is not None}
    named = [item for items in given.values() for item in items if _is_name(item)]
    if len(named) == sum(map(len, given.values())) and not _is_matrix(data):
        return data, {option: _named(option, items) for option, items in given.items()}
    settings = settings or Settings()
    frame = _as_frame(data, [str(name) for name in named], settings)
    series = {
        (option, place): _as_series(item, option, _outcome(given, frame), positive)
        for option, items in given.items()
        for place, item in enumerate(items)
        if not _is_name(item)
    }
    labelled = [(option, item) for option, items in given.items() for item in items]
    _refuse_reordered([("the table", data), *labelled])
    frame = _of_one_length(frame, series)
    outcome = series.get(("outcome", 0))
    not_features = [] if outcome is None else copies_of_outcome(frame, outcome)
    in_use = [*map(str, named), *named_in(settings)]
    for (option, place), values in series.items():
        own = values.name if isinstance(values.name, str) and values.name else None
        if own is None or not holds(frame, own, values, as_answers=option == "outcome"):
            # A score or a count must not take its namesake's place: `decide` would read that.
            replaces = only_table and option in ("outcome", "groups", "search")
            if not (own and replaces and _is_spare(own, frame, in_use)):
                own = _free_name(own or _SEVERAL.get(option, option), frame)
            frame[own] = values.array
            not_features.append(own)
        given[option][place] = own
        in_use.append(own)
    frame.attrs = {ADDED: not_features}
    return frame, {option: _named(option, items) for option, items in given.items()}


def _is_name(item: Any) -> bool:
    return isinstance(item, str | int | np.integer)


def _is_matrix(data: Any) -> bool:
    # Of the type, as a frame takes any attribute for the name of a column.
    return isinstance(data, np.ndarray | list | dict) or hasattr(type(data), "toarray")


def _items(option: str, value: Any) -> list[Any]:
    if option not in _SEVERAL:
        return [value]
    if hasattr(value, "columns"):
        return [value[name] for name in value.columns]
    is_list = isinstance(value, list | tuple | set) or type(value).__name__ == "Index"
    return list(value) if is_list else [value]


def _named(option: str, items: list[Any]) -> Any:
    return [str(item) for item in items] if option in _SEVERAL else str(items[0])


def _outcome(given: Mapping[str, list[Any]], frame: pd.DataFrame | None) -> Any:
    outcome = given.get("outcome", [None])[0]
    if not _is_name(outcome):
        return outcome
    return None if frame is None else frame.get(outcome)


def _as_frame(data: Any, named: list[str], settings: Settings) -> pd.DataFrame | None:
    import pandas as pd

    if data is None:
        return None
    if isinstance(data, pd.DataFrame):
        return data.copy(deep=False)
    if isinstance(data, dict):
        return pd.DataFrame(data)
    if _is_matrix(data):
        matrix = data.toarray() if hasattr(data, "toarray") else np.asarray(data)
        if matrix.dtype.names:
            return pd.DataFrame(matrix)
        if matrix.ndim != 2:
            raise SettingsError(f"The table must have rows and columns, not shape {matrix.shape}.")
        return pd.DataFrame(matrix).add_prefix("x")
    if isinstance(data := file_of(data), Address):
        raise SettingsError(
            "With a database URL, name columns: an array needs the rows themselves."
        )
    source = open_source(data, settings, named)
    # Named columns keep their spelling: group 007 is not 7.
    as_text = [source.header[at] for name in named for at in positions_of(name, source.header)]
    plain = Settings(decimal=settings.decimal)
    return read_table(source, plain, [], features="all", text_features=as_text).features


def _as_series(item: Any, option: str, outcome: Any, positive: Any) -> pd.Series[Any]:
    import pandas as pd

    if isinstance(item, pd.Series):
        return item
    if isinstance(item, pd.DataFrame) and item.shape[1] == 1:
        return item.iloc[:, 0]
    if hasattr(item, "to_arrow") and hasattr(item, "name"):
        return pd.Series(item.to_arrow().to_pandas(), name=item.name)
    if isinstance(item, pd.Index | pd.api.extensions.ExtensionArray):
        return pd.Series(item)
    values = np.asarray(item, dtype=object if isinstance(item, list | tuple) else None)
    if values.ndim == 2 and values.shape[1] == 2 and option in ("score", "challenger"):
        values = values[:, _positive_column(_class_names(item), outcome, positive)]
    elif values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim != 1:
        raise SettingsError(
            f"{option} must be a column name, or an array with one value for each case, "
            f"not one of shape {values.shape}."
        )
    return pd.Series(values).infer_objects()


def _class_names(scores: Any) -> list[str]:
    """Empty where the frame's library made them up."""
    names = getattr(scores, "columns", [])
    made_up = type(names).__name__ == "RangeIndex" or list(names)[:1] == ["column_0"]
    return [] if made_up else [name for name in map(str, names) if words(name)]


def _positive_column(names: list[str], outcome: Any, positive: Any) -> int:
    """By name, as in `bad` or `p_bad`. Otherwise as `predict_proba` has them, in sorted order."""
    import pandas as pd

    values = [] if outcome is None else pd.Series(np.ravel(outcome)).dropna().unique().tolist()
    keys = [answer_key(str(value)) for value in sorted(values, key=_sort_key)]
    wanted = "1" if positive is None else answer_key(str(positive))
    for spellings in (names, [words(name)[-1] for name in names]):
        named = [answer_key(name) for name in spellings]
        if len(set(named)) == 2 and wanted in named and (not keys or set(named) <= set(keys)):
            return named.index(wanted)
    if wanted in ("0", "1") and (len(keys) != 2 or wanted not in keys):
        return int(wanted)
    # Columns named for yes and no do not say which of two other words is the yes.
    if len(keys) == 2 and wanted in keys and set(named) != {"0", "1"}:
        return keys.index(wanted)
    raise SettingsError(
        f"Cannot tell which column of the scores is that of {positive!r}. "
        "Pass that column alone: score=probabilities[:, 1]."
    )


def _sort_key(value: Any) -> tuple[bool, Any]:
    return isinstance(value, str), value


def _of_one_length(
    frame: pd.DataFrame | None, series: Mapping[tuple[str, int], pd.Series[Any]]
) -> pd.DataFrame:
    import pandas as pd

    parts: list[tuple[str, Any]] = [(option, values) for (option, _), values in series.items()]
    if frame is not None:
        parts.insert(0, ("the table", frame))
    (first_name, first), *others = parts
    for option, values in others:
        if len(values) != len(first):
            raise DataError(
                f"{option} has {len(values):,} values, and {first_name} has {len(first):,}. "
                "Arrays are matched by position, so they must be equally long."
            )
    return pd.DataFrame(index=pd.RangeIndex(len(first))) if frame is None else frame


def _refuse_reordered(parts: list[tuple[str, Any]]) -> None:
    import pandas as pd

    indexed = [(name, p.index) for name, p in parts if isinstance(p, pd.Series | pd.DataFrame)]
    for option, index in indexed[1:]:
        if _is_reordered(index, indexed[0][1]):
            raise DataError(
                f"{option} has the index of {indexed[0][0]} in another order, and arrays are "
                "matched by position. Align it first, with .reindex() or .loc[], or pass "
                ".to_numpy() if the positions are right."
            )


def _is_reordered(index: pd.Index[Any], other: pd.Index[Any]) -> bool:
    return not index.equals(other) and bool(index.isin(other).all() and other.isin(index).all())


def _is_spare(name: str, frame: pd.DataFrame, in_use: list[str]) -> bool:
    return list(frame.columns).count(name) == 1 and not positions_of(name, in_use)


def _free_name(name: str, frame: pd.DataFrame) -> str:
    taken = {str(column).strip() for column in (*frame.columns, *frame.index.names)}
    options = (name, *(f"{name}_{number}" for number in range(2, len(taken) + 3)))
    return next(option for option in options if option.strip() not in taken)
