"""Dates and lengths of time in the columns that divide the cases."""

import numpy as np
import pandas as pd
import pytest

import report_gen
from report_gen import DataError, inputs
from report_gen.settings import Settings
from tests.support import healthy

COLUMNS = {"outcome": "outcome", "score": "score"}


@pytest.mark.parametrize("written", [None, "%Y-%m-%d", "%d/%m/%Y %H:%M"])
@pytest.mark.parametrize(("hours", "first", "count"), [(50, "2026-01", 3), (13, "2026-01-01", 16)])
def test_dates_are_searched_by_month_or_by_day(written, hours, first, count):
    times = pd.Timestamp("2026-01-01") + pd.to_timedelta(np.arange(30) * hours, "h")
    frame = healthy(30).assign(when=times.strftime(written) if written else times)
    column = inputs.load(frame, Settings(search=("when",), **COLUMNS)).rows.search["when"]
    assert (column.labels[column.codes[0]], len(column.labels)) == (first, count)
    assert report_gen.audit(frame, search=["when"], **COLUMNS).audit.search.columns


@pytest.mark.parametrize("option", ["groups", "search"])
def test_a_length_of_time_needs_a_unit(option):
    frame = healthy(60).assign(wait=pd.to_timedelta(np.arange(60), "h"))
    with pytest.raises(DataError, match="'wait' holds lengths of time"):
        report_gen.audit(frame, **{option: ["wait"]}, **COLUMNS)
