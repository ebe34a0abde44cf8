"""An outcome that is an amount, with the model's estimate of it."""

import numpy as np

from report_gen import arrow
from report_gen.cases import Column, Numeric
from report_gen.errors import SettingsError
from report_gen.inputs.clean.amounts import read_bounded
from report_gen.inputs.outcomes.reading import ParsedOutcome
from report_gen.inputs.parse.cells import Cells
from report_gen.inputs.parse.outcomes import EMPTY, UNKNOWN
from report_gen.inputs.parse.text import NULL_MARKS, quoted
from report_gen.inputs.roles import Request
from report_gen.inputs.table import RawTable
from report_gen.stats.arrays import Floats, Ints

_FEWEST_TO_TOTAL = 10
_ROUNDING = 1e-3


def read(table: RawTable, request: Request, month: Column | None) -> ParsedOutcome:
    settings, reading = request.settings, ParsedOutcome()
    if cells := table.pop("outcome"):
        actual = read_bounded(cells, settings)
        reading.columns["outcome"] = Numeric(actual)
        reading.note_missing_outcomes(_why_missing(cells, actual))
    for option in ("prediction", "score"):
        if cells := table.pop(option):
            estimate = read_bounded(cells, settings)
            reading.columns["score"] = estimate
            reading.faults[f"blank-{option}"] = np.isnan(estimate)
            _refuse_totals(cells, estimate, reading.columns["outcome"])
    if settings.prediction and "score" not in reading.columns and request.table != "train":
        raise SettingsError(
            f"{table.title} has no column {quoted(settings.prediction)} (--prediction). "
            "It needs the model's estimates, as the audited table has them."
        )
    if cells := table.pop("challenger"):
        reading.columns["challenger"] = read_bounded(cells, settings)
    ends = {option: cells for option in ("lower", "upper") if (cells := table.pop(option))}
    reading.columns |= {option: read_bounded(cells, settings) for option, cells in ends.items()}
    if len(ends) == 2 and (crossed := reading.columns["lower"] > reading.columns["upper"]).any():
        upper = quoted(ends["upper"].name)
        problem = f"is above {upper}. Are --lower and --upper the right way round?"
        raise ends["lower"].fault(crossed, problem)
    return reading


def _why_missing(cells: Cells, actual: Floats) -> Ints:
    codes = np.zeros(len(actual), np.int8)
    if len(missing := np.flatnonzero(np.isnan(actual))):
        found = cells.take(missing).distinct().trimmed()
        is_empty = arrow.is_among(found.texts, ["", *NULL_MARKS])
        codes[missing] = np.where(is_empty, EMPTY, UNKNOWN)[found.codes]
    return codes


def _refuse_totals(cells: Cells, estimate: Floats, outcome: Numeric | None) -> None:
    """A row of totals is half of each column's sum, or a third where there are subtotals."""
    columns = [estimate, outcome.actual] if outcome else [estimate]
    sums = [np.nansum(values) for values in columns]
    if cells.rows is not None or len(estimate) < _FEWEST_TO_TOTAL or not all(sums):
        return
    for times in (2, 3):
        is_total = np.ones(len(estimate), bool)
        for values, total in zip(columns, sums, strict=True):
            is_total &= np.abs(times * values - total) <= _ROUNDING * abs(total)
        if is_total.sum() == 1 and (outcome or is_total[0] or is_total[-1]):
            raise cells.fault(is_total, "is the total of the other rows. Remove all such rows.")
