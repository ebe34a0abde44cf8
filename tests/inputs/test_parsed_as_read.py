"""Numbers that Arrow parses as it reads the file are treated as their text would be."""

import numpy as np
import pandas as pd
import pytest

import report_gen

RISK = np.random.default_rng(0).random(3000)


def test_a_weight_of_nan_is_quoted_as_it_was_written(tmp_path):
    rows = pd.DataFrame({"y": np.arange(3000) % 2, "p": RISK}).assign(w=["1.5"] * 2999 + ["NaN"])
    rows.to_csv(data := tmp_path / "rows.csv", index=False)
    with pytest.raises(report_gen.DataError, match="line 3,001: 'NaN' is no weight"):
        report_gen.audit(data, outcome="y", score="p", weight="w")


@pytest.mark.parametrize("column", ["amount", "estimate"])
@pytest.mark.parametrize("options", [{}, {"task": "regression"}])
def test_infinity_is_left_out_once_it_is_named_as_unknown(tmp_path, column, options):
    rows = pd.DataFrame({"amount": RISK * 100, "estimate": RISK * 90 + 4})
    rows.loc[2500, column] = np.inf
    rows.to_csv(data := tmp_path / "rows.csv", index=False)
    options = options | {"outcome": "amount", "prediction": "estimate"}
    with pytest.raises(report_gen.DataError, match=r"line 2,502: 'inf' is not a .*--unknown"):
        report_gen.audit(data, **options)
    assert report_gen.audit(data, unknown=["inf"], **options).audit.data.rows_audited == 2999


@pytest.mark.parametrize("late", ["57%", " 0.57", "+0.57", "5.7e-1", "$0.57"])
def test_another_spelling_may_first_appear_in_the_last_row(tmp_path, late):
    rows = pd.DataFrame({"y": np.arange(3000) % 2, "p": [*map(str, RISK[:-1]), late]})
    rows.to_csv(data := tmp_path / "rows.csv", index=False)
    mean = report_gen.audit(data, outcome="y", score="p").table().mean_score.item()
    assert mean == pytest.approx((RISK[:-1].sum() + 0.57) / 3000, abs=1e-12)
