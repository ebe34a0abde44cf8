import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet
import pytest

import report_gen
from report_gen.inputs import limits
from report_gen.pipeline.commands.decide import Choice, decide_file


@pytest.fixture(scope="module")
def scored():
    random = np.random.default_rng(0)
    risk, group = random.random(3000), random.choice(["a", "b"], 3000)
    outcome = random.random(3000) < np.where(group == "a", risk / 3, risk)
    return {"y": outcome.astype(int), "g": group}, risk


@pytest.mark.parametrize("frame_of", [pl.DataFrame, pa.table])
def test_a_frame_with_an_array_of_scores_comes_back_as_its_own_kind(scored, frame_of):
    columns, risk = scored
    given = frame_of(columns)
    result = report_gen.audit(given, outcome="y", score=risk, groups=["g"])
    decided, at_fault = result.decide(given, score=risk), result.errors()
    assert type(decided) is type(at_fault) is type(given)
    frame = pd.DataFrame(columns)
    expected = report_gen.audit(frame, outcome="y", score=risk, groups=["g"])
    assert pa.table(decided).to_pydict() == expected.decide(frame, score=risk).to_dict("list")
    assert pa.table(at_fault).to_pydict() == expected.errors().to_dict("list")
    assert len(at_fault) > 0


def test_a_column_has_one_type_in_every_block_of_a_text_file(scored, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "LINE_BYTES", 4096)
    columns, risk = scored
    rows = pd.DataFrame(columns).assign(p=risk, zip="7", late="", note='one\n"two", three')
    rows.loc[2999, ["zip", "late"]] = "007", "12"
    rows.to_csv(data := tmp_path / "rows.csv", index=False)
    audit = report_gen.audit(data, outcome="y", score="p", rank_only=True, threshold=0.5).audit
    to = tmp_path / "decided.parquet"
    decide_file(tmp_path, audit, data, to, audit.settings.for_new_rows(), Choice())
    assert pyarrow.parquet.read_table(to).to_pydict() == rows.to_dict("list") | {
        "late": [None] * 2999 + [12],
        "recommendation": list(np.where(risk >= 0.5, "yes", "no")),
    }
