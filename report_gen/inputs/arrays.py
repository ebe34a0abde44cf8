"""Arrays passed from Python in place of column names become columns of a new frame."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from report_gen import arrow
from report_gen.errors import DataError, SettingsError
from report_gen.inputs.copies import copies_of_outcome, holds
from report_gen.inputs.parse import numbers
from report_gen.inputs.parse.names import positions_of
from report_gen.inputs.parse.outcomes import answer_key, class_key
from report_gen.inputs.parse.text import words
from report_gen.inputs.roles import named_in
from report_gen.inputs.sources import Address, file_of, open_source
from report_gen.inputs.sources.frames import ADDED, from_series
from report_gen.inputs.table import read_table
from report_gen.settings import Settings
from report_gen.settings.options import OPTIONS

if TYPE_CHECKING:
    import pandas as pd

_SEVERAL = {
    key: option.name or key for key, option in OPTIONS.items() if isinstance(option.default, tuple)
}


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
    arrays = _with_class_scores_named(data, arrays, positive, settings)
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
            replaces = only_table and option in ("outcome", "groups", "protected", "search")
            if not (own and replaces and _is_spare(own, frame, in_use)):
                own = _free_name(own or _SEVERAL.get(option, option), frame)
            frame[own] = values.array
            not_features.append(own)
        given[option][place] = own
        in_use.append(own)
    frame.attrs = {**frame.attrs, ADDED: not_features}
    return frame, dict.fromkeys(arrays) | {key: _named(key, items) for key, items in given.items()}


def as_given(given: Any, frame: Any) -> Any:
    """The frame that `with_arrays` made of `given`, as a Polars or Arrow frame if that was one."""
    is_polars = (polars := sys.modules.get("polars")) and isinstance(given, polars.DataFrame)
    if frame is given or not (is_polars or isinstance(given, pa.Table)):
        return frame
    own = given.columns if is_polars else given.column_names
    for name in (name for name in frame.attrs[ADDED] if name not in own):
        values = from_series(frame[name])
        if polars and is_polars:
            given = given.with_columns(polars.Series(name, values))
        else:
            given = given.append_column(name, values)
    return given


def threshold_among(data: Any, score: Any, threshold: Any) -> Any:
    """A category of an ordered categorical score becomes its code. Any other stays as it is."""
    if isinstance(threshold, str) and score in getattr(data, "columns", ()):
        categories = list(map(str, getattr(data[score].dtype, "categories", ())))
        if threshold in categories and not all(map(_is_number, categories)):
            return categories.index(threshold)
    return threshold


def _is_number(text: str) -> bool:
    return not numbers.parse(arrow.from_texts([text]), ".").is_text[0]


def _with_class_scores_named(
    data: Any, arrays: Mapping[str, Any], positive: Any, settings: Settings | None
) -> Mapping[str, Any]:
    """A column for each class, as `predict_proba` gives them: in the sorted order of the classes.

    They may come as `score`, where there are three or more and no class is the yes.
    """
    score, matrix = arrays.get("score"), arrays.get("class_scores")
    if matrix is None and positive is None and _width(score) > 2:
        arrays, matrix = {**arrays, "score": None, "class_scores": score}, score
    if not _width(matrix) or _class_names(matrix):
        return arrays
    outcome, values = arrays.get("outcome"), np.asarray(matrix, float)
    if _is_name(outcome):
        frame = _as_frame(data, [str(outcome)], settings or Settings())
        outcome = None if frame is None else frame.get(outcome)
    classes = _sorted_classes(outcome)
    if not classes or set(classes) <= set(range(values.shape[1])):
        classes = list(range(values.shape[1]))
    if len(classes) != values.shape[1]:
        raise SettingsError(
            f"The probabilities have {values.shape[1]} columns, and the outcome has "
            f"{len(classes)} classes, so their order does not say which is which. Name them: "
            "class_scores=pd.DataFrame(probabilities, columns=model.classes_)."
        )
    named = {f"p_{label}": column for label, column in zip(classes, values.T, strict=True)}
    return {**arrays, "class_scores": named}


def _width(item: Any) -> int:
    """The columns of a matrix, and 0 for anything else."""
    if isinstance(item, list) and item and isinstance(item[0], list | tuple):
        return len(item[0])
    shape: tuple[int, ...] = getattr(item, "shape", ())
    return int(shape[1]) if len(shape) == 2 else 0


def _sorted_classes(outcome: Any) -> list[Any]:
    import pandas as pd

    values = [] if outcome is None else pd.Series(np.ravel(outcome)).dropna().unique().tolist()
    return sorted(values, key=lambda value: (isinstance(value, str), value))


def _is_name(item: Any) -> bool:
    return isinstance(item, str | int | np.integer)


def _is_matrix(data: Any) -> bool:
    # Of the type, as a frame takes any attribute for the name of a column.
    return isinstance(data, np.ndarray | list | dict) or hasattr(type(data), "toarray")


def _items(option: str, value: Any) -> list[Any]:
    if option not in _SEVERAL:
        return [value]
    if isinstance(value, Mapping) or hasattr(value, "columns"):
        names = value.keys() if isinstance(value, Mapping) else value.columns
        return [_as_series(value[name], option, None, None).rename(str(name)) for name in names]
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
    if values.ndim == 2 and values.shape[1] >= 2 and option in ("score", "challenger"):
        values = values[:, _positive_column(_class_names(item), values.shape[1], outcome, positive)]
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


def _positive_column(names: list[str], width: int, outcome: Any, positive: Any) -> int:
    """By name, as in `bad` or `p_bad`. Otherwise as `predict_proba` has them, in sorted order."""
    key_of = answer_key if width == 2 else class_key
    keys = [key_of(str(value)) for value in _sorted_classes(outcome)]
    wanted = "1" if positive is None else key_of(str(positive))
    for spellings in (names, [words(name)[-1] for name in names]):
        named = [key_of(name) for name in spellings]
        if len(set(named)) == width and wanted in named and (not keys or set(named) <= set(keys)):
            return named.index(wanted)
    if width == 2 and wanted in ("0", "1") and (len(keys) != 2 or wanted not in keys):
        return int(wanted)
    # Columns named for yes and no do not say which of two other words is the yes.
    if len(keys) == width and wanted in keys and set(named) != {"0", "1"}:
        return keys.index(wanted)
    raise SettingsError(
        f"Cannot tell which column of the scores is that of {positive!r}. "
        "Pass that column alone: score=probabilities[:, 1]."
    )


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
