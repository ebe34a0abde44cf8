import json

import numpy as np
import pandas as pd
import pytest

import report_gen
from tests.support import SALES, SALES_OPTIONS


@pytest.fixture(scope="module")
def sales():
    return report_gen.audit(SALES, **SALES_OPTIONS)


def test_a_table_has_a_row_for_each_group(sales):
    table = sales.table("segmento")
    assert list(table.index) == ["Bodega", "Horeca", "Mayorista", "Minimarket"]
    bodega = table.loc["Bodega", ["cases", "recall", "recall_low", "recall_high"]]
    assert list(bodega) == pytest.approx([174, 0.4068, 0.2909, 0.5341], abs=5e-5)
    assert sales.table("ciudad", "segmento").loc[("cusco", "Bodega"), "cases"] == 27
    assert list(sales.table()["cases"]) == [750]
    assert list(sales.table(analysis="calibration").index) == list(range(1, 11))


def test_what_is_unavailable_is_a_missing_number():
    frame = pd.read_csv(SALES).assign(said=lambda f: f.prob >= 0.5)
    table = report_gen.audit(frame, outcome="compro", prediction="said", groups="canal").table()
    assert table["auc"].dtype == float
    assert table["auc"].isna().all()


def test_a_column_that_was_not_audited_is_refused(sales):
    with pytest.raises(report_gen.SettingsError, match="segmento"):
        sales.table("region")


def test_paths_frames_and_arrays_agree_and_nothing_is_touched(sales, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = pd.read_csv(SALES)
    before, groups = frame.copy(), SALES_OPTIONS["groups"]
    both_classes = np.column_stack([1 - frame.prob, frame.prob])
    results = (
        report_gen.audit(frame, **SALES_OPTIONS),
        report_gen.audit(frame[groups], outcome=frame.compro, score=both_classes, groups=groups),
        report_gen.audit(
            outcome=list(frame.compro), score=frame.prob.values, groups=[frame[g] for g in groups]
        ),
    )
    for result in results:
        pd.testing.assert_frame_equal(result.table("canal"), sales.table("canal"))
    pd.testing.assert_frame_equal(frame, before)
    assert not list(tmp_path.iterdir())


def test_saved_json_is_strict_and_opens_whole(sales, tmp_path):
    path = sales.save(tmp_path / "audit.json")
    json.loads(path.read_text(), parse_constant=pytest.fail)
    assert report_gen.load(path).audit == sales.audit


@pytest.mark.parametrize(
    ("keywords", "message"),
    [({"treshold": 0.3}, "Did you mean 'threshold'"), ({"send": True}, "only by the command")],
)
def test_wrong_keywords_are_refused(keywords, message):
    with pytest.raises(report_gen.SettingsError, match=message):
        report_gen.audit(SALES, **SALES_OPTIONS, **keywords)


def test_an_unknown_kind_of_file_is_refused(sales, tmp_path):
    with pytest.raises(report_gen.SettingsError, match=r"\.pdf"):
        sales.save(tmp_path / "audit.docx")
