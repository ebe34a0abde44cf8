"""Customers who come back month after month are not fresh evidence each time."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from report_gen.analyses.history.recurrence import _overlap, sketch_of
from report_gen.cases import Keys
from tests.analyses.months import Runs, month
from tests.support import healthy, text_of


def returning(seed, months=9, stay=6, n=1200):
    """A steady model. Customers stay six months, with the same score and outcome throughout."""
    step = n // stay
    pool = healthy(n + months * step, seed=seed).rename_axis("customer").reset_index()
    return [
        pool[k * step : k * step + n].assign(day=month(k + 1, n=n).day.to_numpy())
        for k in range(months)
    ]


def width(result):
    at = {"metric": "recall", "against": "reference", "months": 3}
    gap = next(f.gap for f in result.audit.findings if f.at == at and not f.group)
    return gap.high - gap.low


@pytest.mark.parametrize("options", [{}, {"ids": ["customer"]}, {"cluster": "customer"}])
def test_returning_customers_are_allowed_for_unasked(tmp_path, options):
    runs = Runs(tmp_path)
    result = runs.audit(*returning(1), **options)
    found = result.audit.history.recurrence
    assert found.correlation == pytest.approx(5 / 6, abs=0.08)
    assert found.returning == (pytest.approx(5 / 6, abs=0.05) if options else None)
    fresh = runs.audit(*(month(n, n=1200) for n in range(1, 10)))
    assert fresh.audit.history.recurrence.correlation == 0
    assert width(result) / width(fresh) == pytest.approx(np.sqrt(1 + 2 * 5 / 6), rel=0.1)
    assert "several months together count for less" in text_of(result)


def test_stored_runs_tell_the_same_as_the_table(tmp_path):
    months, runs = returning(2, 4), Runs(tmp_path)
    of_table = runs.audit(*months, ids=["customer"]).audit.history.recurrence
    assert runs.each(*months, ids=["customer"]).audit.history.recurrence == of_table


def test_clusters_that_are_new_each_month_add_evidence(tmp_path):
    frame = pd.concat(month(n, n=1200) for n in range(1, 10)).assign(customer=np.arange(10_800))
    runs = Runs(tmp_path)
    assert width(runs.audit(frame, cluster="customer")) == pytest.approx(
        width(runs.audit(frame)), rel=0.02
    )


@pytest.mark.parametrize("size", [40, 3000, 100_000])
@pytest.mark.parametrize("share", [0, 0.5, 1])
def test_sketches_tell_the_overlap(size, share):
    values = pa.array([f"cliente-ñ-{number}" for number in range(2 * size)])
    starts = 0, round(size * (1 - share))
    sketches = (sketch_of(Keys(np.arange(size) + start, values)) for start in starts)
    assert _overlap(*sketches) == pytest.approx(share, abs=0.1)
